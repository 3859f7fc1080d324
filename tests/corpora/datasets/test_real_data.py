"""The readers against real files and against what other tools made of them."""

import gzip
import re
import tarfile
from functools import cache
from unicodedata import normalize

import pytest

from stillhouse.corpora.datasets import published_output, remotes
from stillhouse.corpora.datasets.download import fetch
from stillhouse.corpora.settings import Origin
from stillhouse.evaluation.scoring import corpus_score
from stillhouse.files import sha256
from stillhouse.text.bpe import Codes
from stillhouse.text.tokeniser import Tokeniser
from tests.corpora.datasets import miniatures
from tests.corpora.datasets.loading import load, load_copies


@pytest.fixture(autouse=True)
def mirror(only_loopback, real_data, monkeypatch):
    monkeypatch.setenv("STILLHOUSE_MIRROR", str(real_data))


def plain_lines(path):
    lines = gzip.decompress(path.read_bytes()).decode().removesuffix("\n").split("\n")
    return [" ".join(normalize("NFC", line).split()) for line in lines]


@pytest.mark.parametrize(
    ("code", "sizes", "helsinki"),
    [("hch", [8_966, 994, 1_003], 27.98), ("nah", [16_145, 672, 995], 26.45)],
)
def test_americasnlp_and_a_published_system(tmp_path, real_data, code, sizes, helsinki):
    settings = {"dataset": "americasnlp", "languages": ["es", code]}
    splits = load(tmp_path, **settings)
    assert [len(pairs) for pairs in splits.values()] == sizes
    fetch(remote := published_output(Origin(**settings), "dev", "helsinki"), tmp_path)
    references = [reference for _, reference in splits["dev"]]
    found = corpus_score("chrf++", plain_lines(tmp_path / remote.name), references, code, False)
    assert found == pytest.approx(helsinki, abs=0.01)


def test_multi30k(tmp_path, real_data):
    splits = load(tmp_path, dataset="multi30k", languages=["de", "fr"])
    assert [len(pairs) for pairs in splits.values()] == [29_000, 1_014, 1_000]
    assert [german for german, _ in splits["dev"]] == plain_lines(real_data / "multi30k/val.de.gz")
    for remote in remotes(Origin(dataset="multi30k", languages=["de", "en"])):
        assert sha256(real_data / "multi30k" / remote.name) == remote.sha256


@pytest.mark.parametrize(
    ("language", "sizes"),
    [("vi", {"train": 18_088, "dev": 1_000, "test": 1_018}), ("hi", {"dev": 1_000, "test": 1_018})],
)
def test_alt_equals_the_plain_copies(tmp_path, real_data, language, sizes):
    copies = {miniatures.ALT_ARCHIVE: str(real_data / "alt/ALT-rebuilt.zip")}
    splits = load(tmp_path, dataset="alt", languages=[language, "en"], copies=copies)
    for split, size in sizes.items():
        sides = (plain_lines(real_data / f"alt/{split}.{code}.gz") for code in (language, "en"))
        assert len(splits[split]) == size
        assert splits[split] == list(zip(*sides, strict=True))


def test_iwslt14_gives_fairseqs_test_set(tmp_path, real_data):
    folder = real_data / "iwslt14-de-en"
    with tarfile.open(folder / "test-xml.tgz") as tar:
        real = {member.name: tar.extractfile(member).read() for member in tar if member.isfile()}
    files = {"de-en.tgz": miniatures.tarred(miniatures.iwslt14_members("de-en") | real)}
    test = load_copies(tmp_path, files, dataset="iwslt14", languages=["de", "en"])["test"]
    assert len(test) == 6_750
    for language, lines in zip(("de", "en"), zip(*test, strict=True), strict=True):
        tokeniser = Tokeniser(language, "classic", lowercase=True)
        ours = (" ".join(tokeniser.tokenise(line)) for line in lines)
        theirs = plain_lines(folder / f"fairseq-test.tok.{language}.gz")
        assert sum(a != b for a, b in zip(ours, theirs, strict=True)) <= 16


@pytest.mark.parametrize("language", ["de", "en"])
def test_iwslt14_with_fairseqs_codes_and_tokens_gives_its_subwords(real_data, language):
    folder = real_data / "iwslt14-de-en"
    _, *merges = plain_lines(folder / "fairseq-codes.gz")
    split = cache(Codes(tuple(merge.split()) for merge in merges).split)
    ours = [
        " ".join(subword for token in line.split() for subword in split(token))
        for line in plain_lines(folder / f"fairseq-test.tok.{language}.gz")
    ]
    assert ours == plain_lines(folder / f"fairseq-test.bpe.{language}.gz")


def test_iwslt15_keeps_no_trace_of_its_tokens(tmp_path, real_data):
    files = {name: data for name, data in miniatures.iwslt15().items() if "train" in name}
    splits = load_copies(tmp_path, files, dataset="iwslt15", languages=["en", "vi"])
    assert (len(splits["dev"]), len(splits["test"])) == (1_553, 1_268)
    texts = [text for pair in splits["dev"] + splits["test"] for text in pair]
    assert [text for text in texts if re.search(r"&#?\w+;|\bamp\b|\w [,.?]( |$)", text)] == []
