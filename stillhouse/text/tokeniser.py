"""Lines to tokens and back, in either style."""

from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from unicodedata import normalize

from stillhouse.text.classic import ClassicStyle
from stillhouse.text.languages import base_language
from stillhouse.text.lossless import LosslessStyle

_STYLES: dict[str, type[LosslessStyle | ClassicStyle]] = {
    "lossless": LosslessStyle,
    "classic": ClassicStyle,
}
_BLOCK_CHARACTERS = 2**19
# Each worker fills a cache of its own, which does not pay on less text than this.
_BYTES_PER_WORKER = 2**22


class Tokeniser:
    def __init__(self, language: str, style: str = "lossless", lowercase: bool = False) -> None:
        self.language, self.style, self.lowercase = language, style, lowercase
        self._rules = _STYLES[style](base_language(language))

    def tokenise(self, line: str) -> list[str]:
        tokens = self._rules.tokenise(line)
        return list(map(str.lower, tokens)) if self.lowercase else tokens

    def detokenise(self, tokens: Iterable[str]) -> str:
        return normalize("NFC", self._rules.detokenise(list(tokens)))

    def __reduce__(self) -> tuple:
        # A worker process keeps one tokeniser, and so its cache, from block to block.
        return _shared_tokeniser, (self.language, self.style, self.lowercase)


@cache
def _shared_tokeniser(language: str, style: str, lowercase: bool) -> Tokeniser:
    return Tokeniser(language, style, lowercase)


def tokenise_file(source: Path, target: Path, tokeniser: Tokeniser, workers: int = 1) -> None:
    """Writes each line of `source` as tokens between spaces."""
    workers = min(workers, source.stat().st_size // _BYTES_PER_WORKER)
    with (
        source.open(encoding="utf-8", newline="\n") as lines,
        target.open("w", encoding="utf-8", newline="\n") as out,
    ):
        blocks = iter(lambda: lines.readlines(_BLOCK_CHARACTERS), [])
        tokenise = partial(_tokenise_block, tokeniser)
        if workers > 1:
            with ProcessPoolExecutor(workers) as pool:
                out.writelines(pool.map(tokenise, blocks, buffersize=2 * workers))
        else:
            out.writelines(map(tokenise, blocks))


def _tokenise_block(tokeniser: Tokeniser, lines: list[str]) -> str:
    return "".join([" ".join(tokeniser.tokenise(line)) + "\n" for line in lines])
