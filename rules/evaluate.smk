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


# Find the lines of a test set that a model has learned from. It comes early, as it may stop the run.
use rule local_step as overlap with:
    input:
        corpus=experiment.input("corpus"),
        learned=experiment.input("learned"),
    output:
        experiment.done("overlap"),
    log:
        experiment.log("overlap"),
    priority: 1


# BLEU and chrF against the untouched references.
use rule local_step as score with:
    input:
        translation=experiment.input("translation"),
        overlap=experiment.input("overlap"),
    output:
        experiment.done("score"),
    log:
        experiment.log("score"),
