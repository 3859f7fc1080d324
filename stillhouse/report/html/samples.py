"""A few test sentences, as each system translated them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from stillhouse.plan.plan import Result
from stillhouse.report.html.texts import Texts
from stillhouse.report.measurements import Measurements
from stillhouse.report.summaries import Summary, best, grouped

MOST_TEST_SETS, MOST_SYSTEMS, SENTENCES = 4, 6, 3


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
    sides: list[dict[str, str]]  # the attributes of a source and of a target
    sentences: list[Sample]


def read_samples(measurements: Measurements, summaries: Sequence[Summary]) -> list[Samples]:
    by_test_set = list(grouped(summaries, lambda s: s.first.test_set).values())
    return [_samples(measurements, _representatives(each)) for each in by_test_set[:MOST_TEST_SETS]]


def _representatives(summaries: Sequence[Summary]) -> list[Result]:
    """The best decoding of each system or, where they are many, of each family."""
    groups = grouped(summaries, lambda s: s.first.system.name)
    if len(groups) > MOST_SYSTEMS:
        groups = grouped(summaries, lambda s: s.first.system.family)
    return [best(group).first for group in groups.values()][:MOST_SYSTEMS]


def _samples(measurements: Measurements, results: Sequence[Result]) -> Samples:
    texts = Texts(measurements, results[0])
    sources, references = texts.sources, texts.references[0]
    translations = [texts.translations(result) for result in results]
    word, sentences = regex.compile(f"({texts.word_pattern})"), []
    for index in sorted(random.Random(0).sample(range(len(sources)), min(SENTENCES, len(sources)))):
        known = {each for lines in texts.references for each in word.findall(lines[index].lower())}
        outputs = []
        for result, lines in zip(results, translations, strict=True):
            # Splitting on a group leaves the words at the odd positions.
            spans = enumerate(word.split(lines[index]))
            flagged = [(span, n % 2 == 1 and span.lower() not in known) for n, span in spans]
            outputs.append(Output(result, flagged))
        number = texts.line_numbers[index]
        sentences.append(Sample(number, sources[index], references[index], outputs))
    return Samples(results[0].test_set, texts.sides, sentences)
