"""JSON Lines and TMX."""

import pytest

from stillhouse.corpora.readers import read_pairs
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError


def read(path, text, file_encoding="utf-8", **settings):
    path.write_bytes(text.encode(file_encoding))
    return list(read_pairs(path, Origin(languages=("de", "en"), **settings)))


def tmx(*units, prologue=""):
    body = "\n".join(
        "<tu>"
        + "".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in unit.items())
        + "</tu>"
        for unit in units
    )
    return f'{prologue}<tmx version="1.4"><header/><body>\n{body}\n</body></tmx>'


@pytest.mark.parametrize(
    "line",
    [
        '{"id": 1, "English": "fine", "DE": "sch\\u00f6n\\n"}',
        '{"id": 1, "translation": {"en": "fine", "de": "schön"}}',
        '{"source": "schön", "translation": "fine"}',
        '["schön", "fine"]',
    ],
)
def test_shapes_of_json_records(tmp_path, line):
    assert read(tmp_path / "c.jsonl", f"{line}\n\n{line}") == [("schön", "fine")] * 2


def test_json_numbers_stay_as_written_and_a_missing_side_is_empty(tmp_path):
    text = '{"b": "only"}\n{"a": 1.50, "b": null}\n'
    assert read(tmp_path / "c.jsonl", text, columns=("a", "b")) == [("", "only"), ("1.50", "")]


@pytest.mark.parametrize(
    "line",
    [
        '{"de": "a",',
        '"a"',
        '{"fr": "a"}',
        '{"de": ["a"], "en": "b"}',
        '["\\ud83d", "b"]',
        "[" * 9999,
    ],
    ids=lambda line: line[:12],
)
def test_a_bad_json_line_is_named(tmp_path, line):
    with pytest.raises(UserError, match=r"c\.jsonl, line 2"):
        read(tmp_path / "c.jsonl", '{"de": "a", "en": "b"}\n' + line)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
def test_tmx_gives_the_text_of_units_with_both_languages(tmp_path, encoding):
    bold = '<bpt i="1">&lt;b&gt;</bpt>schön<ept i="1">&lt;/b&gt;</ept> &amp; <hi>gut</hi>'
    text = tmx(
        {"EN-US": "fine\n and<!-- a remark --> good", "fr": "bon", "de-DE": bold},
        {"fr": "oui", "en": "yes"},
        prologue=f'<?xml version="1.0" encoding="{encoding}"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">',
    )
    assert read(tmp_path / "c.tmx", text, encoding) == [("schön & gut", "fine and good")]


def test_tmx_with_two_varieties_needs_a_choice(tmp_path):
    text = tmx({"de": "Farbe", "en-GB": "colour", "en-US": "color"})
    assert read(tmp_path / "c.tmx", text, columns=("de", "en-us")) == [("Farbe", "color")]
    with pytest.raises(UserError, match="`columns`"):
        read(tmp_path / "c.tmx", text)


def test_tmx_mistakes_are_named(tmp_path):
    with pytest.raises(UserError, match="Its languages are en, fr"):
        read(tmp_path / "c.tmx", tmx({"fr": "oui", "en": "yes"}))
    with pytest.raises(UserError, match="line 2: not well-formed"):
        read(tmp_path / "c.tmx", tmx({"de": "a < b", "en": "yes"}))


def test_tmx_does_not_pull_in_other_files(tmp_path):
    (tmp_path / "other").write_text("private")
    prologue = f'<!DOCTYPE tmx [<!ENTITY other SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    with pytest.raises(UserError, match="&other; is not expanded"):
        read(tmp_path / "c.tmx", tmx({"de": "&other;", "en": "yes"}, prologue=prologue))


def test_a_tmx_line_break_parts_words_and_other_codes_do_not(tmp_path):
    german = 'Guten<ph>&lt;br/&gt;</ph>Tag<ph type="lb"/>al<ph>&lt;b&gt;</ph>le'
    unit = f'<tuv xml:lang="de"><seg>{german}</seg></tuv><tuv xml:lang="en"><seg>Hi</seg></tuv>'
    text = f"<tmx><body><tu>{unit}</tu></body></tmx>"
    assert read(tmp_path / "a.tmx", text) == [("Guten Tag alle", "Hi")]


def test_rows_that_name_their_own_languages_are_not_taken_on_trust(tmp_path):
    rows = "source,target,source_lang,target_lang\nJa.,Yes.,de,en\nNo.,Nein.,en,de\n"
    with pytest.raises(UserError, match="'source_lang', rows may differ"):
        read(tmp_path / "a.csv", rows)
