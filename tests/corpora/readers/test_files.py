"""Aligned text files, the `pairs` command, and what all formats share."""

import bz2
import gzip
import lzma
import re
import time
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from stillhouse.commands.pairs import pairs
from stillhouse.corpora import lines
from stillhouse.corpora.readers import files_of, read_pairs, read_text
from stillhouse.corpora.settings import Origin, Part
from stillhouse.errors import UserError

CASES = Path(__file__).with_name("cases")
DE_EN = Origin(languages=("de", "en"))


def run_pairs(path, *options):
    app = typer.Typer()
    app.command()(pairs)
    arguments = [str(path), "--languages", "de", "en", *options]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout_bytes


def read_sides(folder, german, english):
    (folder / "c.de").write_bytes(german)
    (folder / "c.en").write_bytes(english)
    return list(read_pairs(folder / "c", DE_EN))


@pytest.mark.parametrize("saved", [None, "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("case", sorted(path.parent.name for path in CASES.glob("*/expected.tsv")))
def test_files_as_people_save_them(tmp_path, case, saved):
    """As they are, and as Notepad saves them again."""
    files = list((CASES / case).glob("corpus.*"))
    for file in files:
        content = file.read_bytes()
        if saved:
            text = content.decode("utf-16" if case == "utf16" else "utf-8-sig")
            content = re.sub("\r?\n", "\r\n", text).encode(saved)
        (tmp_path / file.name).write_bytes(content)
    path = tmp_path / (files[0].name if len(files) == 1 else "corpus")
    assert run_pairs(path) == (CASES / case / "expected.tsv").read_bytes()


def test_two_files_with_any_names_and_encodings(tmp_path):
    source, target = tmp_path / "German side.txt", tmp_path / "b"
    source.write_bytes("schön\n".encode())
    target.write_bytes(b"fine\n")
    assert run_pairs(source, str(target)) == "schön\tfine\n".encode()
    source.write_bytes("schön\n".encode("cp1252"))
    target.write_bytes("мило\n".encode("cp1251"))
    part = Part(source=str(source), target=str(target), encoding=["cp1252", "cp1251"])
    assert list(read_pairs(part, DE_EN)) == [("schön", "мило")]
    with pytest.raises(UserError, match="`source` and `target`"):
        run_pairs(target, "--encoding", "cp1251")


@pytest.mark.parametrize("named", ["cp1252", "latin-1", "gb18030", "utf-16-le", "utf-16"])
def test_utf_8_is_not_read_as_another_encoding(tmp_path, caplog, named):
    (tmp_path / "text").write_bytes(b"plain\n" * 70_000 + "Fünf\n".encode())
    assert list(read_text(tmp_path / "text", named))[-1] == "Fünf"
    assert "text is UTF-8" in caplog.text


def test_a_stray_byte_does_not_make_utf_8_another_encoding(tmp_path):
    (tmp_path / "text").write_bytes("Fünf Äpfel\n".encode() * 9 + b"sch\xf6n\n")
    with pytest.raises(UserError, match="line 10: this is not UTF-8"):
        list(read_text(tmp_path / "text", "cp1252"))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("gb18030", "今天早上我去了市场。"), ("shift_jis", "今朝、市場へ行った。")],
)
def test_a_named_encoding_of_several_bytes_is_believed(tmp_path, encoding, text):
    (tmp_path / "text").write_bytes(text.encode(encoding))
    assert list(read_text(tmp_path / "text", encoding)) == [text]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("c.srt", "a\tb\n", r"a subtitle file \(\.srt\).*\.tmx"),
        ("c.PDF", "a\tb\n", r"a document \(\.pdf\)"),
        ("c.txt", '<?xml version="1.0"?>\n\t<a>\tb</a>\n', "is XML"),
        ("c.txt", "1\n00:00:01,000 --> 00:00:02,000\nHallo\n", "a subtitle file"),
        ("c.csv", "PK\3\4", "an archive"),
        ("c.lua", "t = {\n\tde = 'Ja',\n\ten = 'Yes',\n}\n", "unknown format"),
        ("c.ini", "yes=Ja, gern\nno=Nein, danke\n", "unknown format"),
    ],
)
def test_other_formats_are_named_and_never_read_as_tables(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match=message):
        run_pairs(tmp_path / name)


def test_unequal_files_are_refused_with_both_counts():
    with pytest.raises(UserError, match=r"corpus\.de has 3 lines but .*corpus\.en has 2"):
        run_pairs(CASES / "unequal/corpus")


