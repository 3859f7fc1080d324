import pytest
from hypothesis import given
from hypothesis import strategies as st

from stillhouse.text.segments import segments


def cut(line, limit):
    """With an id for each character."""
    found = segments(line, lambda text: list(map(ord, text)), limit)
    return ["".join(map(chr, segment)) for segment in found]


@pytest.mark.parametrize(
    ("expected", "limit"),
    [
        (["It rains. We stay."], 18),
        (["It rains.", "We stay!", "Why?"], 18),
        (['She said "go."', "He went."], 18),
        (["Dr. Roth kam am 3. Mai an.", "Er blieb."], 30),
        (["We had apples, pears etc. and left.", "It was 3.5 km."], 40),
        (["बारिश है।", "हम रुके।"], 12),
        (["it rains .", "we stay at home"], 20),
        (["when it rains,", "we all stay at home"], 20),
        (["So, one two", "three four five"], 20),
    ],
)
def test_cuts_fall_at_the_best_boundary(expected, limit):
    assert cut(" ".join(expected), limit) == expected


@pytest.mark.parametrize(
    "expected",
    [["下雨了。", "「我们不走！」", "好"], ["如果下雨，", "我们就不走了"], ["น้ำน้ำ", "น้ำน้ำ"]],
)
def test_scripts_without_spaces_are_cut_too(expected):
    assert cut("".join(expected), 8) == expected


@given(st.text(st.sampled_from('aB.!,。" \u0301') | st.characters()), st.integers(1, 9))
def test_segments_fit_and_lose_nothing(text, limit):
    line = " ".join(text.split())
    found = cut(line, limit)
    assert all(0 < len(segment) <= limit for segment in found)
    assert "".join(found).replace(" ", "") == line.replace(" ", "")


@pytest.mark.parametrize("unit", ["a", ".", "\u0301", '"', "。", "a, ", "\U0001f1e9"])
def test_work_stays_near_the_length_of_the_line(unit):
    read = []
    segments(unit * 10_000, lambda text: read.append(len(text)) or [0] * len(text), 250)
    assert sum(read) < 10 * read[0]
