"""IWSLT 2015 English-Vietnamese: TED talks, as Luong and Manning prepared them."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from stillhouse.corpora.datasets.remote import (
    Address,
    Remote,
    Splits,
    languages_among,
    read_aligned,
)
from stillhouse.corpora.lines import Pair
from stillhouse.corpora.settings import Origin
from stillhouse.text.tokeniser import Tokeniser

ADDRESS = "https://nlp.stanford.edu/projects/nmt/data/iwslt15.en-vi/"
# Stanford's server has been reported down, so this copy of its files is tried first.
COPY = (
    "https://raw.githubusercontent.com/stefan-it/nmt-en-vi/"
    "93193ddf269449c98495e3455b2bb261b4851234/data/"
)
ARCHIVES = {"train": "train", "tst2012": "dev-2012", "tst2013": "test-2013"}
STEMS = {"train": "train", "dev": "tst2012", "test": "tst2013"}
CHECKSUMS = {
    "train.en": "c26dfeed74b6bf3752f5ca552f2412456f0de153f7c804df8717931fb3a5c78a",
    "train.vi": "707206edf2dc0280273952c7b70544ea8a1363aa69aaeb9d70514b888dc3067d",
    "tst2012.en": "b8fbcd0d4199d41276421d1f7228298df67dd9e2c5c134c2ee8cdf3ec27801e2",
    "tst2012.vi": "01004078b3f36b0c46e81b65fc6851230b3c823405c76d1d82ef3b786b512ff0",
    "tst2013.en": "3860ce60bc5b85d96cc2d3d580cf1bc9d62440e939c1b964676d3607c4e8f1df",
    "tst2013.vi": "29af16842808da2812b8fd4d47fc05d082ba870e60ab7755090ad04b380994cd",
}
# The XML's own entities were escaped again and tokenised, so that `&` reads `&amp; amp ;`.
_SPLIT_ENTITY = re.compile(r"&amp; (?:amp ; )*(amp|quot|apos|lt|gt) ;")


def remotes(origin: Origin) -> list[Remote]:
    languages_among(origin, ("en", "vi"))
    return [Remote("iwslt15", name, ADDRESS + name, sha256) for name, sha256 in CHECKSUMS.items()]


def addresses(name: str, url: str) -> list[Address]:
    return [Address(f"{COPY}{ARCHIVES[Path(name).stem]}-en-vi.tgz", in_tar=True), Address(url)]


def read(origin: Origin, files: Mapping[str, Path]) -> Splits:
    languages = languages_among(origin, ("en", "vi"))
    return {split: _raw_pairs(files, stem, languages) for split, stem in STEMS.items()}


def _raw_pairs(files: Mapping[str, Path], stem: str, languages: tuple[str, str]) -> Iterator[Pair]:
    """The files hold escaped Moses tokens, which must not meet the raw text of other corpora."""
    source, target = languages
    source_rules, target_rules = Tokeniser(source, "classic"), Tokeniser(target, "classic")
    for left, right in read_aligned(files[f"{stem}.{source}"], files[f"{stem}.{target}"]):
        yield _raw(left, source_rules), _raw(right, target_rules)


def _raw(line: str, tokeniser: Tokeniser) -> str:
    return tokeniser.detokenise(_SPLIT_ENTITY.sub(r"&\1;", line).split())
