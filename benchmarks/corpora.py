"""The benchmarks' corpora. They are lowercased Moses tokens, which every peer can read."""

import os
import shutil
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.jobs import MERGES, Corpus
from stillhouse.corpora.datasets import read_origin, remotes
from stillhouse.corpora.datasets.download import fetch
from stillhouse.corpora.lines import Pair
from stillhouse.corpora.pair_files import write_pairs
from stillhouse.corpora.readers import read_pairs
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError
from stillhouse.evaluation.scoring import corpus_bleu
from stillhouse.files import read_lines, write_lines
from stillhouse.text.dictionary import Dictionary
from stillhouse.text.settings import Text
from stillhouse.text.tokeniser import Tokeniser, tokenise_file
from stillhouse.text.vocabulary import Vocabulary, encode_file

SPLITS = "train", "dev", "test"
DE_EN, VI_EN = ("de", "en"), ("vi", "en")
WIDE_VOCABULARY = 32_000


def multi30k(bench: Bench) -> Corpus:
    def make(folder: Path) -> None:
        origin = Origin(dataset="multi30k", languages=DE_EN)
        for remote in remotes(origin):
            fetch(remote, folder)
        splits = read_origin(origin, {each.name: folder / each.name for each in remotes(origin)})
        _prepare(bench, Corpus(folder, DE_EN), splits, merges=MERGES)

    return Corpus(bench.made("multi30k", make), DE_EN)


def alt(bench: Bench) -> Corpus:
    def make(folder: Path) -> None:
        splits = {split: mirrored(f"alt/{split}", VI_EN) for split in SPLITS}
        _prepare(bench, Corpus(folder, VI_EN), splits, merges=4_000)

    return Corpus(bench.made("alt", make), VI_EN)


def wide_multi30k(bench: Bench) -> Corpus:
    """Multi30k has too few words for such a dictionary. Unused ones cost a model as much."""

    def make(folder: Path) -> None:
        shutil.copytree(multi30k(bench).folder, folder, dirs_exist_ok=True)
        narrow = Vocabulary.load(folder)
        unused = [f"UNUSED{n}" for n in range(WIDE_VOCABULARY - len(narrow.source))]
        wide = Dictionary(narrow.source.codes, [*narrow.source.subwords, *unused], narrow.tags)
        Vocabulary(wide, wide, narrow.text, narrow.tags).save(folder)

    return Corpus(bench.made("multi30k-wide", make), DE_EN)


def mirrored(prefix: str, languages: tuple[str, str]) -> Iterable[Pair]:
    """Two aligned files of the mirror, for corpora that are not published in that form."""
    if not (mirror := os.environ.get("STILLHOUSE_MIRROR")):
        names = " and ".join(f"{prefix}.{language}.gz" for language in languages)
        raise UserError(f"This row needs {names} in a folder that STILLHOUSE_MIRROR names.")
    return read_pairs(Path(mirror, prefix), Origin(languages=languages))


def bleu(corpus: Corpus, split: str, lines: list[str], subwords: bool) -> float:
    """Lowercased sacreBLEU of a translation of the split's first lines."""
    language = corpus.languages[1]
    if subwords:
        tokeniser = Tokeniser(language, "classic")
        lines = [tokeniser.detokenise(f"{line} ".replace("@@ ", "").split()) for line in lines]
    references = islice(read_lines(corpus.text(split, 1)), len(lines))
    return corpus_bleu(lines, references, language, lowercase=True)


def _prepare(bench: Bench, corpus: Corpus, splits: dict[str, Iterable[Pair]], merges: int) -> None:
    for split in SPLITS:
        most = (1000 if split == "train" else 12) if bench.quick else None
        write_pairs(
            islice(filter(all, splits[split]), most), corpus.folder, split, corpus.languages
        )
    files = [(split, side) for split in SPLITS for side in (0, 1)]
    tokenisers = [Tokeniser(language, "classic", True) for language in corpus.languages]
    for split, side in files:
        tokenise_file(corpus.text(split, side), corpus.tokens(split, side), tokenisers[side])
    text = Text(style="classic", lowercase=True, merges=bench.size(merges, 500))
    vocabulary = Vocabulary.learn([corpus.tokens("train", 0)], [corpus.tokens("train", 1)], text)
    vocabulary.save(corpus.folder)
    symbols = vocabulary.source.symbols
    for split, side in files:
        ids = encode_file(corpus.tokens(split, side), vocabulary.source)
        ids.save(corpus.ids(split, side))
        lines = (" ".join([symbols[id_] for id_ in ids[line]]) for line in range(len(ids)))
        write_lines(corpus.subwords(split, side), lines)