def test_another_encoding_is_refused_until_it_is_set():
    path = CASES / "legacy-encoding/corpus"
    with pytest.raises(UserError, match=r"corpus\.de, line 1: .*`encoding`"):
        run_pairs(path)
    assert run_pairs(path, "--encoding", "cp1252") == (CASES / "windows/expected.tsv").read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--encoding", "ansi-ish"], "--encoding: 'ansi-ish' is not an encoding"),
        (["--encoding", "zip"], "not an encoding"),
        (["--columns", "0", "1"], "numbered from 1"),
        (["--columns", "2", "2"], "different columns"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(UserError, match=message):
        run_pairs(CASES / "windows/corpus", *options)


def test_a_bad_byte_far_into_a_file_is_reported_at_its_own_line(tmp_path):
    with pytest.raises(UserError, match="line 9001:"):
        read_sides(tmp_path, b"gut\n" * 9000 + b"sch\xf6n\n", b"good\n" * 9001)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("word", ["gut", "कमल"])
def test_wide_encodings_need_their_mark_or_the_setting(tmp_path, encoding, word):
    path = tmp_path / "text"
    path.write_bytes(f"\ufeff{word}\n{word}\n".encode(encoding))
    assert list(read_text(path)) == list(read_text(path, "cp1252")) == [word, word]
    path.write_bytes(f"{word}\n{word}\n".encode(encoding))
    assert list(read_text(path, encoding)) == [word, word]
    with pytest.raises(UserError, match="`encoding`"):
        list(read_text(path))


@pytest.mark.parametrize(
    "german",
    [
        "schön so\nja\n\n\n",
        "schön so\rja\r",
        "scho\u0308n\x85\x0cso \n\ufeffja",
        "\tschön\u00a0 so\r\r\nja\x00 \n",
    ],
)
def test_line_ends_spacing_and_unicode_form_change_nothing(tmp_path, german):
    found = read_sides(tmp_path, german.encode(), b"fine\nyes\n")
    assert found == [("schön so", "fine"), ("ja", "yes")]


def test_empty_lines_keep_their_place(tmp_path):
    found = read_sides(tmp_path, b"a\n\n\nd\n\n", b"A\nB\n\nD\nE\n")
    assert found == [("a", "A"), ("", "B"), ("", ""), ("d", "D"), ("", "E")]


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(tmp_path, suffix, module):
    packed = module.compress("schön\n".encode("utf-16"))
    (tmp_path / f"c.de.{suffix}").write_bytes(packed)
    (tmp_path / "c.en.txt").write_text("fine\n")
    (tmp_path / f"c.tsv.{suffix}").write_bytes(module.compress("schön\tfine\n".encode()))
    for name in ("c", f"c.tsv.{suffix}"):
        assert list(read_pairs(tmp_path / name, DE_EN)) == [("schön", "fine")]
    for damaged in (packed[:-6], b"<html>Not found</html>"):
        (tmp_path / f"c.de.{suffix}").write_bytes(damaged)
        with pytest.raises(UserError, match=f"c.de.{suffix} cannot be read"):
            list(read_pairs(tmp_path / "c", DE_EN))


@pytest.mark.parametrize(
    ("names", "path", "message"),
    [
        ([], "c", "does not exist"),
        ([], "", "is a folder"),
        (["c.de"], "c", r"c\.en is missing"),
        (["c.de", "c.en"], "c.de", "give their prefix"),
        (["c.de", "c.de.gz", "c.en"], "c", "Both"),
        (["c.xls"], "c.xls", "Save it as .xlsx"),
        (["c.tar.gz"], "c.tar.gz", "Unpack it"),
    ],
)
def test_a_wrong_path_says_what_to_give(tmp_path, names, path, message):
    for name in names:
        (tmp_path / name).touch()
    with pytest.raises(UserError, match=message):
        files_of(str(tmp_path / path), Origin(languages=("de", "en")))


def test_an_empty_corpus_is_refused(tmp_path):
    with pytest.raises(UserError, match="no sentence pairs"):
        read_sides(tmp_path, b"\n", b"")


def test_the_line_limit(tmp_path):
    longest = b"a" * lines.MAX_LINE
    assert len(read_sides(tmp_path, longest + b"\r\nb\n", b"a\nb\n")) == 2
    with pytest.raises(UserError, match="line 2 is longer than the limit of 100,000"):
        read_sides(tmp_path, b"a\n" + longest + b"a\n", b"a\nb\n")


def test_the_size_limit_is_checked_before_reading(tmp_path):
    with (tmp_path / "c.tsv").open("wb") as file:
        file.truncate(lines.MAX_BYTES + 1)  # sparse
    with pytest.raises(UserError, match="limit of 4 GiB"):
        next(read_pairs(tmp_path / "c.tsv", DE_EN))


def test_a_file_that_unpacks_without_end_is_refused_quickly(tmp_path):
    (tmp_path / "c.gz").write_bytes(gzip.compress(b"\n" * 2**20) * 3000)
    start = time.process_time()
    with pytest.raises(UserError, match="200 times its size"):
        list(read_text(tmp_path / "c.gz"))
    assert time.process_time() - start < 2
