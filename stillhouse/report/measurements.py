"""What the workflow measured for a result, read from its steps' folders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import nan
from statistics import fmean, stdev
from typing import Any

import numpy as np

from stillhouse.evaluation.metrics.base import Sentences
from stillhouse.evaluation.scoring import STATISTICS, read_sentences
from stillhouse.evaluation.selection import why_not_bleu
from stillhouse.evaluation.significance import Sample, resample_sentences
from stillhouse.files import read_json
from stillhouse.model.training.history import History
from stillhouse.plan.plan import Choice, Plan, Result, SystemId
from stillhouse.plan.steps import Choose, Export, Read, Score, Step, Train


@dataclass(frozen=True, order=True)
class Machine:
    hardware: str
    threads: int

    def __str__(self) -> str:
        return f"{self.hardware} with {self.threads} thread{'s' * (self.threads != 1)}"


@dataclass(frozen=True)
class Measurement:
    values: dict[str, float]  # by metric, and `speed`; a system without a model has no costs
    signatures: dict[str, str]  # by score
    machines: tuple[Machine, ...]


@dataclass(frozen=True)
class TestSet:
    name: str
    corpus: Read
    lines: int  # that are scored
    excluded: int  # since one of the systems has learned from them
    references: int
    unknown: list[str]  # the systems that may have learned from any line
    reference_length: float


class Measurements:
    """Reads each step's files once, and only when a result asks for them."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.metrics, self.measures = plan, plan.known_metrics, plan.measures
        self.record, self._resampled = cache(self._record), cache(self._resample)
        self._of_score, self.history = cache(self._read), cache(self._history)

    def of(self, result: Result) -> Measurement:
        parts = [self._of_score(score) for score in result.scores]
        values = {name: fmean(part.values[name] for part in parts) for name in parts[0].values}
        machines = {machine for part in parts for machine in part.machines}
        return Measurement(values, parts[0].signatures, tuple(sorted(machines)))

    def resampled(self, result: Result, metric: str) -> np.ndarray:
        return np.mean([self._resampled(score, metric) for score in result.scores], axis=0)

    def statistics(self, score: Score, metric: str) -> np.ndarray:
        with np.load(self.plan.folder(self.plan.under(score, metric)) / STATISTICS) as statistics:
            return statistics[metric]

    def sample(self, seeds: Sequence[Result], metric: str, assumed: float = 1.0) -> Sample:
        """A system's results with each seed, as a test needs them. `assumed` is in BLEU points."""
        values = [self.of(result).values[metric] for result in seeds]
        resampled = np.mean([self.resampled(result, metric) for result in seeds], axis=0)
        deviation = stdev(values) if values[1:] else assumed * self.point(seeds[0], metric)
        return Sample(fmean(values), resampled, self.trainings(seeds), len(values), deviation)

    def weights(self, results: Sequence[Result]) -> list[Step]:
        """The steps that made their weights, behind any export or choice of teacher."""

        def behind(step: Step) -> Step:
            if isinstance(step, Choose):
                return step.teachers[self.record(step, "choice.json")["winner"]]
            return behind(step.model) if isinstance(step, Export) else step

        return [behind(m) for result in results for m in result.scores[0].translation.models]

    def trainings(self, results: Sequence[Result]) -> frozenset[str]:
        return frozenset(step.key for step in self.weights(results) if isinstance(step, Train))

    def point(self, result: Result, metric: str) -> float:
        return self.metrics[metric].point(self.statistics(result.scores[0], metric))

    def overlap(self, score: Score) -> dict[str, Any]:
        if score.overlap is None:
            return {"excluded": [], "unknown": []}
        return dict(self.record(score.overlap, "overlap.json"))

    def test_set(self, results: Sequence[Result]) -> TestSet:
        """The one that these results share."""
        score = results[0].scores[0]
        scored, overlap = self.record(score, "score.json"), self.overlap(score)
        outside = (r.system.name for r in results if not r.scores[0].translation.models)
        return TestSet(
            name=results[0].test_set,
            corpus=corpus_of(results[0]),
            lines=scored["lines"],
            excluded=len(overlap["excluded"]),
            references=1 + len(score.references or ()),
            unknown=list(dict.fromkeys([*overlap["unknown"], *outside])),
            reference_length=scored["reference_length"],
        )

    def why_not_bleu(self, results: Sequence[Result]) -> str | None:
        """Why BLEU means little on the test set that these results share, if it does."""
        bleu = (self.of(result).values["bleu"] for result in results)
        return why_not_bleu(bleu, self.test_set(results).reference_length)

    def winner(self, choice: Choice) -> SystemId:
        return choice.candidates[self.record(choice.step, "choice.json")["winner"]]

    def _record(self, step: Step, name: str) -> Any:
        return read_json(self.plan.folder(step) / name)

    def _history(self, step: Train) -> History:
        return History.of(self.record(step, "history.json"))

    def _read(self, score: Score) -> Measurement:
        scored = {
            name: self.record(self.plan.under(score, name), "score.json")
            for name in self.plan.metrics
        }
        values = {name: each[name] for name, each in scored.items()}
        signatures = {name: each["signatures"][name] for name, each in scored.items()}
        if not score.translation.models:
            costs = dict.fromkeys(("parameters", "size", "decode_seconds", "speed"), nan)
            return Measurement(values | costs, signatures, ())
        decoded = self.record(score.translation, "decoding.json")
        costs = {
            "parameters": decoded["parameters"],
            "size": decoded["bytes"] / 1e6,
            "decode_seconds": decoded["seconds"],
            "speed": decoded["lines"] / decoded["seconds"],
        }
        machine = Machine(decoded["hardware"], decoded["threads"])
        return Measurement(values | costs, signatures, (machine,))

    def _resample(self, score: Score, metric: str) -> np.ndarray:
        return resample_sentences(self.metrics[metric], self.statistics(score, metric))


def sentences_of(plan: Plan, score: Score) -> Sentences:
    """What the step scores: its set without the lines that a model has learned from."""
    translation, overlap = score.translation, score.overlap
    return read_sentences(
        plan.folder(translation),
        plan.sides(translation.corpus, translation.split),
        translation.corpus.languages,
        [plan.folder(step) / "translations.txt" for step in score.references or ()],
        read_json(plan.folder(overlap) / "overlap.json")["excluded"] if overlap else (),
    )


def corpus_of(result: Result) -> Read:
    corpus = result.scores[0].translation.corpus
    return corpus if isinstance(corpus, Read) else corpus.corpus
