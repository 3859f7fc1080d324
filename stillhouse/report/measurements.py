"""What the workflow measured for a result, read from its steps' folders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, stdev

import numpy as np

from stillhouse.evaluation.metrics import MEASURES, METRICS
from stillhouse.evaluation.scoring import STATISTICS
from stillhouse.evaluation.significance import Sample, resample_sentences
from stillhouse.files import read_json
from stillhouse.plan.plan import Choice, Plan, Result, SystemId
from stillhouse.plan.steps import Export, Read, Score, Step, Train


@dataclass(frozen=True, order=True)
class Machine:
    hardware: str
    threads: int

    def __str__(self) -> str:
        return f"{self.hardware} with {self.threads} thread{'s' * (self.threads != 1)}"


@dataclass(frozen=True)
class Measurement:
    values: dict[str, float]  # by metric
    signatures: dict[str, str]  # by score
    machines: tuple[Machine, ...]


class Measurements:
    """Reads each step's files once, and only when a result asks for them."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.metrics, self.measures = plan, METRICS, MEASURES
        self.of_score, self._resampled = cache(self._read), cache(self._resample)

    def of(self, result: Result) -> Measurement:
        parts = [self.of_score(score) for score in result.scores]
        values = {name: fmean(part.values[name] for part in parts) for name in parts[0].values}
        machines = {machine for part in parts for machine in part.machines}
        return Measurement(values, parts[0].signatures, tuple(sorted(machines)))

    def resampled(self, result: Result, metric: str) -> np.ndarray:
        return np.mean([self._resampled(score, metric) for score in result.scores], axis=0)

    def statistics(self, score: Score, metric: str) -> np.ndarray:
        with np.load(self.plan.folder(score.under(metric)) / STATISTICS) as statistics:
            return statistics[metric]

    def sample(self, seeds: Sequence[Result], metric: str, assumed: float = 1.0) -> Sample:
        """A system's results with each seed, as a test needs them. `assumed` is in BLEU points."""
        values = [self.of(result).values[metric] for result in seeds]
        resampled = np.mean([self.resampled(result, metric) for result in seeds], axis=0)
        deviation = stdev(values) if values[1:] else assumed * self.point(seeds[0], metric)
        return Sample(fmean(values), resampled, trainings(seeds), len(values), deviation)

    def point(self, result: Result, metric: str) -> float:
        return self.metrics[metric].point(self.statistics(result.scores[0], metric))

    def winner(self, choice: Choice) -> SystemId:
        outcome = read_json(self.plan.folder(choice.step) / "choice.json")
        return choice.candidates[outcome["winner"]]

    def _read(self, score: Score) -> Measurement:
        folder = self.plan.folder
        scored = {
            name: read_json(folder(score.under(name)) / "score.json") for name in self.plan.metrics
        }
        decoded = read_json(folder(score.translation) / "decoding.json")
        values = {
            **{name: each[name] for name, each in scored.items()},
            "parameters": decoded["parameters"],
            "size": decoded["bytes"] / 1e6,
            "decode_seconds": decoded["seconds"],
        }
        signatures = {name: each["signatures"][name] for name, each in scored.items()}
        return Measurement(values, signatures, (Machine(decoded["hardware"], decoded["threads"]),))

    def _resample(self, score: Score, metric: str) -> np.ndarray:
        return resample_sentences(self.metrics[metric], self.statistics(score, metric))


def trainings(results: Sequence[Result]) -> frozenset[str]:
    """The keys of the results' weights that were trained here. An export has its model's."""
    models = (model for result in results for model in result.scores[0].translation.models)
    weights = (model.model if isinstance(model, Export) else model for model in models)
    return frozenset(step.key for step in weights if _was_trained(step))


def _was_trained(step: Step) -> bool:
    return isinstance(step, Train) or any(map(_was_trained, step.inputs_in("teachers")))


def corpus_of(result: Result) -> Read:
    corpus = result.scores[0].translation.corpus
    return corpus if isinstance(corpus, Read) else corpus.corpus
