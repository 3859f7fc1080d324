"""The card's README.md, from the workflow's scores or from a model folder alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from stillhouse.backends.folder import read_settings
from stillhouse.backends.pretrained.record import is_pretrained, read_record
from stillhouse.evaluation.metrics import METRICS
from stillhouse.files import read_json
from stillhouse.plan.plan import Plan, Result
from stillhouse.plan.steps import Translate
from stillhouse.report.card.sources import Source
from stillhouse.report.measurements import Measurements, TestSet
from stillhouse.report.tables.markdown import escape
from stillhouse.text.languages import language_name

CARD = "README.md"


@dataclass(frozen=True)
class Scored:
    """The export on one set."""

    test_set: TestSet
    languages: tuple[str, str]
    search: str
    scores: dict[str, float]  # by the metric's label
    signatures: dict[str, str]  # not of a config's own metrics, whose commands hold paths
    drawn: bool


@dataclass(frozen=True)
class _Model:
    directions: Sequence[tuple[str, str]]  # none for a model of any pair
    parameters: int
    quantization: str | None
    domains: Sequence[str] = ()
    shortlist: bool = False
    pretrained: bool = False


def scores_of(plan: Plan, results: Sequence[Result]) -> list[Scored]:
    measurements, rows = Measurements(plan), []
    for result in results:
        score, measured = result.scores[0], measurements.of(result)
        shown = [name for name in measured.signatures if name != "tokenised_bleu"]
        labels = {name: measurements.metrics[name].label for name in shown}
        test_set, translation = measurements.test_set([result]), score.translation
        assert isinstance(translation, Translate)
        rows.append(
            Scored(
                test_set,
                translation.languages,
                str(plan.search(translation)),
                {label: measured.values[name] for name, label in labels.items()},
                {
                    label: measured.signatures[name]
                    for name, label in labels.items()
                    if name in METRICS
                },
                translation.split in test_set.corpus.draws,
            )
        )
    return rows


def dev_bleu_of(model: Path) -> float | None:
    """Of the checkpoint that the folder holds. An average of several has not been scored."""
    try:
        history = read_json(model / "history.json")
        (chosen,) = history["chosen_updates"]
        return next(each["dev_bleu"] for each in history["validations"] if each["update"] == chosen)
    except (OSError, ValueError, KeyError, TypeError, StopIteration):
        return None


def write_card(
    export: Path,
    sources: Sequence[Source],
    scores: Sequence[Scored] = (),
    dev_bleu: float | None = None,
) -> None:
    environment = Environment(trim_blocks=True, undefined=StrictUndefined)
    environment.filters |= {"text": escape, "language": language_name}
    template = environment.from_string((files(__package__) / "card.md.jinja").read_text("utf-8"))
    text = template.render(
        model=_describe(export),
        megabytes=sum(path.stat().st_size for path in export.iterdir()) / 1e6,
        version=version("stillhouse"),
        sources=sources,
        scores=scores,
        dev_bleu=dev_bleu,
    )
    (export / CARD).write_text(text, encoding="utf-8")


def _describe(export: Path) -> _Model:
    if is_pretrained(export):
        record = read_record(export)
        return _Model(record.directions, record.parameters, record.export, pretrained=True)
    settings = read_settings(export)
    assert settings.export
    return _Model(
        list(dict.fromkeys(each.languages for each in settings.directions)),
        settings.export.parameters,
        settings.export.quantization,
        list(dict.fromkeys(each.domain for each in settings.directions if each.domain)),
        settings.export.shortlist,
    )
