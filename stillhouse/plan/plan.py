"""A planned experiment: its steps, and the names that people know their results by."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from stillhouse.backends.pretrained.record import Record
from stillhouse.backends.stored_search import read_search
from stillhouse.config.experiment import Config
from stillhouse.config.tables import Table
from stillhouse.evaluation.metrics import MEASURES, METRICS, STANDARD
from stillhouse.evaluation.metrics.base import Measure, Metric
from stillhouse.files import user_path
from stillhouse.model.settings import Search
from stillhouse.plan.steps import (
    Choose,
    Clean,
    CommandScore,
    Distil,
    LocalFile,
    Model,
    Read,
    Score,
    Step,
    Tokenise,
    Train,
    Translate,
    Tune,
)

# Beside a step's own files: what it was made from, and the empty output that Snakemake tracks.
RECORD = "step.json"
DONE = "done"


@dataclass(frozen=True)
class SystemId:
    """One system of a grid, or a system without one."""

    name: str  # student-layers=1
    family: str  # student
    axes: dict[str, str]  # {"model.layers": "1"}, with the axes inherited from its teacher


@dataclass(frozen=True)
class Result:
    """A row of `scores.csv`."""

    system: SystemId
    seeds: tuple[int, ...]  # several for an ensemble across seeds
    decoding: str
    test_set: str
    scores: tuple[Score, ...]  # several for single variations, whose mean is the result
    teacher: str | None = None  # the system that distilled its data
    choice: "Choice | None" = None  # how that teacher was chosen

    @property
    def place(self) -> str:
        return f"{self.system.name}/seed{'+'.join(map(str, self.seeds))}"


@dataclass(frozen=True)
class Choice:
    system: SystemId
    seed: int
    step: Choose
    candidates: tuple[SystemId, ...]  # the teachers, in the step's order
    over: tuple[str, ...]  # the axes in which they differ


@dataclass(frozen=True)
class Trained:
    system: SystemId
    seed: int
    stages: tuple[Train, ...]  # in the order of training


@dataclass(frozen=True)
class Distilled:
    corpus: str
    teacher: str
    seed: int
    step: Distil


@dataclass
class Plan:
    config: Config
    steps: dict[str, Step] = field(default_factory=dict)  # by key, inputs first
    read: dict[str, Read] = field(default_factory=dict)  # by corpus
    sets: dict[str, Read] = field(default_factory=dict)  # the dev and test sets, by corpus
    cleaned: dict[str, Clean] = field(default_factory=dict)
    trained: list[Trained] = field(default_factory=list)
    distilled: list[Distilled] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    # Scored for the report alone: each variation by itself, and ensembles of 2, 3, .. of them.
    studies: list[Result] = field(default_factory=list)
    tables: dict[str, Table] = field(default_factory=dict)
    programs: dict[str, tuple[LocalFile, ...]] = field(default_factory=dict)  # by own metric
    published: dict[str, Model | Distil] = field(default_factory=dict)  # by path under the output
    tuned: dict[str, Tune] = field(default_factory=dict)  # what those models store, by path
    pretrained: dict[str, Record] = field(default_factory=dict)  # by the key of its import

    @property
    def output(self) -> Path:
        return user_path(self.config.output)

    @property
    def work(self) -> Path:
        return self.output / "work"

    @property
    def metrics(self) -> list[str]:
        """The scores that every result gets."""
        shown = {name for table in self.config.tables.values() for name in table.metrics}
        wanted = {*STANDARD, *shown, *self.config.metrics}
        return [name for name in self.known_metrics if name in wanted]

    @cached_property
    def known_metrics(self) -> dict[str, Metric]:
        return METRICS | {name: own.metric(name) for name, own in self.config.metrics.items()}

    @property
    def measures(self) -> dict[str, Measure]:
        return {**MEASURES, **self.known_metrics}

    def scores(self, results: Iterable[Result]) -> list[Score]:
        extra = [name for name in self.metrics if name not in STANDARD]
        standard = [score for result in results for score in result.scores]
        return standard + [self.under(score, name) for score in standard for name in extra]

    def under(self, score: Score, metric: str) -> Score:
        """The step that scores the same translation with that metric."""
        if metric not in self.config.metrics:
            return score if metric in score.metrics else replace(score, metric=metric)
        command, programs = self.config.metrics[metric].command, self.programs[metric]
        same = score.label, score.translation, metric, score.overlap, score.references
        return CommandScore(*same, command, programs)

    def folder(self, step: Step) -> Path:
        return self.work / step.kind() / step.key

    def search(self, step: Translate) -> Search:
        """If it is chosen on dev, that must have been done."""
        return read_search(self.folder(step.tuned)) if step.tuned else step.search

    def sides(self, step: "Read | Clean | Distil | Tokenise", split: str = "train") -> list[Path]:
        return [self.folder(step) / f"{split}.{language}" for language in step.languages]

    @property
    def lasting_steps(self) -> list[Step]:
        """All but the shards of a distillation, which are of no use once it is finished."""
        steps = self.steps.values()
        return [s for s in steps if not (isinstance(s, Translate) and s.split == "train")]

    @property
    def local_files(self) -> list[LocalFile]:
        return [file for step in self.steps.values() for file in step.local_files]

    def keeps_procedure(self, sets: Read) -> bool:
        """Whether the corpus of these dev and test sets has `held_out: false`."""
        return not self.config.corpora[sets.label].cleaning.held_out

    def add(self, step: Step) -> None:
        if step.key not in self.steps:
            for needed in step.inputs:
                self.add(needed)
            self.steps[step.key] = step
