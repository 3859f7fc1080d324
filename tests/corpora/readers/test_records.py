"""JSON, Parquet, TMX, XLIFF and gettext."""

import sys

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


@pytest.mark.parametrize("damage", ["a < b", "a & b", "&nbsp;", "\x0b", "<hi>a", "</seg>"])
def test_a_damaged_unit_is_reported_and_the_rest_is_read(tmp_path, caplog, damage):
    good = {"de": "a &amp; b", "en": "yes"}
    text = tmx(good, {"de": damage, "en": "no"}, good)
    assert read(tmp_path / "c.tmx", text) == [("a & b", "yes")] * 2
    assert "c.tmx, line 3: a unit cannot be read" in caplog.text


def test_a_long_tmx_on_one_line_with_a_unit_in_a_comment(tmp_path):
    text = tmx(*({"de": f"Satz {n}", "en": "yes"} for n in range(6000))).replace("\n", "")
    text = text.replace("<tu>", "<!-- <tu>", 1).replace("</tu>", "</tu> -->", 1)
    assert read(tmp_path / "c.tmx", text) == [(f"Satz {n}", "yes") for n in range(1, 6000)]


def test_tmx_does_not_pull_in_other_files(tmp_path):
    (tmp_path / "other").write_text("private")
    prologue = f'<!DOCTYPE tmx [<!ENTITY other SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    with pytest.raises(UserError, match="no sentence pairs"):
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


@pytest.mark.parametrize(
    "text",
    [
        '[{"en": "fine", "de": "schön"}]',
        '\ufeff[\r\n ["schön", "fine"]\r\n]',
        '{"data": [{"translation": {"de": "schön", "en": "fine"}}]}',
        '["schön", "fine"]',
    ],
)
def test_shapes_of_json_files(tmp_path, text):
    assert read(tmp_path / "c.json", text) == [("schön", "fine")]


def test_a_json_array_may_be_one_long_line_and_its_mistakes_are_placed(tmp_path):
    assert len(read(tmp_path / "c.json", str([["a", "b"]] * 20_000).replace("'", '"'))) == 20_000
    with pytest.raises(UserError, match="line 3 is not JSON"):
        read(tmp_path / "c.json", '[\n["a", "b"],\n["a" "b"]\n]')


@pytest.mark.parametrize(
    ("segment", "text"),
    [
        ("Noch <ph>%1$s</ph> Tage", "Noch %1$s Tage"),
        ('Noch <ph x="2"/> Tage', "Noch {2} Tage"),
        ('Ende.<ph x="1"/>Anfang<ph x="2"/>', "Ende. Anfang"),
        ('Noch <ph>&lt;mq:rxt displaytext="n" val="n"/&gt;</ph> Tage', "Noch n Tage"),
        ('<ut>{\\b </ut>fett<ut>}</ut> <ph type="image"/>', "fett"),
        ("Ein &lt;f0&gt;fett&lt;/f0&gt;es&lt;br/&gt;Wort", "Ein fettes Wort"),
        ('&lt;g id="1"&gt;Hallo&lt;/g&gt; &lt;x id="2"/&gt;!', "Hallo {2}!"),
        ('&lt;bpt i="1"&gt;&amp;lt;b&amp;gt;&lt;/bpt&gt;fett', "fett"),
        ("{1&gt;fett&lt;1} {0}", "fett {0}"),
        ("Öffne &lt;Datei&gt;, wenn a &lt; b &gt; c", "Öffne <Datei>, wenn a < b > c"),
    ],
)
def test_codes_that_format_go_and_those_for_a_value_or_a_gap_stay(tmp_path, segment, text):
    assert read(tmp_path / "c.tmx", tmx({"de": segment, "en": "yes"})) == [(text, "yes")]


def xliff_1(body, languages='source-language="de-DE" target-language="en-US"'):
    spaces = 'xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:sdl="urn:example"'
    return f"<xliff {spaces}><file {languages}><body><group>{body}</group></body></file></xliff>"


