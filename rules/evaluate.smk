rule translate:
    """Translate a test set, or one shard of a corpus that is being distilled."""
    input:
        models=experiment.input("models"),
        corpus=experiment.input("corpus"),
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
        command=experiment.command,
    shell:
        "{params.command} --log {log:q}"


# BLEU and chrF against the untouched references.
use rule local_step as score with:
    input:
        translation=experiment.input("translation"),
    output:
        experiment.done("score"),
    log:
        experiment.log("score"),
