import time

import pytest

from stillhouse.corpora.bad_translations import LOOPING, WRONG_LENGTH, faults
from stillhouse.corpora.cleaning import EMPTY
from stillhouse.corpora.distilled import write_corpus
from stillhouse.corpora.filters.faults import COPY
from stillhouse.corpora.settings import Cleaning
from stillhouse.errors import UserError
from stillhouse.files import read_json, read_lines
from tests.workflow.running import generated_pairs

GOOD = generated_pairs("town", 40)
LONG = "Der alte Mann geht mit seinem kleinen Hund am Fluss spazieren."


def fault_of(original, translation, reference="", **cleaning):
    originals, translations = zip(*GOOD, (original, translation), strict=True)
    references = [""] * len(GOOD) + [reference]
    *others, last = faults(originals, translations, references, Cleaning(**cleaning))
    assert not any(others)
    return last


@pytest.mark.parametrize(
    ("original", "translation", "fault"),
    [
        (LONG, "", EMPTY),
        (LONG, "\ufffd .", EMPTY),
        (LONG, "The old man walks the the the the dog by the river.", LOOPING),
        (LONG, "He walks with a dog, a dog, a dog, a dog.", LOOPING),
        (LONG, "老人在河边散步散步散步散步散步散步散步散步", LOOPING),
        (LONG, LONG.lower().rstrip("."), COPY),
        (LONG, "The man.", WRONG_LENGTH),
        ("Er geht.", "He goes to the station, where he buys a ticket for the train.", WRONG_LENGTH),
        ("Nein, nein, nein, nein!", "No, no, no, no!", ""),
        ("New York", "New York", ""),
        ("Das kostet 1000000000000 Euro.", "That costs 1000000000000 euros.", ""),
        ("Danke.", "Thank you very much.", ""),
        ("...", "...", ""),
    ],
)
def test_each_kind_of_bad_translation_is_told_from_a_good_one(original, translation, fault):
    assert fault_of(original, translation) == fault


def test_what_the_reference_or_the_corpus_allows_is_no_fault():
    title = "Gone with the Wind"
    assert not fault_of(title, title, reference=title)
    assert not fault_of(title, title, copies=False)
    assert not fault_of(LONG, "The man.", reference="A man.")
    assert not fault_of(LONG, "The man.", max_ratio=None)


def test_lengths_are_judged_by_the_pairs_own_ratio():
    originals = [f"{LONG} {LONG} {number}" for number in range(9)]
    translations = [f"老人带着他的小狗在河边散步，然后回家。{number}" for number in range(9)]
    assert not any(faults(originals, translations, [""] * 9, Cleaning()))


def test_a_long_line_takes_little_time():
    start = time.process_time()
    fault_of(LONG, " ".join(f"word{number}" for number in range(2000)))
    assert time.process_time() - start < 2


@pytest.mark.parametrize("backward", [False, True])
def test_bad_translations_are_left_out_and_counted(backward, tmp_path):
    lines = [pair[not backward] for pair in GOOD]
    lines[:3] = "", "and so " * 6, GOOD[2][backward]
    write_corpus(GOOD, lines, ("de", "en"), [], tmp_path, backward, Cleaning())
    assert read_json(tmp_path / "cleaning.json")["dropped"] == {EMPTY: 1, LOOPING: 1, COPY: 1}
    assert list(read_lines(tmp_path / "train.de")) == [source for source, _ in GOOD[3:]]
    with pytest.raises(UserError, match="Train the teacher for longer"):
        write_corpus(GOOD, [""] * len(GOOD), ("de", "en"), [], tmp_path, backward, Cleaning())
