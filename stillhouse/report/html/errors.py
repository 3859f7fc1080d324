"""The data behind the error analysis, which `errors.js` shows for any two systems."""

import base64
import gzip
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np
import regex

from stillhouse.evaluation.metrics.base import Metric
from stillhouse.files import read_lines
from stillhouse.report.html.answer import Answer
from stillhouse.report.html.texts import Texts
from stillhouse.report.measurements import Measurements
from stillhouse.report.summaries import Summary, grouped

# A pack is unpacked only when one of its systems is chosen. Within it, the translations of a
# sentence lie together, where gzip finds what they share.
SYSTEMS_IN_A_PACK = 16
MOST_TRANSLATIONS, FEWEST_LINES = 250_000, 100
_LENGTH_GROUPS = 5


@dataclass(frozen=True)
class ErrorAnalysis:
    index: list[dict[str, Any]]  # an entry for each test set
    packs: dict[str, str]  # by id: JSON, in gzip and base64


def error_analysis(
    summaries: Sequence[Summary], answers: Sequence[Answer], measurements: Measurements
) -> ErrorAnalysis:
    by_test_set = grouped(summaries, lambda summary: summary.first.test_set)
    total = sum(len(by_test_set[each.test_set.name]) * each.test_set.lines for each in answers)
    index, packs = [], {}
    for number, answer in enumerate(answers):
        own = by_test_set[answer.test_set.name]
        texts = Texts(measurements, own[0].first)
        count = max(answer.test_set.lines * MOST_TRANSLATIONS // total, FEWEST_LINES)
        analysis = _Analysis(measurements, texts, own, min(count, answer.test_set.lines))
        starts = range(0, len(own), SYSTEMS_IN_A_PACK)
        for part, start in enumerate(starts):
            systems = analysis.systems(own[start : start + SYSTEMS_IN_A_PACK])
            packs[f"pack-{number}-{part}"] = _packed(systems)
        packs[f"pack-{number}"] = _packed(analysis.test_set())
        pair = (answer.winner, answer.runner_up or own[0])
        index.append(
            {
                "name": answer.test_set.name,
                "systems": [f"{s.name} · {s.first.decoding}" for s in own],
                "pair": [own.index(summary) for summary in pair],
                "packSize": SYSTEMS_IN_A_PACK,
            }
        )
    return ErrorAnalysis(index, packs)


class _Analysis:
    def __init__(
        self, measurements: Measurements, texts: Texts, summaries: Sequence[Summary], count: int
    ) -> None:
        self.measurements, self.texts, self.metric = measurements, texts, summaries[0].metric
        self.first = summaries[0].first
        self.shown = np.linspace(0, len(texts.sources) - 1, count).round().astype(int)
        # Sentence BLEU is zero for too many sentences to rank them.
        names = sorted(measurements.plan.metrics, key=lambda name: name != self.metric.name)
        self.rankers = [measurements.metrics[name] for name in names if not name.endswith("bleu")]
        self.word = regex.compile(texts.word_pattern)
        lengths = np.array([len(self.word.findall(line)) for line in texts.references[0]])
        self.groups = _length_groups(lengths)
        self.words = self._words(texts.references[0])

    def systems(self, summaries: Sequence[Summary]) -> dict[str, Any]:
        lines = [self._pick(self.texts.translations(summary.first)) for summary in summaries]
        self.words |= self._words(list(chain.from_iterable(lines)))
        return {
            "lines": list(zip(*lines, strict=True)),
            "scores": [[self._of_lines(s, metric) for metric in self.rankers] for s in summaries],
            "byLength": [self._by_length(summary) for summary in summaries],
        }

    def test_set(self) -> dict[str, Any]:
        """After `systems`, since it gives the frequency of each word that they use."""
        texts, (counted_in, frequencies) = self.texts, self._frequencies()
        return {
            "total": len(texts.sources),
            "numbers": self._pick(texts.line_numbers),
            "sources": self._pick(texts.sources),
            "references": [self._pick(lines) for lines in texts.references],
            "sides": texts.sides,
            "word": texts.word_pattern,
            "unit": "words" if texts.has_spaces else "characters",
            "metric": _describe(self.metric),
            "rankers": [_describe(metric) for metric in self.rankers],
            "lengths": [[label, int(members.sum())] for label, members in self.groups.items()],
            "countedIn": counted_in,
            "frequencies": sorted((w, frequencies[w]) for w in self.words if w in frequencies),
        }

    def _pick(self, items: Sequence[Any]) -> list[Any]:
        return [items[index] for index in self.shown]

    def _words(self, lines: Sequence[str]) -> set[str]:
        return set(self.word.findall(" ".join(set(" ".join(lines).lower().split()))))

    def _statistics(self, summary: Summary, metric: Metric) -> np.ndarray:
        return self.measurements.statistics(summary.first.scores[0], metric.name).astype(float)

    def _of_lines(self, summary: Summary, metric: Metric) -> list[float]:
        scores = metric.scores(self._statistics(summary, metric)[self.shown])
        return list(scores.round(_decimals(metric)))

    def _by_length(self, summary: Summary) -> list[float]:
        statistics = self._statistics(summary, self.metric)
        return [round(self.metric.score(statistics[m].sum(0)), 6) for m in self.groups.values()]

    def _frequencies(self) -> tuple[str, Counter[str]]:
        plan, languages = self.measurements.plan, self.texts.corpus.languages
        alike = [name for name, step in plan.cleaned.items() if step.languages == languages]
        alike = [name for name in alike if not plan.config.corpora[name].monolingual]
        own = self.first.test_set.removesuffix(".dev")
        name = own if own in alike else next(iter(alike), None)
        lines = read_lines(plan.sides(plan.cleaned[name])[1]) if name else self.texts.references[0]
        counts: Counter[str] = Counter()
        # Counting what lies between spaces first leaves far less for the pattern to cut.
        for chunk, count in Counter(w for line in lines for w in line.lower().split()).items():
            for word in self.word.findall(chunk):
                counts[word] += count
        return f"the training pairs of {name}" if name else "the references", counts


def _length_groups(lengths: np.ndarray) -> dict[str, np.ndarray]:
    """Ranges that hold about equally many sentences, each with a mask of those."""
    cuts = np.quantile(lengths, np.linspace(0, 1, _LENGTH_GROUPS + 1)[:-1], method="lower")
    edges = [*np.unique(cuts), lengths.max() + 1]
    return {
        f"{low}–{high - 1}" if high - low > 1 else str(low): (lengths >= low) & (lengths < high)
        for low, high in pairwise(edges)
    }


def _decimals(metric: Metric) -> int:
    return len(metric.format(0, 1).partition(".")[2])


def _describe(metric: Metric) -> dict[str, Any]:
    return {"label": metric.label, "sign": metric.merit(1), "decimals": _decimals(metric)}


def _packed(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
