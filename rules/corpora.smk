rule download:
    """Fetch one file, from the mirror if it has it, and verify it."""
    input:
        experiment.needs,
    output:
        experiment.done("download"),
    log:
        experiment.log("download"),
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=60,
    params:
        command=experiment.command("download"),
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
    localrule: True
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        command=experiment.command("read"),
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
    localrule: True
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        command=experiment.command("clean"),
    shell:
        "{params.command} --log {log:q}"
