import pytest

from stillhouse.evaluation.robustness import measure
from stillhouse.text.perturbations import PERTURBATIONS, perturbed

LINES = [f"The train to Platform {n} leaves at noon today." for n in range(10, 40)]


@pytest.mark.parametrize("name", PERTURBATIONS)
def test_a_perfect_system_loses_nothing(name):
    probes = perturbed(name, LINES, "en")
    assert [line for probe in probes for line in probe.lines] == list(range(30))
    assert ([probe.source for probe in probes] == LINES) == (name == "clean")
    outputs = [" ".join([probe.span, *(LINES[n] for n in probe.lines)]) for probe in probes]
    found = measure(name, probes, outputs, LINES, LINES, "en")
    assert (found.bleu, found.change) == pytest.approx((100, 0))
    assert (found.digits_kept, found.spans_kept) == (100, 100 if name == "inserted span" else None)


def test_lost_spans_digits_and_words_count_unless_their_lines_are_excluded():
    probes = perturbed("inserted span", LINES, "en")
    outputs = ["The train leaves."] * 6 + [probe.source for probe in probes[6:]]
    found = measure("inserted span", probes, outputs, LINES, LINES, "en")
    assert (found.digits_kept, found.spans_kept) == (80, 80)
    assert found.change == pytest.approx(found.bleu - 100)
    assert found.change < -10
    assert measure("inserted span", probes, outputs, LINES, LINES, "en", range(6)).spans_kept == 100
