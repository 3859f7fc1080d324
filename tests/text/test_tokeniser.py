import gzip
import subprocess
import sys
from functools import cache
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacremoses import MosesTokenizer

from stillhouse.files import read_lines, write_lines
from stillhouse.text import tokeniser as tokeniser_module
from stillhouse.text.languages import base_language, uses_spaces
from stillhouse.text.tokeniser import Tokeniser, tokenise_file

moses_for = cache(MosesTokenizer)
tokeniser_for = cache(Tokeniser)


@pytest.mark.parametrize(
    ("language", "line", "tokens"),
    [
        ("en", 'dog (dog), "dog" dog.', 'dog (￭ dog ￭) ￭, "￭ dog ￭" dog ￭.'),
        ("en", "Mr. Li isn't 'big'", "Mr. Li isn ￭'t '￭ big ￭'"),
        ("fr", "L'homme, l’eau", "L'￭ homme ￭, l ￭’￭ eau"),
        ("de-DE", "Äpfel bzw. Birnen", "Äpfel bzw. Birnen"),
        ("en", "Äpfel bzw. Birnen", "Äpfel bzw ￭. Birnen"),
        ("pt_BR", "Sra. Lima", "Sra. Lima"),
        ("hi", "मैं पढ़ता हूँ।", "मैं पढ़ता हूँ ￭।"),
        ("fa", "«می\u200cروم»", "«￭ می\u200cروم ￭»"),
        ("th", "(ไม่ชอบ)", "(￭ ไม่ชอบ ￭)"),
        ("zh-CN", "他说：我买了3本书。", "他说 ￭：￭ 我买了3本书 ￭。"),
        ("en", "ok👩\u200d🔬❤\ufe0f!", "ok ￭👩\u200d🔬 ￭❤\ufe0f ￭!"),
    ],
)
def test_lossless_tokens(language, line, tokens):
    assert " ".join(tokeniser_for(language).tokenise(line)) == normalize("NFC", tokens)


def test_glue_with_nothing_to_hold_is_dropped():
    assert Tokeniser("en").detokenise(["￭,", "a￭", "￭", "￭b", "(￭"]) == ", ab ("


def test_classic_style_escapes_and_lowercases_after_tokenising():
    tokeniser = Tokeniser("en", "classic", lowercase=True)
    tokens = tokeniser.tokenise("It's Mr. X & Y. Go.")
    assert " ".join(tokens) == "it &apos;s mr. x &amp; y. go ."
    assert tokeniser.detokenise(tokens) == "it's mr. x & y. go."


PIECES = [*"   '',,..-\"&5aZß\x01य", "No.", "Mr.", "s", "DOTMULTI", "der", "Der", " a ", " 5 "]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["en", "fr", "de"]))
def test_classic_style_equals_moses_on_the_whole_line(line, language):
    assert tokeniser_for(language, "classic").tokenise(line) == moses_for(language).tokenize(line)


@pytest.mark.parametrize("language", ["en", "vi"])
def test_classic_style_equals_moses_on_real_text(real_data, language):
    text = gzip.decompress((real_data / "alt" / f"dev.{language}.gz").read_bytes()).decode()
    for line in normalize("NFC", text).split("\n"):
        tokens = tokeniser_for(language, "classic").tokenise(line)
        assert tokens == moses_for(language).tokenize(line)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_file_keeps_its_lines_in_order(tmp_path, monkeypatch, workers):
    monkeypatch.setattr(tokeniser_module, "_BLOCK_CHARACTERS", 50)
    monkeypatch.setattr(tokeniser_module, "_BYTES_PER_WORKER", 50)
    write_lines(tmp_path / "raw", [f"Line\r{n}\u2028ends!" if n % 7 else "" for n in range(200)])
    tokenise_file(tmp_path / "raw", tmp_path / "tokens", Tokeniser("en", lowercase=True), workers)
    expected = [f"line {n} ends ￭!" if n % 7 else "" for n in range(200)]
    assert list(read_lines(tmp_path / "tokens")) == expected


def test_plain_words_do_not_import_moses():
    script = (
        "import sys; from stillhouse.text.tokeniser import Tokeniser; t = Tokeniser('de');"
        "t.detokenise(t.tokenise('Hallo, wie geht es?')); sys.exit('sacremoses' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    ("code", "base", "spaces"),
    [
        ("zh-CN", "zh", False),
        ("zho_Hans", "zh", False),
        ("khm", "km", False),
        ("DE", "de", True),
        ("pt_BR", "pt", True),
        ("fil", "fil", True),
        ("no", "no", True),
    ],
)
def test_language_codes(code, base, spaces):
    assert (base_language(code), uses_spaces(code)) == (base, spaces)
