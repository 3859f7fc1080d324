rule download:
    """Fetch one file, from the mirror if it has it, and verify it."""
    input:
        experiment.needs,
    output:
        experiment.done("download"),
    log:
        experiment.log("download"),
    params:
        command=experiment.command("download"),
    threads: 1
    resources:
        mem_mb=500,
        runtime=60,
    localrule: True
    shell:
        "{params.command} --log {log:q}"


rule read:
    """Read a corpus as plain pairs, and split off dev and test sets if it has none."""
    input:
        experiment.needs,
    output:
        experiment.done("read"),
    log:
        experiment.log("read"),
    params:
        command=experiment.command("read"),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    localrule: True
    shell:
        "{params.command} --log {log:q}"


rule clean:
    """Sample the training pairs, and drop the bad ones and those that dev or test has."""
    input:
        experiment.needs,
    output:
        experiment.done("clean"),
    log:
        experiment.log("clean"),
    params:
        command=experiment.command("clean"),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    localrule: True
    shell:
        "{params.command} --log {log:q}"
