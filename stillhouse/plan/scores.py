"""The steps that score a translation: with which references, and with which metrics."""

from collections.abc import Iterator
from dataclasses import replace

from stillhouse.config.load import suggest
from stillhouse.config.tables import Table
from stillhouse.corpora.datasets import published_output
from stillhouse.errors import UserError, error_context
from stillhouse.evaluation.metrics import MEASURES
from stillhouse.evaluation.metrics.command import programs
from stillhouse.plan.corpora import Corpora, download_of
from stillhouse.plan.grids import Point
from stillhouse.plan.plan import Plan, Result
from stillhouse.plan.steps import Download, ImportText, LocalFile, Score
from stillhouse.plan.tables import FIELDS, METRIC

GIVEN = "given"  # the decoding of translations that were made elsewhere
_OF_DATA_SET = "dataset:"
_COLUMNS = ("hardware", "threads", "speed", "lines", "reference_length", "signatures", "loss")


def given_results(point: Point, corpora: Corpora) -> Iterator[Result]:
    """Those of a system that is only files of translations."""
    for (corpus, split), path in point.system.output_sets.items():
        test_set = corpus if split == "test" else f"{corpus}.{split}"
        with error_context(f"systems.{point.family}.outputs"):
            text = _import(corpora, corpus, split, path)
        yield Result(point.id, (1,), GIVEN, test_set, (Score(text.label, text),))


def with_references(result: Result, corpora: Corpora) -> Result:
    """They belong to the scores alone, so that no translation or training follows them."""
    corpus, split = result.test_set, result.scores[0].translation.split
    if split != "test" or not (paths := corpora.config.corpora[corpus].references):
        return result
    with error_context(f"corpora.{corpus}.references"):
        texts = tuple(_import(corpora, corpus, split, path) for path in paths)
    return replace(result, scores=tuple(replace(s, references=texts) for s in result.scores))


def find_programs(plan: Plan, corpora: Corpora) -> None:
    """So that an edit to a metric's script scores again."""
    for name, own in plan.config.metrics.items():
        if name in (*MEASURES, *FIELDS, METRIC, *_COLUMNS):
            raise UserError(f"metrics.{name}: Stillhouse uses that name. Choose another.")
        found = filter(corpora.metadata.has_file, programs(own.command))
        plan.programs[name] = tuple(map(corpora.metadata.file, found))


def check_metrics(table: Table, plan: Plan) -> None:
    for name in table.metrics:
        if name not in plan.measures:
            hint = suggest(name, plan.measures)
            raise UserError(f"`metrics` has `{name}`, which is no metric. {hint}")


def _import(corpora: Corpora, corpus: str, split: str, path: str) -> ImportText:
    file: LocalFile | Download
    if path.startswith(_OF_DATA_SET):
        found = published_output(corpora.origins[corpus], split, path.removeprefix(_OF_DATA_SET))
        file = download_of(found)
    else:
        file = corpora.metadata.file(path)
    return ImportText(f"{corpus} {split} from {path}", file, corpora.sets[corpus], split)
