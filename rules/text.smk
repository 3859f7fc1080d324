rule tokenise:
    """Moses tokenisation of both sides."""
    input:
        experiment.needs,
    output:
        experiment.done("tokenise"),
    log:
        experiment.log("tokenise"),
    localrule: True
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        command=experiment.command("tokenise"),
    shell:
        "{params.command} --log {log:q}"


rule bpe:
    """Learn the merges and the dictionaries."""
    input:
        experiment.needs,
    output:
        experiment.done("bpe"),
    log:
        experiment.log("bpe"),
    localrule: True
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        command=experiment.command("bpe"),
    shell:
        "{params.command} --log {log:q}"


rule encode:
    """Turn tokens into subword ids."""
    input:
        experiment.needs,
    output:
        experiment.done("encode"),
    log:
        experiment.log("encode"),
    localrule: True
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        command=experiment.command("encode"),
    shell:
        "{params.command} --log {log:q}"
