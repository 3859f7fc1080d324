"""CSV, TSV and workbooks."""

import csv
import datetime
import io
import re
import time
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stillhouse.corpora.readers import read_pairs
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

PAIR = ("Guten Tag.", "Hello.")


def read(path, languages=("de", "en"), **settings):
    return list(read_pairs(path, Origin(languages=languages, **settings)))


def read_table(folder, text, name="c.tsv", **settings):
    (folder / name).write_bytes(text.encode())
    return read(folder / name, **settings)


def save_workbook(folder, **sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(folder / "c.xlsx")
    return folder / "c.xlsx"


@pytest.mark.parametrize(
    ("english", "german"),
    [
        ("English", "German"),
        ("Englisch", "DEUTSCH"),
        ("en-US", "de_DE"),
        ("eng", "deu"),
        ("English (UK)", "German text"),
        ("target_en", "Text (de-AT)"),
        ("Translation", "Source text"),
        ("tgt", "src"),
        ("English words/sentences", "German words/sentences"),
    ],
)
def test_columns_are_found_by_code_or_name(tmp_path, english, german):
    text = f"German notes\t{english}\t{german}\nformal\tHello.\tGuten Tag.\n"
    assert read_table(tmp_path, text) == [PAIR]


@pytest.mark.parametrize(
    ("language", "headings"),
    [
        ("hi", "source\tहिन्दी"),
        ("vi", "x\tTiếng Việt"),
        ("zh-TW", "zh-CN\tzh_TW"),
        ("id", "key\tid"),
        ("pt", "pt-BR\tPortuguese"),
    ],
)
def test_the_best_fitting_column_is_taken(tmp_path, language, headings):
    text = f"{headings}\tEnglish\nwrong\tright\tHello.\n"
    assert read_table(tmp_path, text, languages=(language, "en")) == [("right", "Hello.")]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("id", "ID\tIndonesian\tEnglish\n1\ta\tb\n"),
        ("id", "ID\tEnglish\tBahasa Indonesia\n1\ta\tb\n"),
        ("no", "No\tEnglish\tNorwegian text\n1\ta\tb\n"),
        ("de", "de\ten-GB\ten-US\na\tb\tc\n"),
        ("zh-TW", "zh-CN\ten\na\tb\n"),
        ("de", "French\tEnglish\na\tb\n"),
        ("de", "fr\tes\na\tb\n"),
        ("de", "Englischer Text\tDeutscher Text\na\tb\n"),
        ("de", "Source\tEnglish\tTranslation\nweb\ta\tb\n"),
        ("de", "Go.\tGeh.\tformal\n"),
        ("de", "101\tGeh.\n102\tKomm.\n"),
        ("de", "deu\tGeh.\ndeu\tKomm.\n"),
        ("de", "fra\teng\tVa.\tGo.\nfra\teng\tViens.\tCome.\n"),
    ],
)
def test_doubtful_columns_are_not_guessed(tmp_path, language, text):
    with pytest.raises(UserError, match=r"c\.tsv.*`columns`"):
        read_table(tmp_path, text, languages=(language, "en"))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Title\nId\tAfter\tBefore\n1\tHello.\tGuten Tag.\n", ("before", "After")),
        ("Id\tAfter\tBefore\n1\tHello.\tGuten Tag.\n", (3, "After")),
        ("Hello.\tGuten Tag.\tCC-BY\n", (2, 1)),
        ("en\ten\tde\nHi.\tHello.\tGuten Tag.\n", (3, 2)),
    ],
)
def test_columns_can_be_set(tmp_path, text, columns):
    assert read_table(tmp_path, text, columns=columns) == [PAIR]


