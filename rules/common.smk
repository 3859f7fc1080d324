# What the small rules share. Each job runs the script in workflow_scripts/ that has its rule's name.
# Each repeats `localrule`, which `use rule ... with` does not inherit.
rule local_step:
    localrule: True
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        command=experiment.command,
    shell:
        "{params.command} --log {log:q}"
