"""What each variation of a permuted model scores, how they differ, and what joining them gains."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stillhouse.files import read_json, read_lines
from stillhouse.plan.plan import Result
from stillhouse.report.html.charts import COLOURS, MUTED, PAPER, Chart, Key, chart
from stillhouse.report.measurements import Measurements
from stillhouse.report.summaries import grouped

MOST_CHARTS = 4


@dataclass(frozen=True)
class Single:
    position: int
    encoder: list[int]
    decoder: list[int]
    bleu: float
    unlike_first: float  # the share of sentences that it translates otherwise


@dataclass(frozen=True)
class Study:
    first: Result
    singles: list[Single]
    ensembles: dict[int, float]  # BLEU by number of variations
    disagreement: float | None  # the share of sentences on which two variations differ

    @property
    def mean(self) -> float:
        return fmean(single.bleu for single in self.singles)


def read_studies(measurements: Measurements) -> list[Study]:
    groups = grouped(measurements.plan.studies, lambda r: (r.system.name, r.seeds, r.test_set))
    return [_study(results, measurements) for results in groups.values()]


def variation_charts(studies: Sequence[Study]) -> list[tuple[Study, Chart]]:
    return [(study, _chart(study)) for study in studies[:MOST_CHARTS]]


def _study(results: Sequence[Result], measurements: Measurements) -> Study:
    scores = {score.translation.variations: score for r in results for score in r.scores}
    bleu = {key: measurements.record(s, "score.json")["bleu"] for key, s in scores.items()}
    singles, translations = [], []
    for key in sorted(key for key in scores if len(key) == 1):
        folder = measurements.plan.folder(scores[key].translation)
        orders = read_json(folder / "decoding.json")["variations"][0][0]
        translations.append(list(read_lines(folder / "translations.txt")))
        unlike = _share_unlike(translations[0], translations[-1])
        singles.append(Single(key[0], orders["encoder"], orders["decoder"], bleu[key], unlike))
    shares = [_share_unlike(*pair) for pair in combinations(translations, 2)]
    ensembles = {len(key): bleu[key] for key in sorted(scores, key=len) if len(key) > 1}
    return Study(results[0], singles, ensembles, fmean(shares) if shares else None)


def _share_unlike(ours: Sequence[str], theirs: Sequence[str]) -> float:
    return sum(a != b for a, b in zip(ours, theirs, strict=True)) / len(ours)


def _chart(study: Study) -> Chart:
    def panel(axes: Axes) -> None:
        alone = [single.bleu for single in study.singles]
        axes.plot([1] * len(alone), alone, "o", color=MUTED, markerfacecolor=PAPER)
        curve = {1: study.mean, **study.ensembles}
        axes.plot(list(curve), list(curve.values()), "o-", color=COLOURS[0])
        axes.set(xlabel="Variations in the ensemble", ylabel="BLEU")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        # Stretched over the whole panel, a tenth of a point would look like a result.
        low, high = axes.get_ylim()
        margin = max(0, 1.5 - (high - low)) / 2
        axes.set_ylim(low - margin, high + margin)

    legend = [
        Key("each variation alone", symbol="○"),
        Key("their mean, then ensembles", COLOURS[0]),
    ]
    first = study.first
    title = f"{first.system.name}, seed {first.seeds[0]}, on {first.test_set}"
    return chart(title, [panel], legend)
