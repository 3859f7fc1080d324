rule translate:
    """Translate a test set, or one shard of a corpus that is being distilled."""
    input:
        models=experiment.input("models"),
        corpus=experiment.input("corpus"),
        tuned=experiment.input("tuned"),
    output:
        experiment.done("translate"),
    log:
        experiment.log("translate"),
    threads: experiment.threads
    resources:
        mem_mb=8000,
        runtime=120,
        gpu=experiment.gpus,
        nodes=1,
    params:
        command=experiment.command,
    shell:
        "{params.command} --log {log:q}"


# Choose a length penalty, or minimum Bayes risk search, on dev.
use rule translate as tune with:
    output:
        experiment.done("tune"),
    log:
        experiment.log("tune"),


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
    localrule: True


# Translations that were made elsewhere: another system's, or a second reference.
use rule local_step as import_text with:
    input:
        file=experiment.input("file"),
        corpus=experiment.input("corpus"),
    output:
        experiment.done("import_text"),
    log:
        experiment.log("import_text"),
    priority: 1
    localrule: True


# BLEU and chrF against the untouched references.
use rule local_step as score with:
    input:
        translation=experiment.input("translation"),
        overlap=experiment.input("overlap"),
        references=experiment.input("references"),
    output:
        experiment.done("score"),
    log:
        experiment.log("score"),
    localrule: True


rule command_score:
    """Score with a command of the user's own, such as a neural metric."""
    input:
        translation=experiment.input("translation"),
        overlap=experiment.input("overlap"),
        references=experiment.input("references"),
    output:
        experiment.done("command_score"),
    log:
        experiment.log("command_score"),
    threads: experiment.threads
    resources:
        mem_mb=8000,
        runtime=120,
        gpu=experiment.gpus,
        nodes=1,
    params:
        command=experiment.command,
    shell:
        "{params.command} --log {log:q}"
