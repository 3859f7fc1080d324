"""IWSLT 2014: TED talks (Cettolo et al., 2014), selected and split as fairseq's script does.

The text stays raw. The `classic` style with `lowercase` then gives the script's tokens.
"""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from stillhouse.corpora.datasets.archives import tar_members
from stillhouse.corpora.datasets.remote import Remote, Splits, languages_among
from stillhouse.corpora.lines import Pair
from stillhouse.corpora.readers import align, read_stream
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError
from stillhouse.text.tokeniser import Tokeniser

log = logging.getLogger(__name__)

ADDRESS = "https://dl.fbaipublicfiles.com/fairseq/data/iwslt14/"
TEST_SETS = {
    "de": ("TED.dev2010", "TEDX.dev2012", "TED.tst2010", "TED.tst2011", "TED.tst2012"),
    "fr": ("TED.dev2010", "TED.tst2010", "TED.tst2011", "TED.tst2012"),
}
GERMAN_SIZES = {"train": 160_239, "dev": 7_283, "test": 6_750}
DEV_EVERY, MAX_TOKENS, MAX_RATIO = 23, 175, 1.5

_METADATA = re.compile("<(url|talkid|keywords)>")
_HEADING_TAG = re.compile("</?(title|description)>")
_SEGMENT_TAG = re.compile(r'<seg id="\d*">|</seg>')


@dataclass(frozen=True)
class _Member:
    file: IO[bytes]
    label: str

    @property
    def lines(self) -> Iterator[str]:
        return read_stream(self.file, self.label)


def remotes(origin: Origin) -> list[Remote]:
    if _foreign_language(origin) == "de":
        return [Remote("iwslt14", "de-en.tgz", ADDRESS + "de-en.tgz", None)]
    return [Remote("iwslt14", "en-fr.tgz", None, None)]


def read(origin: Origin, files: Mapping[str, Path]) -> Splits:
    [remote], foreign = remotes(origin), _foreign_language(origin)
    source, target = languages_among(origin, ("de", "en", "fr"))
    path = files[remote.name]
    with path.open("rb") as file:
        members = _members(file, str(path), foreign)

    talks, *tests = zip(members[source], members[target], strict=True)
    kept = _within_limits(_talk_pairs(*talks), source, target)
    splits = {
        "train": [pair for number, pair in enumerate(kept, 1) if number % DEV_EVERY],
        "dev": kept[DEV_EVERY - 1 :: DEV_EVERY],
        "test": [pair for test in tests for pair in _segment_pairs(*test)],
    }
    if foreign == "de" and remote.name not in {**origin.checksums, **origin.copies}:
        _check_sizes(splits, remote)
    return dict(splits)


def _foreign_language(origin: Origin) -> str:
    languages = languages_among(origin, ("de", "en", "fr"))
    if "en" not in languages:
        raise UserError("One of `languages` must be en for the data set iwslt14.")
    return languages[1 - languages.index("en")]


def _members(file: IO[bytes], label: str, foreign: str) -> dict[str, list[_Member]]:
    """For each language, the training file and then the test files.

    The archive may be of either direction, or the whole release, which has those inside it.
    """
    directions = (f"{foreign}-en", f"en-{foreign}")
    layouts = [_layout(direction, foreign) for direction in directions]
    wanted = [name for layout in layouts for names in layout.values() for name in names]
    inner = [f"{direction}.tgz" for direction in directions]
    found = tar_members(file, label, wanted + inner)
    if name := next((name for name in inner if name in found), None):
        label = f"{label}, member {name}"
        found = tar_members(found[name], label, wanted)

    layout = max(layouts, key=lambda layout: sum(name in found for name in layout["en"]))
    if missing := [name for names in layout.values() for name in names if name not in found]:
        raise UserError(f"{label} lacks {missing[0]}.")
    return {
        language: [_Member(found[name], f"{label}, member {name}") for name in names]
        for language, names in layout.items()
    }


def _layout(direction: str, foreign: str) -> dict[str, list[str]]:
    return {
        language: [
            f"train.tags.{direction}.{language}",
            *(f"IWSLT14.{name}.{direction}.{language}.xml" for name in TEST_SETS[foreign]),
        ]
        for language in (foreign, "en")
    }


def _talk_pairs(source: _Member, target: _Member) -> Iterator[Pair]:
    def sentences(lines: Iterable[str]) -> Iterator[str]:
        return (_HEADING_TAG.sub("", line).strip() for line in lines if not _METADATA.search(line))

    return align(sentences(source.lines), sentences(target.lines), (source.label, target.label))


def _segment_pairs(source: _Member, target: _Member) -> Iterator[Pair]:
    def segments(lines: Iterable[str]) -> Iterator[str]:
        # No XML parser: published scores were taken with entities such as `&amp;` left in.
        texts = (_SEGMENT_TAG.sub("", line).strip() for line in lines if "<seg id" in line)
        return (text.replace("’", "'") for text in texts)

    return align(segments(source.lines), segments(target.lines), (source.label, target.label))


def _within_limits(pairs: Iterable[Pair], source: str, target: str) -> list[Pair]:
    source_rules, target_rules = Tokeniser(source, "classic"), Tokeniser(target, "classic")

    def fits(pair: Pair) -> bool:
        lengths = len(source_rules.tokenise(pair[0])), len(target_rules.tokenise(pair[1]))
        return 0 < max(lengths) <= min(MAX_TOKENS, MAX_RATIO * min(lengths))

    return list(filter(fits, pairs))


def _check_sizes(splits: Mapping[str, list[Pair]], remote: Remote) -> None:
    """Stands in for the checksum that nobody has published."""
    sizes = {split: len(pairs) for split, pairs in splits.items()}
    if sizes["test"] != GERMAN_SIZES["test"]:
        raise UserError(
            f"{remote.name} has {sizes['test']:,} test pairs, and the published one has "
            f"{GERMAN_SIZES['test']:,}. {remote.advice}"
        )
    # The other two follow the tokeniser, and sacremoses differs a little from the Perl original.
    if sizes != GERMAN_SIZES:
        log.warning(f"{remote.name} gives {sizes}, and fairseq's script gives {GERMAN_SIZES}.")
