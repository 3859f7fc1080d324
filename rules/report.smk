# Copy a model, an export or a distilled corpus to its name.
use rule local_step as publish with:
    input:
        experiment.inputs_of("{path}"),
    output:
        directory(experiment.path_of("{path}")),
    log:
        experiment.log("publish", "{path}"),
    wildcard_constraints:
        path=r"(models|exports)/[^/]+/seed\d+|distilled/[^/]+/seed\d+/[^/]+",
    localrule: True


# The dev and test sets of a corpus, for systems from elsewhere to translate.
use rule local_step as sets with:
    input:
        experiment.inputs_of("corpora/{corpus}/{file}"),
    output:
        experiment.path_of("corpora/{corpus}/{file}"),
    log:
        experiment.log("sets", "{corpus}/{file}"),
    wildcard_constraints:
        corpus=r"[^/]+",
        file=r"(dev|test)\.[^/]+",
    priority: 2
    localrule: True


# Each pair that cleaning dropped, with its place and the reason.
use rule local_step as dropped with:
    input:
        experiment.inputs_of("corpora/{corpus}/dropped.tsv"),
    output:
        experiment.path_of("corpora/{corpus}/dropped.tsv"),
    log:
        experiment.log("dropped", "{corpus}"),
    wildcard_constraints:
        corpus=r"[^/]+",
    priority: 2
    localrule: True


# A row for each result, and the translations behind them.
use rule local_step as scores with:
    input:
        experiment.inputs_of("tables/scores.csv"),
    output:
        report(experiment.path_of("tables/scores.csv"), category="Tables"),
    log:
        experiment.log("scores", "scores"),
    localrule: True


# One comparison table, in three formats.
use rule local_step as table with:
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


# Everything in one page that opens offline.
use rule local_step as html_report with:
    input:
        experiment.inputs_of("report.html"),
    output:
        report(experiment.path_of("report.html"), category="Report"),
    log:
        experiment.log("html_report", "report"),
    localrule: True
    resources:
        mem_mb=4000,
        runtime=15,
