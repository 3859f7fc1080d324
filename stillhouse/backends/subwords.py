"""Moses and BPE around a search over ids: what model folders and their exports share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import Protocol

from stillhouse.backends.ensemble import MemberModel
from stillhouse.backends.protocol import Description, Options, Translation
from stillhouse.corpora.lines import sentence
from stillhouse.errors import error_context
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
    ) -> list[list[Hypothesis]]: ...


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
        self._limit = min(member.settings.segment_limit for member in self.members)
        self._between = " " if uses_spaces(self.languages[1]) else ""

    @cached_property
    def lexicons(self) -> tuple[SubwordLexicon, SubwordLexicon]:
        source, target = map(self.members[0].vocabulary.words.get, self.languages)
        return SubwordLexicon(self._source, source), SubwordLexicon(self._target, target)

    def translate(self, texts: Sequence[str], n_best: int) -> list[list[Translation]]:
        cut = [segments(text, self._source.encode, self._limit) for text in texts]
        sources = [segment for text in cut for segment in text]
        with error_context():
            found = iter(self.searcher.search(sources, n_best, self.options.batch_size))
        return [self._joined(list(islice(found, len(text)))) for text in cut]

    def describe(self) -> Description:
        return Description(
            self.searcher.hardware,
            sum(member.parameters for member in self.members),
            sum(member.bytes for member in self.members),
            [member.variations for member in self.members],
        )

    def _joined(self, by_segment: list[list[Hypothesis]]) -> list[Translation]:
        """A text's n-th translation joins the n-th of each segment."""
        translations = []
        for hypotheses in zip(*by_segment, strict=False):
            tokens = [self._target.dictionary.decode(each.ids) for each in hypotheses]
            text = sentence(self._between.join(map(self._target.tokeniser.detokenise, tokens)))
            score = fmean([each.score for each in hypotheses])
            flat = [token for segment in tokens for token in segment]
            translations.append(Translation(text or UNSPELLABLE, score, flat))
        return translations or [Translation("", 0.0, [])]
