import os
import select
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from stillhouse import Translator
from stillhouse.backends.folder import read_settings
from stillhouse.commands.main import app
from stillhouse.commands.stdin import bursts
from stillhouse.errors import UserError
from stillhouse.files import write_lines
from tests.backends.toys import pairs

COMMAND = [sys.executable, "-c", "from stillhouse.commands.main import main; main()", "translate"]


def read(tmp_path, content):
    (tmp_path / "input").write_bytes(content)
    with (tmp_path / "input").open("rb") as file:
        return [list(burst) for burst in bursts(file.fileno())]


def translate(content, *arguments):
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    return subprocess.run(
        [*COMMAND, *arguments], input=content, capture_output=True, env=ascii_only
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_stdin_is_read_as_people_produce_it(toy_export, encoding):
    typed = "fünf\r\n\r\neins\rzwei\nvier\u2028drei\u0085\r\n  fu\u0308nf"
    done = translate(typed.encode(encoding), toy_export)
    assert done.stdout == b"five\n\none two\nfour three\n  five\n"
    assert (done.returncode, done.stderr) == (0, b"")


def test_n_best_lines_are_numbered_and_scored(toy):
    options = "--n-best 2 --variations 2 --languages de fr --batch-size 1 --device cpu"
    done = translate(b"eins\n\nzwei\n", toy, toy, *options.split())
    rows = [line.split("\t") for line in done.stdout.decode().splitlines()]
    assert [row[0] for row in rows] == ["1", "1", "2", "3", "3"]
    assert [rows[place][2] for place in (0, 2, 3)] == ["un", "", "deux"]
    assert 0 > float(rows[0][1]) > float(rows[1][1])


def test_a_glossary_and_raw_lines_are_options(toy_export, tmp_path):
    (tmp_path / "terms.tsv").write_text("de\ten\nzwei\tpair\n")
    typed = b"<b>eins</b>\n- zwei\n"
    done = translate(typed, toy_export, "--glossary", tmp_path / "terms.tsv")
    assert done.stdout == b"<b>one</b>\n- pair\n"
    assert b"<b>" not in translate(typed, toy_export, "--raw").stdout


def test_another_encoding_is_an_error_that_names_the_line(toy_export):
    done = translate("eins\nfünf\n".encode("cp1252"), toy_export)
    assert done.returncode == 1
    assert done.stderr.startswith(b"Error: The input, line 2: this is not UTF-8")


def test_a_pipe_is_answered_line_by_line(toy_export):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*COMMAND, toy_export], **pipes) as process:
        for question, answer in [(b"eins\n", b"one\n"), (b"\n", b"\n"), (b"zwei\nvi", b"two\n")]:
            process.stdin.write(question)
            assert select.select([process.stdout], [], [], 60)[0]
            assert process.stdout.readline() == answer
        assert process.communicate(b"er")[0] == b"four\n"


def test_a_file_is_one_burst_whatever_straddles_its_blocks(tmp_path):
    lines = [f"€{number}𝄞" for number in range(30_000)]
    assert read(tmp_path, "\r\n".join(lines).encode()) == [lines]
    assert read(tmp_path, b"") == read(tmp_path, "\ufeff".encode()) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"ok\n" * 50_000 + b"\xff\n", "line 50001: this is not UTF-8"),
        ("ok\nü".encode()[:-1], "line 2: this is not UTF-8"),
        ("eins\nzwei\n".encode("utf-16-le"), "line 1: this is not UTF-8"),
        (b"ok\n" + b"a" * 10**6, "line 2 is longer than the limit"),
    ],
    ids=["late", "cut off", "unmarked utf-16", "long"],
)
def test_bad_input_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


def export(*arguments):
    return CliRunner().invoke(app, ["export", *map(str, arguments)], catch_exceptions=False)


def test_export_learns_a_shortlist_from_a_corpus(toy, tmp_path):
    write_lines(tmp_path / "pairs.tsv", map("\t".join, [("de", "en"), *pairs(40)]))
    out = tmp_path / "new" / "my export"
    export(toy, out, "--variation", 1, "--shortlist", tmp_path / "pairs.tsv")
    made = read_settings(out).export
    assert (made.quantization, made.shortlist, made.variation.decoder) == ("int8", True, (1, 0))
    assert Translator.load(out).translate(["drei eins"]) == ["three one"]


def test_export_destroys_nothing_and_leaves_nothing_half_made(toy, tmp_path):
    (tmp_path / "mine").write_text("precious")
    for out in (tmp_path, tmp_path / "mine", toy):
        with pytest.raises(UserError, match="already exists"):
            export(toy, out)
    with pytest.raises(UserError, match="has only 2"):
        export(toy, tmp_path / "out", "--variation", 2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize(
    ("closing", "message"), [("<&-", b"Error: stdin is closed."), (">&-", b""), ("2>&-", b"")]
)
def test_a_closed_stream_gives_no_traceback(toy_export, closing, message):
    command = ["sh", "-c", f'echo eins | "$@" {closing}', "sh", *COMMAND, toy_export]
    done = subprocess.run(command, capture_output=True)
    assert (done.stderr[:23], done.returncode) == (message, bool(message))
