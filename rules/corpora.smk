# Fetch one file, from the mirror if it has it, and verify it.
use rule local_step as download with:
    output:
        experiment.done("download"),
    log:
        experiment.log("download"),
    localrule: True
    resources:
        mem_mb=500,
        runtime=60,


# Read a corpus as plain pairs, find its faults, and draw dev and test sets if it has none.
use rule local_step as read with:
    input:
        downloads=experiment.input("downloads"),
        similarity=experiment.input("similarity"),
        reverses=experiment.input("reverses"),
    output:
        experiment.done("read"),
    log:
        experiment.log("read"),
    localrule: True


rule similarity:
    """Score each pair with a sentence encoder."""
    input:
        corpus=experiment.input("corpus"),
    output:
        experiment.done("similarity"),
    log:
        experiment.log("similarity"),
    threads: experiment.threads
    resources:
        mem_mb=8000,
        runtime=240,
        gpu=experiment.gpus,
        nodes=1,
    params:
        command=experiment.command,
    shell:
        "{params.command} --log {log:q}"


# Sample the training pairs, and drop the bad ones and those that dev or test has.
use rule local_step as clean with:
    input:
        corpus=experiment.input("corpus"),
        held_out=experiment.input("held_out"),
    output:
        experiment.done("clean"),
    log:
        experiment.log("clean"),
    localrule: True
