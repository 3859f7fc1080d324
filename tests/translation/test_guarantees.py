"""What holds whatever the model does."""

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from stillhouse import Translator
from tests.translation.models import Model, lexicons, small_model, translator, wild_model

SPANS = [
    "https://example.org/a_(b)?c=1&d=2", "www.example.org", "info@example.org", "%s", "%2$d",
    "%(user)s", "{name}", "{{count}}", "${HOME}", "`a b`", "@anna", "🍕", "👨‍👩‍👧", "🇩🇪",
    "<x id='1'/>", "<!-- a -->", "&copy;", "______", "東京", "Привет", "3518", "4:07", "१२३",
    "+49 89 555", "A380",
]  # fmt: skip
WORDS = [
    "Tom",
    "ist",
    "müde",
    "das",
    "Auto",
    "HUND",
    "und",
    "regnet.",
    "wo?",
    "rot,",
    "(es)",
    '"er',
]
TERMS = {"Katze": "Felis", "mein Freund": "Amicus meus"}
TAG = regex.compile(r"<(/?)(b|i|a)(?: href='x')?>")


@pytest.fixture(scope="module", params=["words", "subwords", "nothing"])
def wild(request):
    return translator(wild_model, request.param, glossary=TERMS)


def lines(*others):
    return st.lists(st.sampled_from([*WORDS * 2, *others]), min_size=1, max_size=12).map(" ".join)


def tagged(inner):
    tags = st.sampled_from(["<b>{}</b>", "<i>{}</i>", "<a href='x'>{}</a>", "{}"])
    return st.builds(str.format, tags, st.lists(inner, min_size=1, max_size=3).map(" ".join))


@settings(max_examples=60)
@given(lines(*SPANS, *TERMS))
def test_spans_numbers_and_terms_come_through_once_each(wild, line):
    (output,) = wild.translate([line])
    for span in SPANS:
        assert output.count(span) == line.count(span)
    for source, target in TERMS.items():
        assert output.count(target) == line.count(source)


@settings(max_examples=50)
@given(st.recursive(st.sampled_from([*WORDS, "🍕", "%s"]), tagged, max_leaves=12), st.booleans())
def test_tags_stay_well_nested(wild, line, html):
    def parents(text):
        stack, found = [], []
        for closes, name in TAG.findall(text):
            if closes:
                assert stack.pop() == name
            else:
                found.append((*stack, name))
                stack.append(name)
        assert not stack
        return sorted(found)

    assert parents(wild.translate([line], html=html)[0]) == parents(line)


@given(
    st.lists(
        st.sampled_from([*SPANS[:18], "-->", "00:01:02,500", "...", "\u200b", "\t"]), max_size=6
    )
)
def test_a_line_without_words_comes_back_as_it_is(wild, parts):
    assert wild.translate([" ".join(parts)]) == [" ".join(parts)]


@settings(max_examples=60)
@given(
    st.text(
        st.sampled_from("ab Ä ß1.,:!?'\"„“()[]{}<>/*_&;%-\n\t\u200b\u0301猫。ا\U00040000")
        | st.characters(codec="utf-8")
    )
)
def test_any_text_keeps_its_line_breaks(wild, text):
    (output,) = wild.translate([text])
    assert output.count("\n") == text.count("\n")
    assert bool(output.strip()) == bool(text.strip())
    assert output.count("\U00040000") == text.count("\U00040000")


@given(
    st.lists(
        st.sampled_from(
            ["Es regnet.", "Wo ist Tom?", "Er hat 7 Bücher!", "„Tom kommt.“", "Anna mag %s."]
        ),
        min_size=2,
        max_size=5,
    )
)
def test_sentences_on_a_line_are_translated_as_alone(sentences):
    loaded = translator(small_model)
    assert loaded.translate([" ".join(sentences)]) == [" ".join(loaded.translate(sentences))]


@pytest.mark.parametrize("readable", ["(", ")", "[)„", "“]«"])
@settings(max_examples=25)
@given(line=lines("(1)", "[rot]", "„das“", "«Tom»", "(", "]"))
def test_a_model_may_read_only_one_of_two_brackets(readable, line):
    class Partial(type(lexicons(True)[0])):
        def __init__(self):
            vars(self).update(vars(lexicons(True)[0]))
            self.reads = lambda mark: mark in readable or lexicons(True)[0].reads(mark)

    model = Model(small_model, ("de", "en"))
    model.lexicons = Partial(), lexicons(True)[1]
    (output,) = Translator(model).translate([f"Das (1) ist {line}"])
    assert output.count("(1)") == 1 + line.count("(1)")
