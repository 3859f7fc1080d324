rule train:
    """One stage of any system: baseline, teacher or student."""
    input:
        vocabulary=experiment.input("vocabulary"),
        mix=experiment.input("mix"),
        dev=experiment.input("dev"),
        parent=experiment.input("parent"),
    output:
        experiment.done("train"),
    log:
        experiment.log("train"),
    threads: experiment.threads
    resources:
        mem_mb=8000,
        runtime=240,
        gpu=experiment.gpus,
        nodes=1,
        # Slurm's early SIGTERM leaves time to save. In a profile, --set-resources would drop it.
        slurm_extra="--signal=TERM@120",
    params:
        command=experiment.command,
    shell:
        "{params.command} --log {log:q}"


# Import a model folder from outside the experiment.
use rule local_step as adopt with:
    output:
        experiment.done("adopt"),
    log:
        experiment.log("adopt"),
    localrule: True


# Make an int8 CTranslate2 model.
use rule local_step as export with:
    input:
        model=experiment.input("model"),
        shortlist=experiment.input("shortlist"),
    output:
        experiment.done("export"),
    log:
        experiment.log("export"),
    localrule: True
    resources:
        mem_mb=4000,
        runtime=30,
