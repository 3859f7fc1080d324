rule tokenise:
    """Moses tokenisation of both sides."""
    input:
        experiment.needs,
    output:
        experiment.done("tokenise"),
    log:
        experiment.log("tokenise"),
    params:
        command=experiment.command("tokenise"),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    localrule: True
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
    params:
        command=experiment.command("bpe"),
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    localrule: True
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
    params:
        command=experiment.command("encode"),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    localrule: True
    shell:
        "{params.command} --log {log:q}"
