rule train:
    """One stage of any system: baseline, teacher or student."""
    input:
        experiment.needs,
    output:
        experiment.done("train"),
    log:
        experiment.log("train"),
    params:
        command=experiment.command("train"),
    threads: experiment.compute.training_threads
    resources:
        mem_mb=8000,
        runtime=240,
        gpu=experiment.gpus,
    shell:
        "{params.command} --log {log:q}"


rule adopt:
    """Take in a model folder from outside the experiment."""
    input:
        experiment.needs,
    output:
        experiment.done("adopt"),
    log:
        experiment.log("adopt"),
    params:
        command=experiment.command("adopt"),
    threads: 1
    resources:
        mem_mb=500,
        runtime=30,
    localrule: True
    shell:
        "{params.command} --log {log:q}"


rule export:
    """Make an int8 CTranslate2 model."""
    input:
        experiment.needs,
    output:
        experiment.done("export"),
    log:
        experiment.log("export"),
    params:
        command=experiment.command("export"),
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    localrule: True
    shell:
        "{params.command} --log {log:q}"
