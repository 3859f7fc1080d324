from pathlib import Path

import pytest

from stillhouse.corpora.distilled import from_outside, from_shards, write_corpus
from stillhouse.errors import UserError
from stillhouse.files import read_json, read_lines, write_lines


@pytest.mark.parametrize("total", [5, 12, 101])
def test_twelve_shards_come_back_in_order_and_a_short_one_is_an_error(total):
    lines, shards = [f"line {n}" for n in range(total)], [Path(f"{n}.txt") for n in range(12)]
    for number, shard in enumerate(shards):
        write_lines(shard, (line for n, line in enumerate(lines) if n % 12 == number))
    assert from_shards(shards, total) == lines
    write_lines(shards[2], list(read_lines(shards[2]))[:-1])
    with pytest.raises(UserError, match=r"2\.txt has \d+ lines and should have"):
        from_shards(shards, total)


def test_outside_translations_follow_their_pairs_through_cleaning():
    read = [("a", "1"), ("b", ""), ("a", "2"), ("c", "3")]
    Path("theirs.txt").write_bytes(b"\xef\xbb\xbfA\r\nB\r\nAgain\r\nC\r\n\r\n")
    assert from_outside("theirs.txt", None, read, read[2:]) == ["Again", "C"]
    with pytest.raises(UserError, match="has 4 lines, and its corpus has 3 pairs"):
        from_outside("theirs.txt", None, read[:3], read[:3])


def test_a_teacher_cannot_pass_on_a_test_sentence():
    pairs = [("eins", "one"), ("zwei", "two"), ("drei", "three")]
    write_corpus(pairs, ["one", "A  Secret", ""], ("de", "en"), ["a secret"], Path())
    assert list(read_lines(Path("train.de"))) == ["eins"]
    assert sum(read_json(Path("cleaning.json"))["dropped"].values()) == 2


def test_a_back_translation_replaces_the_source_and_cannot_be_a_test_sentence():
    pairs = [("one", "one"), ("two", "two")]
    write_corpus(pairs, ["eins", "Geheim"], ("de", "en"), ["geheim"], Path(), backward=True)
    assert [list(read_lines(Path(f"train.{code}"))) for code in ("de", "en")] == [["eins"], ["one"]]