@pytest.mark.parametrize("columns", [("a", "b"), (1, 5)])
def test_set_columns_must_exist(tmp_path, columns):
    with pytest.raises(UserError, match=r"cannot tell which columns are .* among 'de', 'en'"):
        read_table(tmp_path, "de\ten\nGuten Tag.\tHello.\n", columns=columns)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.csv", "Guten Tag.,Hello.\n"),
        ("c.csv", "sep=;\r\nGuten Tag.;Hello.\r\n"),
        ("c.csv", 'de, en\r"Guten Tag.", "Hello."\r'),
        ("c.csv", "de,en\nGuten\rTag.,Hello.\n\ufeffde,en\n"),
        ("c.csv", "Source,Target\nEnglish,German\nHello.,Guten Tag.\n"),
        ("c.csv", "From,To,Source,Target\nGerman,English,Guten Tag.,Hello.\n"),
        ("c.csv", "Client:,A shop\nSource text,Target text\nde,en\nGuten Tag.,Hello.\n"),
        ("c.csv", "Phrases, German, English\nde;en\nGuten Tag.;Hello.\n"),
        ("c.csv", "Phrases, v2\nde;en;notes, if any\nGuten Tag.;Hello.;short, formal\n"),
        ("c.CSV", "de\ten\nGuten Tag.\tHello.\n"),
        ("c.txt", "de|en\nGuten Tag.|Hello.\n"),
        ("c.tsv", "My phrases, all of them\n\nGuten Tag.\tHello.\t\t\n"),
    ],
)
def test_delimiters_titles_and_repeated_headings(tmp_path, name, text):
    assert read_table(tmp_path, text, name) == [PAIR]


@pytest.mark.parametrize("gap", [[], [()]])
def test_pairs_above_the_headings_are_not_lost(tmp_path, gap):
    rows = [("Phrases",), PAIR, *gap, ("de", "en"), ("Ja.", "Yes.")]
    message = f"row 2 could be a title or a pair.* headings in row {3 + len(gap)}"
    with pytest.raises(UserError, match=message):
        read_table(tmp_path, "".join("\t".join(row) + "\n" for row in rows))
    with pytest.raises(UserError, match=message):
        read(save_workbook(tmp_path, one=rows))


@pytest.mark.parametrize(
    "appended",
    ["en,de\nYes.,Ja.\n", "German,ENGLISH\nJa.,Yes.\n", "English,Deutsch\nYes.,Ja.\n"],
)
def test_an_appended_table_is_read_by_its_own_headings(tmp_path, appended):
    text = "de,en\nGuten Tag.,Hello.\n" + appended
    assert read_table(tmp_path, text, "c.csv") == [PAIR, ("Ja.", "Yes.")]


def test_headings_far_below_rows_without_any(tmp_path):
    above = "Guten Tag.\tHello.\n" * 60
    assert read_table(tmp_path, above + "de\ten\nGuten Tag.\tHello.\n") == [PAIR] * 61
    with pytest.raises(UserError, match="row 61: these headings do not fit"):
        read_table(tmp_path, above + "en\tde\nHello.\tGuten Tag.\n")


@pytest.mark.parametrize(
    ("name", "top", "between"), [("c.tsv", "", "\t"), ("c.csv", "de;en\n", ";")]
)
def test_a_sentence_that_lists_languages_is_no_row_of_headings(tmp_path, name, top, between):
    rows = [PAIR, ("Alle vier.", "French, German, English, Thai."), ("Ja.", "Yes.")]
    text = top + "".join(between.join(row) + "\n" for row in rows)
    assert read_table(tmp_path, text, name) == rows


def test_a_script_that_excel_saved_as_question_marks_is_refused(tmp_path):
    text = "hi,en\r\nनमस्ते।,Hello.\r\nमेरे पास 2 हैं।,I have 2.\r\n"
    (tmp_path / "c.csv").write_bytes(text.encode("cp1252", "replace"))
    with pytest.raises(UserError, match="column 1 holds question marks"):
        read(tmp_path / "c.csv", ("hi", "en"))
    assert read_table(tmp_path, "???\t???\nWas??\tWhat??\n") == [
        ("???", "???"),
        ("Was??", "What??"),
    ]


