"""One step of our preparation, in a process of its own as in the workflow: `STEP FOLDER [S T]`.

The first step reads `raw.de` and `raw.en`. Each prints its peak memory.
"""

import os
import sys
from pathlib import Path

from benchmarks.jobs import MERGES, Corpus
from benchmarks.turns import peak_megabytes

SIDES = 0, 1


def read(corpus: Corpus) -> None:
    from stillhouse.corpora.readers import read_rows
    from stillhouse.corpora.screening import write_corpus
    from stillhouse.corpora.settings import Cleaning, Origin

    origin = Origin(languages=corpus.languages)
    (out := corpus.folder / "read").mkdir()
    splits = {"train": [read_rows(corpus.folder / "raw", origin)]}
    write_corpus(splits, origin, Cleaning(), out, ("dev", "test"))


def clean(corpus: Corpus) -> None:
    from stillhouse.corpora import cleaning
    from stillhouse.corpora.pair_files import stored_pairs
    from stillhouse.corpora.screening import stored_places
    from stillhouse.corpora.settings import Cleaning

    train, dev, test = (
        stored_pairs(corpus.folder / "read", split, corpus.languages)
        for split in ("train", "dev", "test")
    )
    held_out = [sentence for pair in (*dev, *test) for sentence in pair]
    placed = zip(train, stored_places(corpus.folder / "read"), strict=True)
    cleaning.clean(placed, corpus.languages, Cleaning(), held_out, corpus.folder)


def tokenise(corpus: Corpus) -> None:
    from stillhouse.text.tokeniser import Tokeniser, tokenise_file

    for side, language in enumerate(corpus.languages):
        files = corpus.text("train", side), corpus.tokens("train", side)
        tokenise_file(*files, Tokeniser(language), int(os.environ["OMP_NUM_THREADS"]))


def bpe(corpus: Corpus) -> None:
    from stillhouse.text.settings import Text
    from stillhouse.text.vocabulary import Vocabulary

    sources, targets = ([corpus.tokens("train", side)] for side in SIDES)
    Vocabulary.learn(sources, targets, Text(merges=MERGES)).save(corpus.folder)


def encode(corpus: Corpus) -> None:
    from stillhouse.text.vocabulary import Vocabulary, encode_file

    dictionary = Vocabulary.load(corpus.folder).source
    for side in SIDES:
        encode_file(corpus.tokens("train", side), dictionary).save(corpus.ids("train", side))


if __name__ == "__main__":
    steps = {step.__name__: step for step in (read, clean, tokenise, bpe, encode)}
    source, target = sys.argv[3:] or ("de", "en")
    steps[sys.argv[1]](Corpus(Path(sys.argv[2]), (source, target)))
    print(peak_megabytes())
