import gzip

import pytest

from stillhouse.corpora.datasets import read_origin, remotes, splits_of
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

TEXT = '\ufeff"Hello," she said.\r\nA\ttab\r\n'.encode()


def english(**settings):
    return Origin(languages=("de", "en"), monolingual="en", **settings)


@pytest.mark.parametrize(
    ("file", "path"),
    [("n.en", "n"), ("n.en", "n.en"), ("n.txt", "n.txt"), ("n.en.txt.gz", "n"), ("n", "n")],
)
def test_a_file_is_read_line_by_line_by_its_name_or_its_prefix(tmp_path, file, path):
    (tmp_path / file).write_bytes(gzip.compress(TEXT) if file.endswith(".gz") else TEXT)
    pairs = read_origin(english(train=str(tmp_path / path)), {})["train"]
    assert [target for _, target in pairs] == ['"Hello," she said.', "A tab"]


@pytest.mark.parametrize("file", ["pairs.tsv", "pairs.csv.gz", "pairs.xlsx", "text.docx", "a.zip"])
def test_a_table_or_a_document_is_not_taken_for_sentences(tmp_path, file):
    (tmp_path / file).write_bytes(TEXT)
    with pytest.raises(UserError, match="must be plain text"):
        list(read_origin(english(train=str(tmp_path / file)), {})["train"])


def test_a_data_set_gives_one_side_of_its_training_pairs_and_nothing_else():
    whole = read_origin(Origin(languages=("de", "en"), dataset="generated", name="town"), {})
    origin = english(dataset="generated", name="town")
    splits = read_origin(origin, {})
    assert tuple(splits) == splits_of(origin) == ("train",)
    assert list(splits["train"]) == [(target, target) for _, target in whole["train"]]


def test_an_address_names_one_file():
    (remote,) = remotes(english(train="http://127.0.0.1:1/news.{language}.gz"))
    assert remote.name == "news.en.gz"


def test_the_other_languages_file_is_refused(tmp_path):
    (tmp_path / "n.de.txt").write_bytes(TEXT)
    with pytest.raises(UserError, match="named as de text"):
        list(read_origin(english(train=str(tmp_path / "n.de.txt")), {})["train"])
