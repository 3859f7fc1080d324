"""The Asian Language Treebank: Wikinews articles in 13 languages (Riza et al., 2016)."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from stillhouse.corpora.datasets.archives import zip_lines
from stillhouse.corpora.datasets.remote import Remote, Splits, languages_among
from stillhouse.corpora.lines import Pair
from stillhouse.corpora.readers import read_text
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

log = logging.getLogger(__name__)

ADDRESS = "https://www2.nict.go.jp/astrec-att/member/mutiyama/ALT/"
ARCHIVE = "ALT-Parallel-Corpus-20191206.zip"
CHECKSUMS = {
    ARCHIVE: "05f7b31b517d4c4e074bb7fb57277758c0e3e15d1ad9cfc5727e9bce79b07bbd",
    "URL-train.txt": "d57d680eebc9823b65c74c5de95320f17c3a5ead94bfa66a6849f3ed0cdd411a",
    "URL-dev.txt": "e3d35c2f54e204216011a2509925b359c5712c768c2b17bc74e19b8d4ec7e50d",
    "URL-test.txt": "6d67d6bf5c4e7574116355d71ef927c66aca2f7ab7267b14591ea250f24ec722",
}
LANGUAGES = ("bn", "en", "fil", "hi", "id", "ja", "km", "lo", "ms", "my", "th", "tl", "vi", "zh")
ARCHIVE_CODES = {"bn": "bg", "km": "khm", "tl": "fil"}
PUBLISHED_SIZES = {"train": 18_088, "dev": 1_000, "test": 1_018}


class Sentence(NamedTuple):
    number: str
    text: str


def remotes(origin: Origin) -> list[Remote]:
    languages_among(origin, LANGUAGES)
    return [Remote("alt", name, ADDRESS + name, sha256) for name, sha256 in CHECKSUMS.items()]


def read(origin: Origin, files: Mapping[str, Path]) -> Splits:
    sources, targets = (
        _articles(files[ARCHIVE], code) for code in languages_among(origin, LANGUAGES)
    )
    splits: Splits = {}
    for split, published in PUBLISHED_SIZES.items():
        listed = _listed_articles(files[f"URL-{split}.txt"])
        splits[split] = pairs = [
            pair
            for article, sentences in sources.items()
            if article in listed
            for pair in _pair_up(sentences, targets.get(article, []))
        ]
        if len(pairs) != published:
            log.warning(f"ALT's {split} set has {len(pairs):,} pairs, not the usual {published:,}.")
    return splits


def _articles(archive: Path, language: str) -> dict[str, list[Sentence]]:
    articles = defaultdict(list)
    for line in zip_lines(archive, f"data_{ARCHIVE_CODES.get(language, language)}.txt"):
        if match := re.fullmatch(r"SNT\.(\d+)\.(\S*)\s*(.*)", line):
            articles[match[1]].append(Sentence(match[2], match[3]))
    return articles


def _listed_articles(path: Path) -> set[str]:
    listed = {match[1] for line in read_text(path) if (match := re.match(r"URL\.(\d+)", line))}
    if not listed:
        raise UserError(f"{path} is not one of ALT's split lists, whose lines start with `URL.`.")
    return listed


def _pair_up(sources: list[Sentence], targets: list[Sentence]) -> list[Pair]:
    """Pairs an article's sentences by position, since their numbers repeat and hold typos.

    Where one language lacks a sentence, positions shift, and only unique numbers can be trusted.
    """
    if len(sources) == len(targets):
        return [(source.text, target.text) for source, target in zip(sources, targets, strict=True)]
    left, right = _uniquely_numbered(sources), _uniquely_numbered(targets)
    return [(text, right[number]) for number, text in left.items() if number in right]


def _uniquely_numbered(sentences: list[Sentence]) -> dict[str, str]:
    counts = Counter(sentence.number for sentence in sentences)
    return {number: text for number, text in sentences if counts[number] == 1}
