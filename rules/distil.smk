rule distil:
    """Join a teacher's shards, or an outside system's file, into a corpus."""
    input:
        experiment.needs,
    output:
        experiment.done("distil"),
    log:
        experiment.log("distil"),
    localrule: True
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        command=experiment.command("distil"),
    shell:
        "{params.command} --log {log:q}"


rule choose:
    """Take the teacher whose student is best on dev."""
    input:
        experiment.needs,
    output:
        experiment.done("choose"),
    log:
        experiment.log("choose"),
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=30,
    params:
        command=experiment.command("choose"),
    shell:
        "{params.command} --log {log:q}"
