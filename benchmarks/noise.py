"""A real corpus with generated noise: 30% of its pairs are spoiled, in six ways."""

import html
import random
from collections.abc import Sequence

import ftfy.bad_codecs  # noqa: F401 (it registers the codec)

from stillhouse.corpora.lines import Pair

GOOD = "good"
# Of the whole corpus. The first two come as one run each, and the others are scattered.
SHARES = {
    "out of step": 0.05,
    "swapped": 0.03,
    "misaligned": 0.11,
    "copy": 0.07,
    "cut short": 0.02,
    "third language": 0.02,
}
GARBLED = 0.05  # of the good pairs, which a repair gives back


def labels(count: int, seed: int = 1) -> list[str]:
    runs, scattered = list(SHARES)[:2], list(SHARES)[2:]
    sizes = {kind: round(share * count) for kind, share in SHARES.items()}
    kinds = [kind for kind in scattered for _ in range(sizes[kind])]
    kinds += [GOOD] * (count - sum(sizes.values()))
    random.Random(seed).shuffle(kinds)
    for kind, place in zip(runs, (0.4, 0.8), strict=True):
        start = round(place * len(kinds))
        kinds[start:start] = [kind] * sizes[kind]
    return kinds


def spoiled(
    pairs: Sequence[Pair], kinds: Sequence[str], third: Sequence[str], seed: int = 1
) -> list[Pair]:
    """`third` has a sentence in another language for each pair."""
    generator = random.Random(seed)
    rows = [row for row, kind in enumerate(kinds) if kind == "misaligned"]
    generator.shuffle(rows)
    partner = dict(zip(rows, rows[1:] + rows[:1], strict=True))

    def spoil(row: int) -> Pair:
        source, target = pairs[row]
        match kinds[row]:
            case "out of step":
                return source, pairs[row + 1][1]
            case "swapped":
                return target, source
            case "misaligned":
                return source, pairs[partner[row]][1]
            case "copy":
                return source, source
            case "cut short":
                return source, " ".join((words := target.split())[: len(words) // 3 or 1])
            case "third language":
                return source, third[row]
        if generator.random() < GARBLED:
            return source.encode().decode("sloppy-windows-1252"), html.escape(target)
        return source, target

    return list(map(spoil, range(len(pairs))))