def test_xliff_1_gives_only_what_was_translated(tmp_path):
    body = """
    <trans-unit id="1"><source>Hallo <x id="n" equiv-text="{{name}}"/><g id="b">!</g></source>
      <target>Hi <x id="n" equiv-text="{{name}}"/>!</target>
      <alt-trans><target>Hey</target></alt-trans></trans-unit>
    <trans-unit id="2"><source>Neu</source>
      <target state="needs-translation">Neu</target></trans-unit>
    <trans-unit id="3" translate="no"><source>Logo</source><target>Logo</target></trans-unit>
    <trans-unit id="4"><source>Leer</source>
      <alt-trans><target>Void</target></alt-trans></trans-unit>
    """
    pair = "Hallo {{name}}!", "Hi {{name}}!"
    assert read(tmp_path / "c.xlf", xliff_1(body)) == [pair]
    assert read(tmp_path / "c.xlf", xliff_1(body, 'source-language="en"')) == [pair[::-1]]
    with pytest.raises(UserError, match="among 'de', 'fr'"):
        read(tmp_path / "c.xlf", xliff_1(body, 'source-language="de" target-language="fr"'))


def test_sdlxliff_gives_each_sentence_of_a_paragraph(tmp_path):
    def marks(*texts):
        return " ".join(f'<mrk mtype="seg" mid="{n}">{text}</mrk>' for n, text in enumerate(texts))

    changed = '<mrk mtype="x-sdl-deleted">Nope</mrk><mrk mtype="x-sdl-added">No</mrk>.'
    body = (
        f'<trans-unit id="1"><source>Ja. Nein. Gut.</source><seg-source><g id="1">'
        f"{marks('Ja.', 'Nein.', 'Gut.')}</g></seg-source><target>{marks('Yes.', changed, '')}"
        '</target><sdl:seg-defs><sdl:seg id="0"/></sdl:seg-defs></trans-unit>'
    )
    assert read(tmp_path / "c.sdlxliff", xliff_1(body)) == [("Ja.", "Yes."), ("Nein.", "No.")]


def test_xliff_2(tmp_path):
    text = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de">
    <file id="f"><unit id="1"><originalData><data id="d">%d</data></originalData>
      <segment><source><pc id="1">Only</pc> <ph id="2" dataRef="d"/> left.</source>
        <target><sc id="1"/>Nur<ec startRef="1"/> noch <ph id="2" dataRef="d"/>.</target></segment>
      <ignorable><source> </source></ignorable>
      <segment><source>Not yet.</source></segment>
      <segment><source>A<ph id="3" type="fmt" subType="xlf:lb"/>b</source>
        <target>C</target></segment>
    </unit></file></xliff>"""
    assert read(tmp_path / "c.xliff", text) == [("Nur noch %d.", "Only %d left."), ("C", "A b")]


PO = r"""msgid ""
msgstr ""
"PO-Revision-Date: soon\n"
"Language: de_DE\n"
"Content-Type: text/plain; charset=ISO-8859-1\n"

msgctxt "menu"
msgid "Say \"open\"\n"
msgstr "Sag \"öffnen\"\n"

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d Datei"
msgstr[1] "%d Dateien"

#~ msgid "Old"
#~ msgstr "Alt"
"""


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-16"])
def test_a_po_file_is_read_by_its_own_language_and_charset(tmp_path, encoding):
    assert read(tmp_path / "c.po", PO.replace("\n", "\r\n"), encoding) == [
        ('Sag "öffnen"', 'Say "open"'),
        ("%d Datei", "%d file"),
        ("%d Dateien", "%d files"),
    ]


def test_po_mistakes_are_named(tmp_path):
    with pytest.raises(UserError, match="among '', 'fr'"):
        read(tmp_path / "c.po", PO.replace("de_DE", "fr"))
    with pytest.raises(UserError, match="line 18: this is not a PO"):
        read(tmp_path / "c.po", PO + "oops\n")


@pytest.mark.extras
def test_parquet(tmp_path):
    import pyarrow.parquet

    def read_table(**columns):
        pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "c.parquet")
        return list(read_pairs(tmp_path / "c.parquet", Origin(languages=("de", "en"))))

    assert read_table(id=[1, 2], en=["fine", None], de=["gut", "ja"]) == [
        ("gut", "fine"),
        ("ja", ""),
    ]
    assert read_table(translation=[{"en": "fine", "de": "gut"}]) == [("gut", "fine")]
    with pytest.raises(UserError, match="200 times its size"):
        read_table(de=["a"] * 10**6, en=["b"] * 10**6)
    with pytest.raises(UserError, match="cannot be read as Parquet"):
        read(tmp_path / "c.parquet", "de,en\n")


def test_parquet_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(UserError, match=r"pip install .*parquet"):
        read(tmp_path / "c.parquet", "")
