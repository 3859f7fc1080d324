rule publish:
    """Copy a model, an export or a distilled corpus to its name."""
    input:
        experiment.inputs_of("{path}"),
    output:
        directory(experiment.path_of("{path}")),
    log:
        experiment.log("publish", "{path}"),
    wildcard_constraints:
        path=r"(models|exports)/[^/]+/seed\d+|distilled/[^/]+/seed\d+/[^/]+",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=15,
    params:
        command=experiment.command("publish", "{path}"),
        version=experiment.version_of("{path}"),
    shell:
        "{params.command} --log {log:q}"


rule scores:
    """A row for each result, and the translations behind them."""
    input:
        experiment.inputs_of("tables/scores.csv"),
    output:
        report(experiment.path_of("tables/scores.csv"), category="Tables"),
    log:
        experiment.log("scores", "scores"),
    localrule: True
    threads: 1
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        command=experiment.command("scores", "scores"),
        version=experiment.version_of("tables/scores.csv"),
    shell:
        "{params.command} --log {log:q}"


rule table:
    """One comparison table, in three formats."""
    input:
        experiment.inputs_of("tables/{name}.md"),
    output:
        report(experiment.path_of("tables/{name}.md"), category="Tables"),
        experiment.path_of("tables/{name}.tex"),
        experiment.path_of("tables/{name}.csv"),
    log:
        experiment.log("table", "{name}"),
    wildcard_constraints:
        name=r"(?!scores\.)[^/]+",
    localrule: True
    threads: 1
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        command=experiment.command("table", "{name}"),
        version=experiment.version_of("tables/{name}.md"),
    shell:
        "{params.command} --log {log:q}"


rule html_report:
    """Everything in one page that opens offline."""
    input:
        experiment.inputs_of("report.html"),
    output:
        report(experiment.path_of("report.html"), category="Report"),
    log:
        experiment.log("html_report", "report"),
    localrule: True
    threads: 1
    resources:
        mem_mb=4000,
        runtime=15,
    params:
        command=experiment.command("html_report", "report"),
        version=experiment.version_of("report.html"),
    shell:
        "{params.command} --log {log:q}"
