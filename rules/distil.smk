rule distil:
    """Join a teacher's shards, or an outside system's file, into a corpus."""
    input:
        experiment.needs,
    output:
        experiment.done("distil"),
    log:
        experiment.log("distil"),
    params:
        command=experiment.command("distil"),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    localrule: True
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
    params:
        command=experiment.command("choose"),
    threads: 1
    resources:
        mem_mb=500,
        runtime=30,
    localrule: True
    shell:
        "{params.command} --log {log:q}"
