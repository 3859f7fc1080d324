"""A German-English corpus in two domains, generated from a small grammar. It needs no network."""

from collections.abc import Mapping
from pathlib import Path

from stillhouse.corpora.datasets.generated.lexicon import Phrase, load_lexicon
from stillhouse.corpora.datasets.generated.sentences import Writer
from stillhouse.corpora.datasets.remote import Remote, Splits, languages_among
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

DOMAINS = ("town", "country")
SIZES = {"train": 6000, "dev": 150, "test": 200}


def remotes(origin: Origin) -> list[Remote]:
    languages_among(origin, ("de", "en"))
    if origin.name not in (None, *DOMAINS):
        raise UserError(
            f"`name` is {origin.name}. The generated domains are {' and '.join(DOMAINS)}."
        )
    return []


def read(origin: Origin, files: Mapping[str, Path]) -> Splits:
    from_german = languages_among(origin, ("de", "en"))[0] == "de"
    return {
        split: [(s.german, s.english) if from_german else (s.english, s.german) for s in sentences]
        for split, sentences in _generate(origin.name or DOMAINS[0]).items()
    }


def _generate(domain: str) -> dict[str, list[Phrase]]:
    lexicon = load_lexicon()
    writers = {
        name: Writer(lexicon, from_the_end=name == "country", seed=seed)
        for seed, name in enumerate(DOMAINS)
    }
    # Both domains' dev and test sets come first, so that either training set can avoid them all.
    seen: set[str] = set()
    held_out = {
        name: {split: _unseen(writer, SIZES[split], seen) for split in ("dev", "test")}
        for name, writer in writers.items()
    }
    return {"train": _unseen(writers[domain], SIZES["train"], seen), **held_out[domain]}


def _unseen(writer: Writer, count: int, seen: set[str]) -> list[Phrase]:
    sentences: list[Phrase] = []
    while len(sentences) < count:
        sentence = writer.sentence()
        sides = {sentence.german, sentence.english}
        if seen.isdisjoint(sides):
            seen |= sides
            sentences.append(sentence)
    return sentences
