"""What teachers made of their corpora, and how near their students came."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from stillhouse.evaluation.metrics.base import Metric
from stillhouse.files import read_json
from stillhouse.plan.plan import Choice, Distilled, Plan, Result, SystemId
from stillhouse.report.measurements import Measurements, corpus_of
from stillhouse.report.summaries import Difference, Summary, best, compare, grouped

# A distilled corpus that reaches either is little more than the original.
COPY_BLEU, COPY_SHARE = 90, 0.75
# Unless the teacher comes within this much BLEU on unseen text: then the task is just easy.
EASY_MARGIN = 5


@dataclass(frozen=True)
class Closeness:
    distilled: Distilled
    pairs: int
    bleu: float
    identical: float
    unseen_bleu: float | None  # the teacher's best on that corpus's dev or test set

    @property
    def is_copy(self) -> bool:
        return self.bleu >= COPY_BLEU or self.identical >= COPY_SHARE

    @property
    def memorised(self) -> bool:
        easy = self.unseen_bleu is not None and self.bleu - self.unseen_bleu < EASY_MARGIN
        return self.is_copy and not easy


@dataclass(frozen=True)
class Gap:
    student: Summary
    teacher: str
    teacher_decoding: str
    difference: Difference  # the student's score less the teacher's
    smaller: float  # how many times
    faster: float | None  # unless they were timed on different machines

    @property
    def teacher_score(self) -> float:
        return self.student.score - self.difference.value


@dataclass(frozen=True)
class TeacherSelection:
    choice: Choice
    winner: SystemId
    metric: Metric
    dev_scores: list[float]
    why_not_bleu: str | None


def read_closeness(plan: Plan, summaries: Sequence[Summary]) -> list[Closeness]:
    scored = grouped(summaries, lambda s: (s.first.system.name, corpus_of(s.first).key))
    rows = []
    for distilled in (each for each in plan.distilled if each.step.replaces_references):
        close = read_json(plan.folder(distilled.step) / "closeness.json")
        own = scored.get((distilled.teacher, distilled.step.corpus.corpus.key), [])
        unseen = max((summary.bleu for summary in own), default=None)
        rows.append(Closeness(distilled, close["pairs"], close["bleu"], close["identical"], unseen))
    return rows


def read_selections(measurements: Measurements) -> list[TeacherSelection]:
    selections = []
    for choice in measurements.plan.choices:
        outcome = measurements.record(choice.step, "choice.json")
        metric = measurements.metrics[outcome.get("metric", "bleu")]
        winner, scores = measurements.winner(choice), outcome[f"dev_{metric.name}"]
        selections.append(TeacherSelection(choice, winner, metric, scores, outcome.get("why")))
    return selections


def gaps(summaries: Sequence[Summary], measurements: Measurements) -> list[Gap]:
    """Each student against its teacher's best decoding, on the same test set."""
    scored = grouped(summaries, lambda s: (s.first.system.name, s.first.test_set))

    def teacher_of(result: Result) -> Summary | None:
        names = [result.teacher, result.choice and measurements.winner(result.choice).name]
        own = [s for name in names if name for s in scored.get((name, result.test_set), [])]
        return best(own) if own else None

    rows = []
    for student in summaries:
        # Each seed may have chosen another teacher.
        if teachers := list(filter(None, map(teacher_of, student.results))):
            rows.append(_gap(student, teachers, measurements))
    return rows


def _gap(student: Summary, teachers: Sequence[Summary], measurements: Measurements) -> Gap:
    def ratio(metric: str) -> float:
        return fmean(teacher.values[metric] for teacher in teachers) / student.values[metric]

    one_machine = len(student.machines.union(*(teacher.machines for teacher in teachers))) == 1
    return Gap(
        student=student,
        teacher=", ".join(dict.fromkeys(teacher.first.system.name for teacher in teachers)),
        teacher_decoding=", ".join(dict.fromkeys(teacher.first.decoding for teacher in teachers)),
        difference=compare(measurements, student, _runs(student, teachers)),
        smaller=ratio("size"),
        faster=ratio("decode_seconds")
        if one_machine and student.values["decode_seconds"]
        else None,
    )


def _runs(student: Summary, teachers: Sequence[Summary]) -> list[Result]:
    """The one teacher's seeds or, where each seed chose its own, those that were chosen."""
    if all(teacher is teachers[0] for teacher in teachers):
        return teachers[0].results
    chosen = (
        next((run for run in teacher.results if run.seeds == own.seeds), teacher.first)
        for own, teacher in zip(student.results, teachers, strict=False)
    )
    return list({run.scores[0].key: run for run in chosen}.values())
