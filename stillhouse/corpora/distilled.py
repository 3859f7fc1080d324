"""A distilled corpus: one original side beside a teacher's translations of it."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from stillhouse.corpora.bad_translations import faults
from stillhouse.corpora.cleaning import clean
from stillhouse.corpora.lines import Pair
from stillhouse.corpora.readers import read_text
from stillhouse.corpora.screening import Place
from stillhouse.corpora.settings import Cleaning
from stillhouse.errors import UserError
from stillhouse.evaluation.scoring import closeness
from stillhouse.files import read_lines, user_path, write_json

log = logging.getLogger(__name__)

# The original side is clean already, but a teacher can write nothing, or a dev or test sentence.
_ONLY_EMPTY_AND_HELD_OUT = Cleaning(repeated=False)


def from_shards(shards: Sequence[Path], total: int) -> list[str]:
    """Shard n holds lines n, n + len(shards), .., so a corpus sorted by length loads all alike."""
    targets = [""] * total
    for number, shard in enumerate(shards):
        lines, expected = list(read_lines(shard)), len(range(number, total, len(shards)))
        if len(lines) != expected:
            raise UserError(
                f"{shard} has {len(lines):,} lines and should have {expected:,}. "
                "Delete its folder, and run again."
            )
        targets[number :: len(shards)] = lines
    return targets


def from_outside(
    path: str, encoding: str | None, as_read: Iterable[Pair], kept: Iterable[Pair]
) -> list[str]:
    """The lines of `path` that belong to the `kept` pairs. It has one for each pair as read."""
    lines, pairs = list(read_text(user_path(path), encoding)), list(as_read)
    while len(lines) > len(pairs) and not lines[-1]:
        lines.pop()
    if len(lines) != len(pairs):
        raise UserError(
            f"{path} has {len(lines):,} lines, and its corpus has {len(pairs):,} pairs. It needs a "
            "line for each pair that `stillhouse pairs` prints for the corpus's `train`."
        )
    # What was kept is a subsequence of what was read.
    remaining = zip(pairs, lines, strict=True)
    return [next(line for pair, line in remaining if pair == wanted) for wanted in kept]


def write_corpus(
    pairs: Sequence[Pair],
    translations: Sequence[str],
    languages: tuple[str, str],
    held_out: Iterable[str],
    out: Path,
    backward: bool = False,
    filtering: Cleaning | None = None,
    has_references: bool = True,
) -> None:
    """With `filtering`, which is the original corpus's cleaning, bad translations are dropped."""
    distilled = (
        (translation, target) if backward else (source, translation)
        for (source, target), translation in zip(pairs, translations, strict=True)
    )
    found = [""] * len(pairs)
    if filtering:
        originals = [pair[backward] for pair in pairs]
        references = [pair[not backward] * has_references for pair in pairs]
        found = list(faults(originals, translations, references, filtering))
        if all(found):
            raise UserError(
                f"None of the teacher's {len(pairs):,} translations is fit to learn from. The "
                f"first is `{translations[0][:80]}` ({found[0]}). Train the teacher for longer."
            )
    places = (Place("", str(number), fault) for number, fault in enumerate(found, 1))
    clean(zip(distilled, places, strict=True), languages, _ONLY_EMPTY_AND_HELD_OUT, held_out, out)


def write_closeness(
    pairs: Sequence[Pair], translations: Sequence[str], language: str, out: Path
) -> None:
    near = closeness(translations, (reference for _, reference in pairs), language)
    write_json(out / "closeness.json", near)
    log.info("BLEU %.1f against the original references", near["bleu"])
