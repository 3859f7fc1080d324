"""OpusFilter's usual filters: `PREFIX SOURCE TARGET [align]`. Prints the rows that it keeps.

With `align`, each row comes with its word-alignment score from eflomal, which has no usual limit.
"""

import sys
from pathlib import Path

from opusfilter.pipeline import FilterPipeline


class Placed(tuple[str, str]):
    row: int


def main(prefix: str, source: str, target: str, align: str = "") -> None:
    filters = {
        "LengthFilter": {"max_length": 250},
        "LengthRatioFilter": {"threshold": 3},
        "LongWordFilter": {},
        "SimilarityFilter": {},
        "TerminalPunctuationFilter": {},
        "NonZeroNumeralsFilter": {},
        "CharacterScoreFilter": {"scripts": ["Latin", "Latin"], "thresholds": [0.9, 0.9]},
        "HtmlTagFilter": {},
        "LangidFilter": {"languages": [source, target]},
    }
    sides = (Path(f"{prefix}.{code}").read_text("utf-8").splitlines() for code in (source, target))
    pairs = list(map(Placed, zip(*sides, strict=True)))
    for row, pair in enumerate(pairs):
        pair.row = row
    kept = list(FilterPipeline.from_config([{n: v} for n, v in filters.items()]).filter(pairs))
    scores = [[0.0]] * len(kept)
    if align:
        from opusfilter.word_alignment import WordAlignFilter

        scores = list(WordAlignFilter().score([(a.lower(), b.lower()) for a, b in kept]))
    for pair, score in zip(kept, scores, strict=True):
        print(pair.row, sum(score))


if __name__ == "__main__":
    main(*sys.argv[1:])
