import json
import pickle

import pytest

from stillhouse.errors import UserError
from stillhouse.files import write_lines
from stillhouse.model.sequences import END, PAD, START, UNKNOWN
from stillhouse.text.vocabulary import FILES, Vocabulary, encode_file


def symbols(side, *tokens):
    return [side.symbols[id_] for id_ in side.encode(tokens)]


def test_the_three_kinds_of_vocabulary(learn):
    joint, codes, apart = (learn(vocabulary=kind) for kind in ("joint", "joint_codes", "separate"))
    assert joint.source.symbols == joint.target.symbols
    assert {"Hund", "dog"} <= set(joint.target.symbols)
    assert codes.source.codes.merges == codes.target.codes.merges == joint.source.codes.merges
    assert apart.source.codes.merges != apart.target.codes.merges
    for vocabulary in (codes, apart):
        assert "Hund" in vocabulary.source.symbols
        assert "Hund" not in vocabulary.target.symbols


def test_a_missing_subword_is_split_into_known_ones_and_then_into_bytes(learn):
    vocabulary = learn(["abcd"] * 3, ["abx", "aby", "abz", "cd"], vocabulary="joint_codes")
    assert symbols(vocabulary.source, "abcd") == ["abcd"]
    assert symbols(vocabulary.target, "abcd") == ["ab@@", "cd"]
    assert symbols(vocabulary.target, "é") == ["<0xC3>@@", "<0xA9>@@", "</w>"]


def test_a_classic_dictionary_holds_only_what_the_text_uses(learn):
    side = learn(["abc abc x"], ["abc"], style="classic", tags=0).source
    assert side.symbols == ["<pad>", "<s>", "</s>", "<unk>", "abc", "x"]
    assert side.encode(["x", "y"]) == [5, UNKNOWN]


def test_special_ids_and_tags_are_not_text(learn):
    vocabulary = learn()
    marks = [PAD, START, END, UNKNOWN, *vocabulary.tag_ids([0, 1])]
    assert marks == list(range(6))
    assert vocabulary.target.decode(marks + vocabulary.target.encode(["dog"])) == ["dog"]


def test_a_translation_may_end_inside_a_word(learn):
    side = learn(["ab"], ["ab"], style="classic", merges=0).target
    assert side.decode([side.symbols.index("a@@")]) == ["a"]


def test_encoding_a_file_keeps_empty_lines(learn, tmp_path):
    side = learn().target
    write_lines(tmp_path / "tokens", ["The dog", "", "dog"])
    sequences = encode_file(tmp_path / "tokens", side)
    assert [side.decode(sequences[n]) for n in range(len(sequences))] == [
        ["The", "dog"],
        [],
        ["dog"],
    ]


def test_vocabularies_of_equal_size_differ_by_content(learn):
    first, second = learn(["ab ab"], []), learn(["ba ba"], [])
    assert len(first.source) == len(second.source)
    assert first.digest != second.digest
    assert first.digest == learn(["ab ab"], [], merges=99).digest
    assert first.digest != learn(["ab ab"], [], lowercase=True).digest


@pytest.mark.parametrize(
    "settings", [{"vocabulary": "separate"}, {"style": "classic", "merges": 0}]
)
def test_saving_and_loading(learn, tmp_path, settings):
    vocabulary = learn(["#version: 0.2 \x00 \ufeff #version"] * 2, **settings)
    vocabulary.save(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == set(FILES)
    for copy in (Vocabulary.load(tmp_path), pickle.loads(pickle.dumps(vocabulary))):
        assert (copy.text, copy.tags) == (vocabulary.text, 2)
        assert copy.source.symbols == vocabulary.source.symbols
        assert copy.target.encode(["dogs", "é"]) == vocabulary.target.encode(["dogs", "é"])


def test_format_1_stays_readable(tmp_path):
    header = {
        "format": 1,
        "text": {"style": "classic", "lowercase": False, "merges": 1, "vocabulary": "joint"},
        "tags": 1,
        "digest": "095cc1755ec8b44854020d51b3e8455a140fe3f838da92ed8999d9639eb1dfcf",
    }
    (tmp_path / "vocabulary.json").write_text(json.dumps(header))
    for side in ("source", "target"):
        (tmp_path / f"{side}.codes").write_bytes(b"#version: 0.2\r\na b</w>\r\n")
        (tmp_path / f"{side}.subwords").write_bytes(b"ab\na@@\n")
    assert Vocabulary.load(tmp_path).source.encode(["aab"]) == [6, 5]


DAMAGE = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-9]),
    "binary": lambda path: path.write_bytes(bytes(range(256))),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_named(learn, tmp_path, name, damage):
    learn().save(tmp_path)
    DAMAGE[damage](tmp_path / name)
    with pytest.raises(UserError, match=name):
        Vocabulary.load(tmp_path)


def test_a_newer_format_asks_for_a_newer_release(tmp_path):
    (tmp_path / "vocabulary.json").write_text('{"format": 2}')
    with pytest.raises(UserError, match="newer Stillhouse"):
        Vocabulary.load(tmp_path)
