"""Escaped Moses tokens, as the published preparations have them."""

from functools import cached_property, lru_cache
from typing import Any
from unicodedata import normalize

from stillhouse.text.lossless import CACHED_WORDS


class ClassicStyle:
    def __init__(self, language: str) -> None:
        self._language = language
        self._is_plain = lru_cache(CACHED_WORDS)(self._moses_leaves_alone)
        self._tokens_of = lru_cache(CACHED_WORDS)(self._tokenise_run)

    def tokenise(self, line: str) -> list[str]:
        # Moses looks no further than the first letter of the next plain word. It is therefore
        # given only the runs of chunks between plain words, which repeat far more than lines do.
        tokens: list[str] = []
        run: list[str] = []
        for chunk in normalize("NFC", line).split():
            if not self._is_plain(chunk):
                run.append(chunk)
                continue
            if run:
                tokens += self._tokens_of(" ".join(run), bool(tokens), chunk[0])
                run.clear()
            tokens.append(chunk)
        if run:
            tokens += self._tokens_of(" ".join(run), bool(tokens), "")
        return tokens

    def detokenise(self, tokens: list[str]) -> str:
        return self._detokeniser.detokenize(tokens)

    def _moses_leaves_alone(self, chunk: str) -> bool:
        return self._letters.issuperset(chunk) and "DOTMULTI" not in chunk

    def _tokenise_run(self, run: str, after_word: bool, next_letter: str) -> list[str]:
        tokens = self._tokeniser.tokenize(f"{'X' * after_word} {run} {next_letter}")
        return tokens[after_word : len(tokens) - len(next_letter)]

    @cached_property
    def _letters(self) -> frozenset[str]:
        return frozenset(self._tokeniser.IsAlnum)

    @cached_property
    def _tokeniser(self) -> Any:
        from sacremoses import MosesTokenizer  # slow to import

        return MosesTokenizer(self._language)

    @cached_property
    def _detokeniser(self) -> Any:
        from sacremoses import MosesDetokenizer

        return MosesDetokenizer(self._language)
