import hashlib
from collections import Counter
from dataclasses import replace

import pytest

from stillhouse.corpora.datasets import read_origin
from stillhouse.corpora.datasets.generated.grammar import (
    POSSESSIVES,
    PRONOUNS,
    THE,
    THIS,
    A,
    Case,
    Clause,
    noun_phrase,
)
from stillhouse.corpora.datasets.generated.lexicon import Phrase, load_lexicon
from stillhouse.corpora.settings import Origin

LEXICON = load_lexicon()
NOUNS = {noun.english: noun for nouns in LEXICON.nouns.values() for noun in nouns}
VERBS = {verb.english: verb for verb in LEXICON.verbs + LEXICON.reports}
ME, HE, _, WE, _ = PRONOUNS


def generate(name, languages=("de", "en")):
    origin = Origin(dataset="generated", name=name, languages=languages)
    return {split: list(pairs) for split, pairs in read_origin(origin, {}).items()}


@pytest.fixture(scope="module")
def domains():
    return {name: generate(name) for name in ("town", "country")}


@pytest.mark.parametrize(
    ("determiner", "noun", "plural", "german", "english"),
    [
        (THE, "dog", False, "der alte Hund/den alten Hund/dem alten Hund", "the old dog"),
        (THE, "cow", False, "die alte Kuh/die alte Kuh/der alten Kuh", "the old cow"),
        (THE, "dog", True, "die alten Hunde/die alten Hunde/den alten Hunden", "the old dogs"),
        (A, "dog", False, "ein alter Hund/einen alten Hund/einem alten Hund", "an old dog"),
        (A, "egg", False, "ein altes Ei/ein altes Ei/einem alten Ei", "an old egg"),
        (A, "camera", True, "alte Kameras/alte Kameras/alten Kameras", "old cameras"),
        (THIS, "egg", False, "dieses alte Ei/dieses alte Ei/diesem alten Ei", "this old egg"),
        (
            THIS,
            "cow",
            True,
            "diese alten Kühe/diese alten Kühe/diesen alten Kühen",
            "these old cows",
        ),
        (
            POSSESSIVES[1],
            "cow",
            False,
            "unsere alte Kuh/unsere alte Kuh/unserer alten Kuh",
            "our old cow",
        ),
        (
            Phrase("zwei", "two"),
            "owl",
            True,
            "zwei alte Eulen/zwei alte Eulen/zwei alten Eulen",
            "two old owls",
        ),
    ],
)
def test_noun_phrases_agree(determiner, noun, plural, german, english):
    old = Phrase("alt", "old")
    phrases = [noun_phrase(determiner, old, NOUNS[noun], plural, case) for case in Case]
    assert phrases == [Phrase(form, english) for form in german.split("/")]


CALL = Clause(HE, VERBS["call"], Phrase("den Koch", "the cook"))


@pytest.mark.parametrize(
    ("clause", "statement", "subordinate", "english"),
    [
        (CALL, "er ruft den Koch an", "er den Koch anruft", "he calls the cook"),
        (
            replace(CALL, subject=ME, negated=True),
            "ich rufe den Koch nicht an",
            "ich den Koch nicht anrufe",
            "I do not call the cook",
        ),
        (
            replace(CALL, subject=WE, past=True, time=Phrase("gestern", "yesterday")),
            "wir haben gestern den Koch angerufen",
            "wir gestern den Koch angerufen haben",
            "we called the cook yesterday",
        ),
        (
            replace(CALL, modal=LEXICON.modals[1]),
            "er will den Koch anrufen",
            "er den Koch anrufen will",
            "he wants to call the cook",
        ),
        (Clause(ME, VERBS["feed"]), "ich füttere", "ich füttere", "I feed"),
        (Clause(ME, VERBS["know"]), "ich weiß", "ich weiß", "I know"),
    ],
)
def test_verbs_agree_and_take_their_places(clause, statement, subordinate, english):
    assert clause.statement() == Phrase(statement, english)
    assert clause.subordinate() == Phrase(subordinate, english)
    subject, verb, *rest = statement.split()
    assert clause.inverted().german.split() == [verb, subject, *rest]


def test_no_sentence_is_held_out_twice_or_also_trained_on(domains):
    def sentences(*splits):
        return [text for d in domains.values() for s in splits for pair in d[s] for text in pair]

    held_out = sentences("dev", "test")
    assert len(set(held_out)) == len(held_out) == 2 * 2 * (150 + 200)
    assert set(held_out).isdisjoint(sentences("train"))
    assert all(len(set(splits["train"])) == 6000 for splits in domains.values())


def test_the_domains_share_their_words_but_not_their_frequencies(domains):
    town, country = (
        Counter(word for _, english in splits["train"] for word in english.rstrip(".").split())
        for splits in domains.values()
    )
    assert len(town.keys() & country.keys()) > 0.9 * len(town) > 300
    assert town["newspaper"] > 5 * country["newspaper"] > 0
    assert country["horse"] > 5 * town["horse"] > 0
    assert 8 < town.total() / 6000 < 10


def test_the_other_direction_has_the_same_pairs(domains):
    turned = [(german, english) for english, german in generate("town", ("en", "de"))["test"]]
    assert turned == domains["town"]["test"]


def test_the_text_never_changes_unnoticed(domains):
    """Scores on this corpus are comparable across machines only while it stays the same."""
    assert hashlib.sha256(repr(domains).encode()).hexdigest()[:16] == "93f5a07be08cd265"
