rule translate:
    """Translate a test set, or one shard of a corpus that is being distilled."""
    input:
        experiment.needs,
    output:
        experiment.done("translate"),
    log:
        experiment.log("translate"),
    params:
        command=experiment.command("translate"),
    threads: experiment.compute.translation_threads
    resources:
        mem_mb=8000,
        runtime=120,
        gpu=experiment.gpus,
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
    params:
        command=experiment.command("score"),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    localrule: True
    shell:
        "{params.command} --log {log:q}"
