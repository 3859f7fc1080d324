from unicodedata import normalize

import pytest

from stillhouse.corpora.cleaning import dropped_pairs, sample
from stillhouse.errors import UserError
from stillhouse.files import read_json
from tests.corpora.preparing import cleaned

GOOD = ("Guten Tag.", "Hello.")
OFF = {"max_length": None, "max_ratio": None, "repeated": False}
FAULTY = [
    ("", "Only English."),
    GOOD,
    ("\u200b", "Only English."),
    ("Wort " * 251, "word " * 251),
    ("Ja.", "Yes, and there is a good deal more to say about that."),
    GOOD,
    ("Guten Tag.", "Good day."),
    ("Geheim.", "Secret."),
]


def test_whole_pairs_are_dropped_and_each_reason_is_counted(tmp_path):
    assert cleaned(tmp_path, FAULTY, ["Secret."]) == [GOOD, ("Guten Tag.", "Good day.")]
    assert read_json(tmp_path / "cleaning.json") == {
        "read": 8,
        "kept": 2,
        "repaired": 0,
        "dropped": {
            "empty side": 2,
            "too long": 1,
            "lengths too unequal": 1,
            "repeated": 1,
            "sharing a sentence with dev or test": 1,
        },
    }
    dropped = list(dropped_pairs(tmp_path))
    assert [int(each.row) for each in dropped] == [1, 3, 4, 5, 6, 8]
    assert dropped[4] == ("c.tsv", "6", "repeated", *GOOD)


def test_with_every_option_off_only_empty_and_held_out_pairs_go(tmp_path):
    assert cleaned(tmp_path, FAULTY, ["Secret."], **OFF) == [FAULTY[n] for n in (1, 3, 4, 5, 6)]


@pytest.mark.parametrize(
    ("held_out", "in_training"),
    [
        ("The dog sleeps.", "the  DOG sleeps ."),
        ("Grüße von der Straße", normalize("NFD", "GRÜSSE VON DER STRASSE")),
        ("İyi ışık", "iyi IŞIK"),
        ("ខ្ញុំ\u200bទៅ", "ខ្ញុំ ទៅ"),
        ("ＯＫ，好", "ok,好"),
    ],
)
def test_held_out_sentences_go_in_any_case_spacing_or_form_on_either_side(
    tmp_path, held_out, in_training
):
    pairs = [(in_training, "x"), GOOD, ("x", in_training)]
    assert cleaned(tmp_path, pairs, [held_out, ""]) == [GOOD]


def test_accents_still_tell_sentences_apart(tmp_path):
    assert cleaned(tmp_path, [("schon", "already")], ["schön"]) == [("schon", "already")]


LONG = "I went to the market with my mother this morning and we bought a lot of fruit."
UNSPACED = [
    "今天早上我和妈妈去了市场，我们买了很多水果。",
    "今朝、母と一緒に市場へ行って、果物をたくさん買いました。",
    "เมื่อเช้านี้ฉันไปตลาดกับแม่และเราซื้อผลไม้มากมาย",
    "ព្រឹកនេះខ្ញុំបានទៅផ្សារជាមួយម្តាយរបស់ខ្ញុំហើយយើងបានទិញផ្លែឈើជាច្រើន។",
    "ဒီမနက်အမေနဲ့ဈေးကိုသွားပြီးသစ်သီးအများကြီးဝယ်ခဲ့တယ်။",
]


@pytest.mark.parametrize("text", UNSPACED)
def test_scripts_without_spaces_are_measured_fairly(tmp_path, text):
    good = [(text, LONG), (LONG, text), (text * 8, f"{LONG} " * 8)]
    bad = [(text * 2, "Yes."), (text, f"{LONG} " * 6), (text * 30, f"{LONG} " * 14)]
    assert cleaned(tmp_path, good + bad, misaligned=False) == good


def test_short_sentences_and_long_words_are_kept(tmp_path):
    pairs = [
        ("Danke.", "Thank you so very much."),
        ("bajar", "to go down (of a person, from a horse or a roof; see also the next entry)"),
        ("好。", "All right, that is fine."),
        ("Evlerinizden çıkamayacakmışsınız.", "They say you will not be able to leave your homes."),
    ]
    assert cleaned(tmp_path, pairs) == pairs


def test_nothing_left_is_an_error_with_the_reasons(tmp_path):
    with pytest.raises(UserError, match=r"none of the 1 training pairs \(1 sharing a sentence"):
        cleaned(tmp_path, [GOOD], GOOD)


def test_samples_are_nested_ordered_and_apart_from_what_they_skip():
    small, large, rest, next_ten = (
        list(sample(iter(range(100)), 100, size, skip))
        for size, skip in [(10, 0), (20, 0), (None, 10), (10, 10)]
    )
    assert small == [20, 53, 58, 66, 68, 74, 87, 90, 94, 96]  # published subsets must not move
    assert sorted(small + next_ten) == large
    assert sorted(small + rest) == list(range(100))


def test_a_sample_past_the_corpus(caplog):
    assert list(sample(range(3), 3, 5, 0)) == [0, 1, 2]
    assert "only 3 pairs" in caplog.text
    with pytest.raises(UserError, match="`skip`"):
        sample(range(3), 3, None, 3)
