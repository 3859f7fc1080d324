"""`scores.csv`: a row for each result."""

import re
from pathlib import Path

import pandas as pd

from stillhouse.evaluation.metrics import MEASURES, METRICS
from stillhouse.plan.plan import Plan, Result
from stillhouse.plan.tables import apart, fields_of
from stillhouse.report.measurements import Measurements

COLUMNS = ("system", "seed", "decoding", "test_set", *MEASURES, "hardware", "threads", "family")
SIGNATURES = {name: f"{name}_signature" for name in METRICS}


def write_scores(plan: Plan, path: Path) -> None:
    measurements = Measurements(plan)
    axes = dict.fromkeys(axis for result in plan.results for axis in _axes(result))
    rows = [_row(result, measurements) for result in plan.results]
    in_use = [column for column in COLUMNS if column in plan.metrics or column not in METRICS]
    columns = [*in_use, *axes, *(SIGNATURES[name] for name in plan.metrics)]
    write_csv(pd.DataFrame(rows, columns=columns), path)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.map(_inert).to_csv(path, index=False, lineterminator="\n", float_format="%.4f")


def _row(result: Result, measurements: Measurements) -> dict[str, object]:
    measured = measurements.of(result)
    return {
        **fields_of(result),
        **_axes(result),
        **measured.values,
        "parameters": round(measured.values["parameters"]),
        "hardware": "; ".join(machine.hardware for machine in measured.machines),
        "threads": "; ".join(str(machine.threads) for machine in measured.machines),
        **{SIGNATURES[name]: signature for name, signature in measured.signatures.items()},
    }


def _axes(result: Result) -> dict[str, str]:
    return {apart(axis, COLUMNS): label for axis, label in result.system.axes.items()}


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    if isinstance(value, str) and re.match(r"\s*[=+@-](?![\d.]*$)", value):
        return f"'{value}"
    return value
