import csv
import re
import shutil
import subprocess
from html import unescape

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from stillhouse.report.tables.latex import latex
from stillhouse.report.tables.markdown import markdown
from stillhouse.report.tables.scores import write_csv
from stillhouse.report.tables.sheet import Cell, Note, Row, Sheet

AWKWARD = r"[a]* 50% R&D_x #1 $5 {b} ~^ \input{x} <i>|--"
SCORE = Cell("34.6", "± 0.1", "↑", "[33.0, 36.2]", "(34.63 ± 0.11)", best=True)
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def sheet_of(text):
    rows = [Row((text,), [Cell(text, published=text)])]
    return Sheet("né_1", text, (text,), [(text,)], [rows], [Note(text, "a:1|b_c")])


def compiled(folder, sheets, packages="booktabs,graphicx"):
    for number, sheet in enumerate(sheets):
        (folder / f"t{number}.tex").write_text(latex(sheet), encoding="utf-8")
    inputs = "".join(rf"\input{{t{number}}}" for number in range(len(sheets)))
    (folder / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}{inputs}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    return run.stdout


@given(st.text("a1 _*`|\\<>&;#[]():!~-+.=\n", min_size=1, max_size=14).filter(str.strip))
@example(AWKWARD)
@example("[x](y) &amp; <b> 1. __a__")
@example("[a]: b")
def test_users_text_comes_out_of_a_markdown_renderer_as_it_went_in(text):
    html = MarkdownIt().enable(["table", "strikethrough"]).render(markdown(sheet_of(text)))
    plain = " ".join(text.split())
    shown = re.findall(r"<(?:h3|th|td|li)>([^<]*)</?(?:h3|th|td|code)>", html)
    assert [unescape(part).strip() for part in shown] == [*[plain] * 4, f"{plain} {plain}", plain]


def test_a_spreadsheet_finds_no_formula_in_a_csv(tmp_path):
    texts = ["=1+1", "@x", "+a", "-a", "-", "-1.5", 'a,"b"\nc', "nan"]
    write_csv(pd.DataFrame({"text": texts, "number": -1.0}), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        read = [row["text"] for row in csv.DictReader(file)]
    assert read == ["'=1+1", "'@x", "'+a", "'-a", *texts[4:]]


@needs_latex
def test_latex_compiles_with_any_text_and_booktabs_alone(tmp_path):
    latin = "".join(map(chr, range(1, 0x180)))
    texts = [AWKWARD, "Tiếng Việt → हिंदी 中文 😀 “–” σ", latin[:190], latin[190:]]
    compiled(tmp_path, [sheet_of(text) for text in texts], packages="booktabs")
    if shutil.which("pdftotext"):
        text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=tmp_path, text=True)
        for expected in ("[a]* 50% R&D", r"\input{x}", "<i>|--", "Tieng Viet", "[U+4E2D]"):
            assert expected in text


@needs_latex
def test_wide_and_long_tables_fit_the_page_and_lose_no_cell(tmp_path):
    columns = [(f"group {n // 8}", f"layers={n}") for n in range(32)]
    wide = [[Row((f"block {b}", "mxft"), [SCORE] * 32) for _ in range(3)] for b in range(4)]
    long = [[Row((f"system {n}",), [Cell("34.6", best=True)])] * 2 for n in range(75)]
    sheets = [
        Sheet("wide", "Wide", ("a", "b"), columns, wide, [Note("A note.")] * 5),
        Sheet("long", "Long", ("a",), [("BLEU",)], long, [Note("A note.")] * 5),
    ]
    log = compiled(tmp_path, sheets)
    assert "Overfull" not in log
    assert "too large" not in log
    assert [latex(sheet).count(r"\textbf{34.6}") for sheet in sheets] == [32 * 12, 150]
