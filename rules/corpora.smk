# Fetch one file, from the mirror if it has it, and verify it.
use rule local_step as download with:
    output:
        experiment.done("download"),
    log:
        experiment.log("download"),
    resources:
        mem_mb=500,
        runtime=60,


# Read a corpus as plain pairs, and split off dev and test sets if it has none.
use rule local_step as read with:
    input:
        downloads=experiment.input("downloads"),
    output:
        experiment.done("read"),
    log:
        experiment.log("read"),


# Sample the training pairs, and drop the bad ones and those that dev or test has.
use rule local_step as clean with:
    input:
        corpus=experiment.input("corpus"),
        held_out=experiment.input("held_out"),
    output:
        experiment.done("clean"),
    log:
        experiment.log("clean"),