def test_words_that_pandas_takes_for_missing_or_that_name_languages_are_text(tmp_path):
    rows = [("Englisch", "English"), ("null", "NA"), ("nur", ""), ("", "only"), ("007", "nan")]
    assert read_table(tmp_path, "".join(f"{a}\t{b}\n" for a, b in rows)) == rows


@pytest.mark.parametrize(
    "rows",
    [
        [('"Nein."', '"No."'), ("Gut.", "Good.")],
        [('"Ja, gern."', '"Yes, please."'), ("Gut.", "Good.")],
        [("Gut.", "Good."), ('"Halt', 'Stop"')],
        [("Er rief", '"Stop'), ("jetzt", 'now"')],
        [('"Ja", sagte er.', '"Yes," he said.')],
    ],
)
def test_a_tsv_file_keeps_its_sentences_own_quotes(tmp_path, rows):
    assert read_table(tmp_path, "".join(f"{a}\t{b}\n" for a, b in rows)) == rows


@pytest.mark.parametrize("end", ["\r\n", "\n"])
def test_the_quotes_that_excel_adds_to_unicode_text_are_removed(tmp_path, end):
    text = 'de\ten\r\n"Ja, gern."\tYes.\r\n"Sag\n""Hallo""."\tSay hello.\r\n'
    (tmp_path / "c.txt").write_bytes(text.replace("\r\n", end).encode("utf-16"))
    assert read(tmp_path / "c.txt") == [("Ja, gern.", "Yes."), ('Sag "Hallo".', "Say hello.")]


CELLS = st.text('xé ",;|\n', min_size=1).filter(str.strip)


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_wrote_is_read_back(tmp_path_factory, rows, delimiter, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([("de", "en"), *rows])
    found = read_table(tmp_path_factory.getbasetemp(), text.getvalue(), "c.csv")
    assert found == [tuple(" ".join(cell.split()) for cell in row) for row in rows]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("de,en\na,b\nJa, gern.,Yes.\n", "line 3 has 3 columns where 2"),
        ('de,en\na,b\n"Halt,Stop\nc,d\n', "line 3: a quotation mark"),
        ("Ja, gern.;Yes, please.\n", "either ';' or ','"),
    ],
)
def test_a_csv_file_that_could_be_misaligned_is_refused(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read_table(tmp_path, text, "c.csv")


def test_cells_that_are_not_plain_text(tmp_path):
    rows = [
        ("German", "English"),
        (1200, 0.1 + 0.2),
        (datetime.date(2024, 5, 3), datetime.time(9, 30)),
        ("zwei_x000D_\nZeilen", True),
        (0.5, None),
        (0, "_xD83D__xDE00_"),
    ]
    path = save_workbook(tmp_path, phrases=rows)
    workbook = openpyxl.load_workbook(path)
    workbook["phrases"]["A5"].number_format = "0%"
    workbook.save(path)
    expected = [("1200", "0.3"), ("2024-05-03", "09:30"), ("zwei Zeilen", "TRUE"), ("50%", "")]
    assert read(path) == [*expected, ("0", "😀")]


def test_every_sheet_with_both_languages_is_read(tmp_path, caplog):
    path = save_workbook(
        tmp_path,
        notes=[("Made by", "the team")],
        first=[("Phrases",), (), (None, "de", "en"), (None, *PAIR)],
        second=[("English", "Deutsch"), ("Yes.", "Ja.", "a remark")],
    )
    assert read(path) == [PAIR, ("Ja.", "Yes.")]
    assert "'notes' is left out" in caplog.text
    assert read(path, sheet="Second") == [("Ja.", "Yes.")]
    with pytest.raises(UserError, match=r"no sheet 'third'.*'first'"):
        read(path, sheet="third")


def test_sheets_without_headings_are_read_only_one_at_a_time(tmp_path):
    assert read(save_workbook(tmp_path, only=[PAIR])) == [PAIR]
    path = save_workbook(tmp_path, first=[PAIR], second=[("Ja.", "Yes.")])
    assert read(path, sheet="first") == [PAIR]
    with pytest.raises(UserError, match="`sheet`"):
        read(path)


def test_a_sentence_that_excel_took_for_a_formula_is_named(tmp_path):
    with pytest.raises(UserError, match="sheet 'one', row 3"):
        read(save_workbook(tmp_path, one=[("de", "en"), PAIR, ("- Hallo", "#NAME?")]))
    with pytest.raises(UserError, match=r"c\.csv, row 2 holds #NAME"):
        read_table(tmp_path, "de,en\n- Hallo,#NAME?\n", "c.csv")


def save_formula(folder, cell):
    """A workbook whose cell B2 is this XML, beside a formula in a column that is not read."""
    path = save_workbook(folder, one=[("de", "en", "length"), ("Ja.", "=X1", "=LEN(A2)")])
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, re.sub(rb'<c r="B2".*?</c>', cell.encode(), content))
    return path


