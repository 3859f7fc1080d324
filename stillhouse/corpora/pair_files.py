"""The workflow's own corpus files: `<split>.<language>`, a sentence on each line."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from stillhouse.corpora.lines import Pair
from stillhouse.files import read_lines


def write_pairs(pairs: Iterable[Pair], folder: Path, split: str, languages: Sequence[str]) -> int:
    """Returns how many were written."""
    count, paths = 0, (folder / f"{split}.{language}" for language in languages)
    sources, targets = (path.open("w", encoding="utf-8", newline="\n") for path in paths)
    with sources, targets:
        for source, target in pairs:
            sources.write(f"{source}\n")
            targets.write(f"{target}\n")
            count += 1
    return count


def stored_pairs(folder: Path, split: str, languages: Sequence[str]) -> Iterator[Pair]:
    sources, targets = (read_lines(folder / f"{split}.{language}") for language in languages)
    return zip(sources, targets, strict=True)
