"""Gathers the report's sections and fills in the page."""

from datetime import datetime
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from stillhouse.evaluation.metrics.base import Metric
from stillhouse.files import write_lines
from stillhouse.plan.plan import Plan
from stillhouse.report import distillation
from stillhouse.report.html import curves, provenance, variations
from stillhouse.report.html.answer import answers
from stillhouse.report.html.cleaning import read_cleaning
from stillhouse.report.html.errors import error_analysis
from stillhouse.report.html.samples import read_samples
from stillhouse.report.html.tradeoffs import tradeoffs
from stillhouse.report.measurements import Measurements
from stillhouse.report.summaries import summarise
from stillhouse.report.tables import sheet
from stillhouse.report.tables.notes import some
from stillhouse.report.tables.write import lay_out


def write_report(plan: Plan, path: Path) -> None:
    measurements = Measurements(plan)
    summaries = summarise(measurements)
    runs = curves.read_runs(measurements)
    stages = {stage.step.key: stage for run in runs for stage in run.stages}
    studies = variations.read_studies(measurements)
    found = answers(summaries, measurements)
    test_sets = [answer.test_set for answer in found]
    page = _template().render(
        title=plan.output.resolve().name,
        systems={result.system.name for result in plan.results} | {run.name for run in runs},
        test_sets=test_sets,
        generated=[each.name for each in test_sets if each.corpus.origin.dataset == "generated"],
        date=datetime.now().astimezone(),
        commits=provenance.commits(),
        answers=found,
        sheets=[
            lay_out(table.model_copy(update={"interval": True}), measurements).sheet(name)
            for name, table in plan.tables.items()
        ],
        errors=error_analysis(summaries, found, measurements),
        tradeoffs=tradeoffs(summaries),
        decoding_machines=sorted({machine for each in summaries for machine in each.machines}),
        runs=runs,
        stages=list(stages.values()),
        worsened=[(run, stage) for run in runs for stage in run.stages if stage.only_got_worse],
        curves=curves.learning_curves(runs),
        studies=studies,
        variation_charts=variations.variation_charts(studies),
        closeness=distillation.read_closeness(plan, summaries),
        gaps=distillation.gaps(summaries, measurements),
        selections=distillation.read_selections(measurements),
        samples=read_samples(measurements, summaries),
        cleaning=read_cleaning(plan),
        checksums=list(provenance.checksums(plan)),
        pretrained=list(plan.pretrained.values()),
        versions=provenance.versions(),
        made_with=provenance.made_with(measurements),
        config=provenance.resolved_config(plan),
        settings=provenance.resolved_systems(plan),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    write_lines(path, [page])


def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("stillhouse.report.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(spans=sheet.spans, without_repeats=sheet.without_repeats)
    environment.filters.update(
        number=_number, share=_share, score=_score, some=some, duration=_duration
    )
    return environment.get_template("report.html")


def _number(value: float | None, form: str = ".1f") -> str:
    return "–" if value is None else format(value, form).replace("-", "−")


def _score(value: float, metric: Metric, signed: bool = False) -> str:
    text = metric.format(abs(value), 1)
    return ("−" if value < 0 else "+" * signed) * bool(float(text)) + text


def _share(value: float | None) -> str:
    """Only all reads 100%, and only none 0%."""
    if value is None:
        return "–"
    decimals = 1
    while 0 < value < 1 and round(100 * value, decimals) in (0, 100):
        decimals += 1
    return f"{round(100 * value, decimals):g}%"


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
