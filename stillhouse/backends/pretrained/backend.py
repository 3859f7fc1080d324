"""A pretrained model's own subwords around a search over ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from stillhouse.backends.pretrained.record import Languages
from stillhouse.backends.pretrained.tokeniser import Tokeniser
from stillhouse.backends.protocol import Description, Options, Translation
from stillhouse.backends.subwords import IdSearcher, Spelling, translate_segments
from stillhouse.text.lexicon import Lexicon

_LONGEST_SEGMENT = 160  # subwords: these models learned sentences, and drop words past that


class _Alphabet(Lexicon):
    def __init__(self, tokeniser: Tokeniser) -> None:
        self._can_read = cache(tokeniser.can_read)

    def reads(self, character: str) -> bool:
        return self._can_read(character)


@dataclass
class PretrainedBackend:
    searcher: IdSearcher
    tokeniser: Tokeniser
    languages: Languages
    options: Options
    bytes: int = 0
    classic = False

    def __post_init__(self) -> None:
        tokeniser = self.tokeniser
        self.directions = tokeniser.record.directions or (self.languages,)
        self.lexicons = (_Alphabet(tokeniser),) * 2
        room = tokeniser.table.longest - len(tokeniser.prefixes(self.languages)[0])
        limit = max(min(_LONGEST_SEGMENT, room), 4)
        self._spelling = Spelling(
            tokeniser.encode, limit, tokeniser.subwords, tokeniser.join, self.languages[1]
        )

    def translate(self, texts: Sequence[str], n_best: int) -> list[list[Translation]]:
        return translate_segments(texts, n_best, self.searcher, self._spelling, self.options)

    def describe(self) -> Description:
        parameters = self.tokeniser.record.parameters
        return Description(self.searcher.hardware, parameters, self.bytes, [[]])