@pytest.mark.parametrize("result", ["", "<v/>", "<v>0</v>"])
def test_a_formula_with_no_saved_result_is_named(tmp_path, result):
    with pytest.raises(UserError, match="sheet 'one', row 2 holds a formula"):
        read(save_formula(tmp_path, f'<c r="B2"><f>X1</f>{result}</c>'))


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<c r="B2" t="str"><f>X1</f><v>Yes.</v></c>', "Yes."),
        ('<c r="B2" t="str"><f>X1</f><v/></c>', ""),
        ('<c r="B2" s="0"/>', ""),
    ],
)
def test_saved_results_and_empty_cells_are_read(tmp_path, cell, text):
    assert read(save_formula(tmp_path, cell)) == [("Ja.", text)]


def test_files_that_are_no_workbooks(tmp_path):
    with pytest.raises(UserError, match=r"Save it again as \.xlsx"):
        read_table(tmp_path, "de,en\n", "c.xlsx")
    with zipfile.ZipFile(tmp_path / "c.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2**25))
    with pytest.raises(UserError, match="200 times its size"):
        read(tmp_path / "c.xlsx")


@pytest.mark.parametrize(
    "text",
    [
        "Guten Tag.\tHello.\tCC-BY 2.0 (France) Attribution: example.org #1 (ann) & #2 (bo)\n",
        "s.1a\tGuten Tag.\t0.93\tHello.\thttps://example.org/a\n",
        "1\tdeu\tGuten Tag.\t2\teng\tHello.\n",
        "eng\tdeu\tHello.\tGuten Tag.\n",
        "Title\t\t\n1\tGuten Tag.\tHello.\n",
        '1\t"Guten Tag."\t"Hello."\n',
    ],
)
def test_ids_codes_and_credits_are_no_sentences(tmp_path, text):
    assert read_table(tmp_path, text * 2) == [PAIR] * 2


def test_each_row_is_read_by_its_own_language_codes(tmp_path):
    text = "deu\teng\tGuten Tag.\tHello.\neng\tdeu\tHello.\tGuten Tag.\n"
    assert read_table(tmp_path, text) == [PAIR] * 2
    with pytest.raises(UserError, match=r"row 3: .* among 'fra', 'eng'"):
        read_table(tmp_path, text + "fra\teng\tBonjour.\tHello.\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.tsv", "Wixárika\tEspañol\nKe'aku.\tHola.\n"),
        ("c.csv", "Lista;;\nNr;Spanish;Huichol\n1;Hola.;Ke'aku.\n"),
        ("c.jsonl", '{"id": "a1", "wixarika": "Ke\'aku.", "es": "Hola."}'),
    ],
)
def test_beside_one_known_language_the_other_text_is_the_other(tmp_path, name, text):
    assert read_table(tmp_path, text, name, languages=("es", "hch")) == [("Hola.", "Ke'aku.")]


