"""Moses tokens that remember where the text had no space, so that it can be put back exactly."""

import re
from functools import cached_property, lru_cache
from itertools import accumulate, chain, pairwise
from typing import Any
from unicodedata import normalize

import regex

GLUE = "\uffed"  # ￭
# NFC never leaves this character in a text, so it is free to stand for a text's own ￭.
_ESCAPED_GLUE = "\u2adc"
CACHED_WORDS = 2**18

_JOINERS = r"\u200c\u200d\u2060"
_PLAIN = regex.compile(rf"([\p{{L}}\p{{N}}\p{{M}}{_JOINERS}]+)([,:;!?])?")
_INSIDE_WORD = regex.compile(
    rf"(?=[\p{{M}}{_JOINERS}])|(?<=[{_JOINERS}])|(?=[\p{{L}}\p{{N}}])(?<=[\p{{L}}\p{{N}}]\p{{M}}*)"
)
_REWRITTEN_BY_MOSES = re.compile(r"[\x00-\x1f]|(?<=DOT)M(?=ULTI)")
_GLUE_AND_SPACES = re.compile(f" ?{GLUE}[{GLUE} ]*")


class LosslessStyle:
    def __init__(self, language: str) -> None:
        self._language = language
        # Each distinct run of characters between spaces is tokenised once.
        self._tokens_of = lru_cache(CACHED_WORDS)(self._tokenise_chunk)

    def tokenise(self, line: str) -> list[str]:
        return list(chain.from_iterable(map(self._tokens_of, line.split())))

    def detokenise(self, tokens: list[str]) -> str:
        return _GLUE_AND_SPACES.sub("", " ".join(tokens)).replace(_ESCAPED_GLUE, GLUE)

    def _tokenise_chunk(self, chunk: str) -> tuple[str, ...]:
        chunk = normalize("NFC", chunk).replace(GLUE, _ESCAPED_GLUE)
        if plain := _PLAIN.fullmatch(chunk):  # most chunks, and Moses is ten times slower
            word, punctuation = plain.groups()
            return (word, GLUE + punctuation) if punctuation else (word,)
        cuts = [cut for cut in self._moses_cuts(chunk) if not _INSIDE_WORD.match(chunk, cut)]
        return _glued([chunk[start:end] for start, end in pairwise([0, *cuts, len(chunk)])])

    def _moses_cuts(self, chunk: str) -> list[int]:
        """Where Moses splits the chunk when it stands between two other words."""
        stand_in = _REWRITTEN_BY_MOSES.sub("#", chunk)
        # After a full stop, another word changes nothing and makes Moses much slower.
        after = "" if chunk.endswith(".") else "X"
        tokens = self._moses.tokenize(f"X {stand_in} {after}", escape=False)
        return list(accumulate(map(len, tokens[1 : -1 - len(after)])))

    @cached_property
    def _moses(self) -> Any:
        from sacremoses import MosesTokenizer  # slow to import

        # Moses's rules for these would keep 。 and 、 inside words.
        return MosesTokenizer("und" if self._language in ("ja", "ko", "zh") else self._language)


def _glued(tokens: list[str]) -> tuple[str, ...]:
    """Marks each cut on its punctuation's side, so that a word is the same token everywhere."""
    for right in range(1, len(tokens)):
        if tokens[right][0].isalnum():
            tokens[right - 1] += GLUE
        else:
            tokens[right] = GLUE + tokens[right]
    return tuple(tokens)
