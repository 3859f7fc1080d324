"""The numbers of a table: means over seeds, intervals, paired tests and the best."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stillhouse.config.tables import Table
from stillhouse.evaluation import significance
from stillhouse.evaluation.metrics.base import Measure
from stillhouse.evaluation.significance import Sample
from stillhouse.plan.plan import Result
from stillhouse.plan.tables import Headings, arrange, averaged_values, is_baseline
from stillhouse.report.measurements import Machine, Measurements


@dataclass(eq=False)
class Estimate:
    """One metric of the results that share a cell."""

    row: Headings
    column: Headings
    metric: Measure
    results: list[Result]
    machines: tuple[Machine, ...]
    value: float
    deviation: float | None  # over seeds
    seeds: int
    sample: Sample | None = None
    interval: tuple[float, float] | None = None
    against: "Estimate | None" = None
    p_value: float | None = None
    best: bool = False

    @property
    def merit(self) -> float:
        return self.metric.merit(self.value)

    @property
    def test_sets(self) -> frozenset[str]:
        return frozenset(result.test_set for result in self.results)


def estimate(table: Table, measurements: Measurements) -> list[Estimate]:
    estimates = _means(table, measurements)
    scores = [cell for cell in estimates if cell.metric.is_score]
    for cell in scores:
        cell.sample = _sample(table, cell, measurements)
        cell.interval = significance.interval(cell.sample.resampled)
    _test(table, scores)
    _mark_best(table, estimates)
    return estimates


def _means(table: Table, measurements: Measurements) -> list[Estimate]:
    cells = list(arrange(table, measurements.plan.results).items())
    runs = pd.DataFrame(
        {"cell": index, "part": averaged_values(table, result), "seed": result.seeds}
        | measurements.of(result).values
        for index, (_, results) in enumerate(cells)
        for result in results
    )
    names = list(table.metrics)
    means = runs.groupby(["cell", "part"])[names].mean().groupby("cell").mean()
    # A seed that some averaged part lacks would measure the parts' spread, not the seeds'.
    parts = runs.groupby("cell")["part"].transform("nunique")
    complete = runs[runs.groupby(["cell", "seed"])["part"].transform("size") == parts]
    by_seed = complete.groupby(["cell", "seed"])[names].mean().groupby("cell")
    values, deviations, counts = means.to_dict(), by_seed.std().to_dict(), by_seed.size().to_dict()

    estimates = []
    for index, ((row, column), results) in enumerate(cells):
        machines = tuple(sorted({m for r in results for m in measurements.of(r).machines}))
        seeds = counts.get(index, 1)
        for name in names:
            value, deviation = values[name][index], deviations[name][index] if seeds > 1 else None
            metric = measurements.measures[name]
            estimates.append(
                Estimate(row, column, metric, results, machines, value, deviation, seeds)
            )
    return estimates


def _sample(table: Table, cell: Estimate, measurements: Measurements) -> Sample:
    name, parts = cell.metric.name, defaultdict(list)
    for result in cell.results:
        parts[averaged_values(table, result)].append(measurements.resampled(result, name))
    resampled = np.mean([np.mean(seeds, axis=0) for seeds in parts.values()], axis=0)
    deviation = cell.deviation
    if deviation is None:
        deviation = table.seed_deviation * measurements.point(cell.results[0], name)
    trainings = measurements.trainings(cell.results)
    return Sample(cell.value, resampled, trainings, cell.seeds, deviation)


def _test(table: Table, scores: Sequence[Estimate]) -> None:
    baselines, others = defaultdict(list), []
    for cell in scores:
        if is_baseline(table, cell.results):
            baselines[cell.metric, cell.test_sets].append(cell)
        else:
            others.append(cell)
    for cell in others:
        if candidates := baselines[cell.metric, cell.test_sets]:
            cell.against = baseline = _nearest(cell, candidates)
            assert cell.sample and baseline.sample
            cell.p_value = significance.p_value(cell.sample, baseline.sample)


def _nearest(cell: Estimate, baselines: Sequence[Estimate]) -> Estimate:
    """The baseline that shares most headings with the cell. Of several, the hardest to beat."""

    def rank(other: Estimate) -> tuple[int, float]:
        pairs = zip(cell.row + cell.column, other.row + other.column, strict=True)
        return sum(ours == theirs for ours, theirs in pairs), other.merit

    return max(baselines, key=rank)


def _mark_best(table: Table, estimates: Sequence[Estimate]) -> None:
    if table.best == "none":
        return
    contests: dict[Hashable, list[Estimate]] = defaultdict(list)
    for cell in (cell for cell in estimates if not np.isnan(cell.value)):
        scope = {"column": cell.column, "row": cell.row, "table": ()}[table.best]
        machines = cell.machines if cell.metric.name == "decode_seconds" else ()
        contests[cell.metric, cell.test_sets, scope, machines].append(cell)
    for cells in contests.values():
        metric = cells[0].metric
        winner = (max if metric.higher_is_better else min)(cell.value for cell in cells)
        # Cells that look equal are equal, and where all do, none stands out.
        shown = metric.format(winner, table.decimals)
        leaders = [cell for cell in cells if metric.format(cell.value, table.decimals) == shown]
        for cell in leaders:
            cell.best = len(leaders) < len(cells)
