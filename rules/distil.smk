# Join a teacher's shards, or an outside system's file, into a corpus.
use rule local_step as distil with:
    input:
        corpus=experiment.input("corpus"),
        translations=experiment.input("translations"),
    output:
        experiment.done("distil"),
    log:
        experiment.log("distil"),
    localrule: True


# Take the teacher whose student is best on dev.
use rule local_step as choose with:
    input:
        teachers=experiment.input("teachers"),
        student_scores=experiment.input("student_scores"),
    output:
        experiment.done("choose"),
    log:
        experiment.log("choose"),
    localrule: True
