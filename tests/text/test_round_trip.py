import gzip
import json
import time
from functools import cache
from pathlib import Path
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stillhouse.files import read_lines
from stillhouse.model.sequences import SPECIAL_IDS
from stillhouse.text.tokeniser import Tokeniser

CASES = [json.loads(line) for line in read_lines(Path(__file__).with_name("texts.jsonl"))]
AWKWARD = [
    *"@￭\u2adc\u200d\u0301\u0338'.,-<> \n\x00\x1b\x85a1य्ก。",
    *["@@", "</w>", "<0x41>", "<tag0>", "</s>", "DOTMULTI", "...", "&amp;", "Hund", "x" * 70],
]
TEXTS = st.text() | st.lists(st.sampled_from(AWKWARD)).map("".join)
tokeniser_for = cache(Tokeniser)


@pytest.fixture(scope="module")
def side(learn):
    return learn().source


def round_trip(text, language, side):
    tokeniser = tokeniser_for(language)
    ids = side.encode(tokeniser.tokenise(text))
    assert min(ids, default=SPECIAL_IDS + 2) >= SPECIAL_IDS + 2  # no special symbol, and no tag
    return tokeniser.detokenise(side.decode(ids))


def tidy(text):
    return " ".join(normalize("NFC", text).split())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_ordinary_texts_survive_whether_training_saw_them_or_not(case, side, learn):
    seen = learn([case["text"]] * 2).source
    for dictionary in (side, seen):
        assert round_trip(case["text"], case["language"], dictionary) == tidy(case["text"])


@settings(max_examples=400)
@given(TEXTS, st.sampled_from(["en", "fr", "de", "zh"]))
def test_any_text_survives(side, text, language):
    assert round_trip(text, language, side) == tidy(text)


@settings(max_examples=40)
@given(TEXTS, TEXTS)
def test_any_text_survives_a_vocabulary_learned_from_any_text(learn, training, text):
    side = learn([training] * 2, [], vocabulary="joint_codes").source
    assert len(set(side.symbols)) == len(side)
    assert round_trip(f"{text} {training}", "de", side) == tidy(f"{text} {training}")


@given(st.data())
def test_any_ids_give_one_line(side, data):
    ids = data.draw(st.lists(st.integers(0, len(side) - 1)))
    text = tokeniser_for("en").detokenise(side.decode(ids))
    assert text == tidy(text)
    assert text.encode().decode() == text


@pytest.mark.parametrize("line_break", ["\u2028", "\x85"])
def test_bytes_that_spell_a_line_break_give_a_space(side, line_break):
    symbols = ["a@@", *(f"<0x{byte:02X}>@@" for byte in line_break.encode()), "b@@"]
    assert side.decode(map(side.symbols.index, symbols)) == ["a", "b"]


@pytest.mark.parametrize("unit", ["Hunde", "ฉันไม่", "a.", "."])
def test_a_huge_chunk_takes_no_longer_than_its_length_asks(side, unit):
    text = unit * (60_000 // len(unit))
    start = time.process_time()
    assert round_trip(text, "en", side) == text
    assert time.process_time() - start < 3


def test_every_line_of_the_real_corpora_survives(real_data, side):
    paths = [*real_data.glob("*/*.??.gz"), *real_data.glob("iwslt15-en-vi/tst*")]
    assert len(paths) > 30
    for path in paths:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        language = path.name.removesuffix(".gz")[-2:]
        for line in set(content.decode().split("\n")):
            assert round_trip(line, language, side) == tidy(line)
