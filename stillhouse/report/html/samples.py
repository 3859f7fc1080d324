"""A few test sentences, as each system translated them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from stillhouse.files import read_lines
from stillhouse.plan.plan import Plan, Result
from stillhouse.report.measurements import corpus_of
from stillhouse.report.summaries import Summary, grouped
from stillhouse.text.languages import uses_spaces

MOST_TEST_SETS, MOST_SYSTEMS, SENTENCES = 4, 6, 5
_WORD = regex.compile(r"(\w+)")


@dataclass(frozen=True)
class Output:
    result: Result
    spans: list[tuple[str, bool]]  # its text, with the words that the reference lacks flagged


@dataclass(frozen=True)
class Sample:
    line: int
    source: str
    reference: str
    outputs: list[Output]


@dataclass(frozen=True)
class Samples:
    test_set: str
    languages: tuple[str, str]
    sentences: list[Sample]


def read_samples(plan: Plan, summaries: Sequence[Summary]) -> list[Samples]:
    by_test_set = list(grouped(summaries, lambda s: s.first.test_set).values())
    return [_samples(plan, _representatives(each)) for each in by_test_set[:MOST_TEST_SETS]]


def _representatives(summaries: Sequence[Summary]) -> list[Result]:
    """The best decoding of each system or, where they are many, of each family."""
    groups = grouped(summaries, lambda s: s.first.system.name)
    if len(groups) > MOST_SYSTEMS:
        groups = grouped(summaries, lambda s: s.first.system.family)
    best = [max(group, key=lambda summary: summary.bleu).first for group in groups.values()]
    return best[:MOST_SYSTEMS]


def _samples(plan: Plan, results: Sequence[Result]) -> Samples:
    corpus, split = corpus_of(results[0]), results[0].scores[0].translation.split
    sources, references = (list(read_lines(path)) for path in plan.sides(corpus, split))
    folders = (plan.folder(result.scores[0].translation) for result in results)
    translations = [list(read_lines(folder / "translations.txt")) for folder in folders]
    sentences = []
    for index in sorted(random.Random(0).sample(range(len(sources)), min(SENTENCES, len(sources)))):
        outputs = [
            Output(result, _compare(lines[index], references[index], corpus.languages[1]))
            for result, lines in zip(results, translations, strict=True)
        ]
        sentences.append(Sample(index + 1, sources[index], references[index], outputs))
    return Samples(results[0].test_set, corpus.languages, sentences)


def _compare(translation: str, reference: str, language: str) -> list[tuple[str, bool]]:
    if not uses_spaces(language):
        return [(translation, False)]
    known = set(_WORD.findall(reference.lower()))
    # Splitting on a group leaves the words at the odd positions.
    spans = enumerate(_WORD.split(translation))
    return [(span, index % 2 == 1 and span.lower() not in known) for index, span in spans]
