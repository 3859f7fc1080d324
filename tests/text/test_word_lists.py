from stillhouse.text.tokeniser import Tokeniser
from stillhouse.text.word_lists import learn_words

TEXT = [
    "Wir essen das. Wir sehen Tom.",
    "Wir essen, sagt Tom: „Wir sehen das Essen in der EU.“",
    "Das sehen wir in der EU-Kantine, Łukasz.",
]


def test_words_are_listed_in_the_case_that_they_have_inside_sentences():
    words = learn_words(map(Tokeniser("de").tokenise, TEXT))
    assert words[0] == "wir"
    assert set(words) == {"wir", "essen", "das", "sehen", "Tom", "in", "der", "EU"}


def test_a_parents_words_follow_unless_the_child_has_its_own_form():
    assert learn_words([["a", "EU", "EU"]], inherited=["eu", "Hund"]) == ["EU", "Hund"]
