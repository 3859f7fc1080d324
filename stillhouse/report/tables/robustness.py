"""The robustness table: each system on test sets that are changed into what people type."""

from dataclasses import asdict
from pathlib import Path

import pandas as pd

from stillhouse.evaluation.robustness import Robustness, measure
from stillhouse.files import read_lines, write_lines
from stillhouse.plan.plan import Plan
from stillhouse.plan.robustness import NAME, Trial, trials
from stillhouse.report.measurements import Measurements
from stillhouse.report.tables.latex import latex
from stillhouse.report.tables.markdown import markdown
from stillhouse.report.tables.scores import write_csv
from stillhouse.report.tables.sheet import Cell, Note, Row, Sheet
from stillhouse.text.perturbations import CLEAN, perturbed

_LEVELS = ("test_set", "system", "decoding", "input")
_COLUMNS = [("BLEU",), ("change",), ("digits kept (%)",), ("spans kept (%)",)]
_NOTES = [
    "BLEU ignores case and an inserted span, and is for the first seed and the first reference.",
    "The change is from the clean translations, joined or without final punctuation where the "
    "input is.",
    "Digits are the digit strings that a source shares with its reference.",
]


def write_robustness(plan: Plan, folder: Path) -> None:
    blocks = [_measured(plan, trial) for trial in trials(plan)]
    records = (
        dict(zip(_LEVELS, headings, strict=True)) | asdict(figures)
        for block in blocks
        for headings, figures in block.items()
    )
    write_csv(pd.DataFrame(records), folder / f"{NAME}.csv")
    rows = [[Row(headings, _cells(each)) for headings, each in block.items()] for block in blocks]
    titles = tuple(level.replace("_", " ") for level in _LEVELS)
    sheet = Sheet(
        NAME, "Robustness to everyday text", titles, list(_COLUMNS), rows, list(map(Note, _NOTES))
    )
    write_lines(folder / f"{NAME}.md", [markdown(sheet)])
    write_lines(folder / f"{NAME}.tex", [latex(sheet)])


def _measured(plan: Plan, trial: Trial) -> dict[tuple[str, ...], Robustness]:
    result, step = trial.result, trial.translations[CLEAN]
    sources, references = (list(read_lines(path)) for path in plan.sides(step.corpus, step.split))
    excluded = set(Measurements(plan).overlap(result.scores[0])["excluded"])
    outputs = {
        name: list(read_lines(plan.folder(each) / "translations.txt"))
        for name, each in trial.translations.items()
    }
    return {
        (result.test_set, result.system.name, result.decoding, name): measure(
            name,
            perturbed(name, sources, step.languages[0]),
            lines,
            outputs[CLEAN],
            references,
            step.languages[1],
            excluded,
        )
        for name, lines in outputs.items()
    }


def _cells(figures: Robustness) -> list[Cell]:
    kept = (
        "" if share is None else f"{share:.1f}"
        for share in (figures.digits_kept, figures.spans_kept)
    )
    return [Cell(text) for text in (f"{figures.bleu:.1f}", f"{figures.change:+z.1f}", *kept)]
