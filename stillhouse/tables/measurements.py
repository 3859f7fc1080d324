"""What the workflow measured for a result, read from its steps' folders."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from stillhouse.files import read_json
from stillhouse.plan.plan import Choice, Plan, Result, Variant
from stillhouse.plan.steps import Read, Score
from stillhouse.scoring import STATISTICS
from stillhouse.significance import resample_sentences
from stillhouse.tables.metrics import METRICS, SCORES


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
        self.plan = plan
        self._measured: dict[str, Measurement] = {}
        self._resampled: dict[tuple[str, str], np.ndarray] = {}

    def of(self, result: Result) -> Measurement:
        parts = [self.of_score(score) for score in result.scores]
        values = {name: fmean(part.values[name] for part in parts) for name in METRICS}
        machines = {machine for part in parts for machine in part.machines}
        return Measurement(values, parts[0].signatures, tuple(sorted(machines)))

    def resampled(self, result: Result, metric: str) -> np.ndarray:
        return np.mean([self._resample(score, metric) for score in result.scores], axis=0)

    def winner(self, choice: Choice) -> Variant:
        outcome = read_json(self.plan.folder(choice.step) / "choice.json")
        return choice.candidates[outcome["winner"]]

    def of_score(self, score: Score) -> Measurement:
        if score.key not in self._measured:
            scored = read_json(self.plan.folder(score) / "score.json")
            decoded = read_json(self.plan.folder(score.translation) / "decoding.json")
            values = {
                **{name: scored[name] for name in SCORES},
                "parameters": decoded["parameters"],
                "size": decoded["bytes"] / 1e6,
                "decode_seconds": decoded["seconds"],
            }
            machine = Machine(decoded["hardware"], decoded["threads"])
            self._measured[score.key] = Measurement(values, scored["signatures"], (machine,))
        return self._measured[score.key]

    def _resample(self, score: Score, metric: str) -> np.ndarray:
        if (score.key, metric) not in self._resampled:
            with np.load(self.plan.folder(score) / STATISTICS) as statistics:
                self._resampled[score.key, metric] = resample_sentences(metric, statistics[metric])
        return self._resampled[score.key, metric]


def corpus_of(result: Result) -> Read:
    corpus = result.scores[0].translation.corpus
    return corpus if isinstance(corpus, Read) else corpus.corpus
