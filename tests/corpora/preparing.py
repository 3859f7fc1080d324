"""What the read and clean jobs do, on pairs in memory."""

from stillhouse.corpora.cleaning import clean
from stillhouse.corpora.pair_files import stored_pairs
from stillhouse.corpora.readers import numbered
from stillhouse.corpora.screening import stored_places, write_corpus
from stillhouse.corpora.settings import SPLITS, Cleaning, Origin

LANGUAGES = ("de", "en")


def read(folder, splits, draws=(), languages=LANGUAGES, **settings):
    """`splits` has a list of pairs for each file."""
    rows = {name: [numbered("c.tsv", part) for part in parts] for name, parts in splits.items()}
    origin = Origin(languages=languages, **dict.fromkeys(splits, "c.tsv"))
    write_corpus(rows, origin, Cleaning(**settings), folder, draws)
    return [list(stored_pairs(folder, name, languages)) for name in SPLITS]


def cleaned(folder, pairs, held_out=(), **settings):
    train, _, _ = read(folder, {"train": [pairs]}, **settings)
    placed = zip(train, stored_places(folder), strict=True)
    clean(placed, LANGUAGES, Cleaning(**settings), iter(held_out), folder)
    return list(stored_pairs(folder, "train", LANGUAGES))
