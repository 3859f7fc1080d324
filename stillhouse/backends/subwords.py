"""Moses and BPE around a search over ids: what model folders and their exports share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import Protocol

from stillhouse.backends.ensemble import MemberModel
from stillhouse.backends.protocol import Description, Options, Translation
from stillhouse.corpora.lines import sentence
from stillhouse.errors import error_context
from stillhouse.evaluation.consensus import expected_chrf
from stillhouse.model.search.hypothesis import Hypothesis
from stillhouse.text.languages import uses_spaces
from stillhouse.text.lexicon import SubwordLexicon
from stillhouse.text.segments import segments

# Stands for a translation whose subwords spell nothing, such as half a character.
UNSPELLABLE = "\ufffd"


class IdSearcher(Protocol):
    @property
    def hardware(self) -> str: ...

    def search(
        self, sources: Sequence[Sequence[int]], n_best: int, batch_size: int | None
    ) -> list[list[Hypothesis]]:
        """For each source its best hypotheses or, if the search has `samples`, all of those."""


@dataclass
class Spelling:
    """From a source to ids, and from a translation's ids to text."""

    encode: Callable[[str], list[int]]
    limit: int  # ids in a segment
    decode: Callable[[list[int]], list[str]]
    detokenise: Callable[[list[str]], str]
    target_language: str

    def __post_init__(self) -> None:
        self.between = " " if uses_spaces(self.target_language) else ""


@dataclass
class SubwordBackend:
    searcher: IdSearcher
    members: Sequence[MemberModel]
    options: Options

    def __post_init__(self) -> None:
        first = self.members[0]
        self.languages = first.direction.languages
        self.classic = first.vocabulary.text.style == "classic"
        self._source, self._target = first.vocabulary.codecs(self.languages)
        self._spelling = Spelling(
            self._source.encode,
            min(member.settings.segment_limit for member in self.members),
            self._target.dictionary.decode,
            self._target.tokeniser.detokenise,
            self.languages[1],
        )

    @cached_property
    def lexicons(self) -> tuple[SubwordLexicon, SubwordLexicon]:
        source, target = map(self.members[0].vocabulary.words.get, self.languages)
        return SubwordLexicon(self._source, source), SubwordLexicon(self._target, target)

    def translate(self, texts: Sequence[str], n_best: int) -> list[list[Translation]]:
        return translate_segments(texts, n_best, self.searcher, self._spelling, self.options)

    def describe(self) -> Description:
        return Description(
            self.searcher.hardware,
            sum(member.parameters for member in self.members),
            sum(member.bytes for member in self.members),
            [member.variations for member in self.members],
        )


def translate_segments(
    texts: Sequence[str], n_best: int, searcher: IdSearcher, spelling: Spelling, options: Options
) -> list[list[Translation]]:
    cut = [segments(text, spelling.encode, spelling.limit) for text in texts]
    sources = [segment for text in cut for segment in text]
    with error_context():
        found: Iterator[list[Hypothesis]] = iter(
            searcher.search(sources, n_best, options.batch_size)
        )
    if options.search.samples:
        found = (_by_consensus(samples, spelling)[:n_best] for samples in found)
    return [_joined(list(islice(found, len(text))), spelling) for text in cut]


def _by_consensus(samples: list[Hypothesis], spelling: Spelling) -> list[Hypothesis]:
    """The distinct samples, from the least Bayes risk to the most."""
    texts = [spelling.detokenise(spelling.decode(each.ids)) for each in samples]
    ranked: dict[str, Hypothesis] = {}
    for place in (-expected_chrf(texts)).argsort(kind="stable"):
        ranked.setdefault(texts[place], samples[place])
    return list(ranked.values())


def _joined(by_segment: list[list[Hypothesis]], spelling: Spelling) -> list[Translation]:
    """A text's n-th translation joins the n-th of each segment."""
    translations = []
    for hypotheses in zip(*by_segment, strict=False):
        tokens = [spelling.decode(each.ids) for each in hypotheses]
        text = sentence(spelling.between.join(map(spelling.detokenise, tokens)))
        score = fmean([each.score for each in hypotheses])
        flat = [token for segment in tokens for token in segment]
        translations.append(Translation(text or UNSPELLABLE, score, flat))
    return translations or [Translation("", 0.0, [])]
