"""`scores.csv`: a row for each result."""

import re
from math import isfinite
from pathlib import Path

import pandas as pd

from stillhouse.plan.plan import Plan, Result
from stillhouse.plan.tables import FIELDS, apart, fields_of
from stillhouse.report.measurements import Measurements


def write_scores(plan: Plan, path: Path) -> None:
    measurements = Measurements(plan)
    costs = [name for name, measure in plan.measures.items() if not measure.is_score]
    first = ["system", "seed", "decoding", "test_set", *plan.metrics, *costs]
    first += ["hardware", "threads", "family"]
    rows = [_row(result, measurements) for result in plan.results]
    axes = dict.fromkeys(axis for result in plan.results for axis in _axes(result, plan))
    columns = [*first, *axes, *(f"{name}_signature" for name in plan.metrics)]
    write_csv(pd.DataFrame(rows, columns=columns), path)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.map(_inert).to_csv(path, index=False, lineterminator="\n", float_format="%.4f")


def _row(result: Result, measurements: Measurements) -> dict[str, object]:
    measured = measurements.of(result)
    parameters = measured.values["parameters"]
    return {
        **fields_of(result),
        **measured.values,
        **_axes(result, measurements.plan),
        "parameters": f"{parameters:.0f}" if isfinite(parameters) else "",
        "hardware": "; ".join(machine.hardware for machine in measured.machines),
        "threads": "; ".join(str(machine.threads) for machine in measured.machines),
        **{f"{name}_signature": signature for name, signature in measured.signatures.items()},
    }


def _axes(result: Result, plan: Plan) -> dict[str, str]:
    taken = {*FIELDS, *plan.measures, "hardware", "threads"}
    return {apart(axis, taken): label for axis, label in result.system.axes.items()}


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    if isinstance(value, str) and re.match(r"\s*[=+@-](?![\d.]*$)", value):
        return f"'{value}"
    return value
