rule translate:
    """Translate a test set, or one shard of a corpus that is being distilled."""
    input:
        experiment.needs,
    output:
        experiment.done("translate"),
    log:
        experiment.log("translate"),
    threads: experiment.threads
    resources:
        mem_mb=8000,
        runtime=120,
        gpu=experiment.gpus,
    params:
        command=experiment.command("translate"),
    shell:
        "{params.command} --log {log:q}"


rule score:
    """BLEU and chrF against the untouched references."""
    input:
        experiment.needs,
    output:
        experiment.done("score"),
    log:
        experiment.log("score"),
    localrule: True
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        command=experiment.command("score"),
    shell:
        "{params.command} --log {log:q}"
