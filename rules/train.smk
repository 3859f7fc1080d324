rule train:
    """One stage of any system: baseline, teacher or student."""
    input:
        experiment.needs,
    output:
        experiment.done("train"),
    log:
        experiment.log("train"),
    threads: experiment.threads
    resources:
        mem_mb=8000,
        runtime=240,
        gpu=experiment.gpus,
    params:
        command=experiment.command("train"),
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
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=30,
    params:
        command=experiment.command("adopt"),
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
    localrule: True
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        command=experiment.command("export"),
    shell:
        "{params.command} --log {log:q}"