SENTENCES = st.tuples(*2 * [st.text('é ",;|', max_size=3)]).map("x".join)
ROWS = st.tuples(SENTENCES, SENTENCES)


@given(st.lists(ROWS, min_size=2, max_size=5), st.sampled_from(["\n", "\r\n"]))
def test_rows_that_are_appended_do_not_change_the_earlier_ones(tmp_path_factory, rows, end):
    lines = ["de\ten", *map("\t".join, rows)]
    before, after = (
        read_table(tmp_path_factory.getbasetemp(), end.join([*some, ""]))
        for some in (lines[:-1], lines)
    )
    assert after[:-1] == before


def save_ods(folder, **sheets):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "table", "text")
    )
    tables = "".join(
        f'<table:table table:name="{title}" table:style-name="{title}">{rows}</table:table>'
        for title, rows in sheets.items()
    )
    hidden = '<style:table-properties table:display="false"/>'
    content = (
        f'<office:document-content {spaces}><style:style style:name="hidden">{hidden}</style:style>'
        f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
        "</office:document-content>"
    )
    with zipfile.ZipFile(folder / "c.ods", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", content)
    return folder / "c.ods"


def ods_row(*texts, times=1, wide=1):
    cells = "".join(
        f'<table:table-cell table:number-columns-repeated="{wide}"><text:p>{text}</text:p>'
        "</table:table-cell>"
        for text in texts
    )
    rest = '<table:table-cell table:number-columns-repeated="16000"/>'
    return f'<table:table-row table:number-rows-repeated="{times}">{cells}{rest}</table:table-row>'


def test_ods_as_libreoffice_writes_it(tmp_path):
    note = "</text:p><office:annotation><text:p>Check</text:p></office:annotation><text:p>"
    rows = [
        ods_row("English", "German"),
        ods_row(times=3),
        ods_row(f"Hello.{note}", 'Guten<text:s text:c="2000000000"/><text:span>Tag</text:span>.'),
        ods_row("Hotel", wide=2, times=2),
        ods_row(times=1048000),
    ]
    path = save_ods(tmp_path, one="".join(rows), hidden=rows[0] + ods_row("Old.", "Alt."))
    assert read(path) == [PAIR, *[("Hotel", "Hotel")] * 2]
    assert read(path, sheet="hidden") == [("Alt.", "Old.")]


def far_cells(folder, rows):
    xml = "".join(f'</row><row r="{n}"><c r="{column}{n}"><v>1</v></c>' for column, n in rows)
    return save_formula(folder, xml)


@pytest.mark.parametrize(
    "save",
    [
        lambda folder: far_cells(folder, [("A", 2_000_000_000)]),
        lambda folder: far_cells(folder, [("XFD", n) for n in range(3, 5000)]),
        lambda folder: save_ods(folder, a=ods_row(times=2_000_000_000) + ods_row(*PAIR)),
        lambda folder: save_ods(folder, a=ods_row(*PAIR, times=1_000_000, wide=2_000_000_000)),
    ],
)
def test_a_small_workbook_that_stands_for_a_huge_one_is_refused_quickly(tmp_path, save):
    path, start = save(tmp_path), time.process_time()
    with pytest.raises(UserError, match="the limit of"):
        read(path)
    assert time.process_time() - start < 2


def test_a_name_that_begins_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_workbook(tmp_path, one=[PAIR]).rename("~$pairs.xlsx")
    assert read("~$pairs.xlsx") == [PAIR]
    (tmp_path / "~$pairs.xlsx").write_bytes(b"\x03Ann".ljust(165))
    with pytest.raises(UserError, match=r"lock file.*Give pairs\.xlsx"):
        read("~$pairs.xlsx")
    with pytest.raises(UserError, match="does not exist"):
        read("~nobody-here/pairs.tsv")


def test_a_cell_of_two_lines_where_carriage_returns_end_them(tmp_path):
    assert read_table(tmp_path, 'de\ten\r"Guten\rTag."\tHello.\r') == [PAIR]
