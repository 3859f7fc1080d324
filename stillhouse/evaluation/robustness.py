"""What a perturbation of a test set costs a system."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass

from stillhouse.evaluation.scoring import corpus_score
from stillhouse.text.languages import uses_spaces
from stillhouse.text.perturbations import UNPUNCTUATED, Probe, without_final_punctuation

_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class Robustness:
    bleu: float  # ignoring case
    change: float  # from the clean translations, joined or cut as the references are
    digits_kept: float | None  # in percent, of the digit strings that source and reference share
    spans_kept: float | None  # in percent


def measure(
    perturbation: str,
    probes: Sequence[Probe],
    translations: Sequence[str],
    clean: Sequence[str],
    references: Sequence[str],
    language: str,
    excluded: Container[int] = (),
) -> Robustness:
    """`translations` are those of the probes. `clean` and `references` follow the test set."""

    def like(probe: Probe, lines: Sequence[str]) -> str:
        text = (" " * uses_spaces(language)).join(lines[line] for line in probe.lines)
        return without_final_punctuation(text) if perturbation == UNPUNCTUATED else text

    ours, before, right = [], [], []
    digits, found = 0, 0
    spans = []
    for probe, translation in zip(probes, translations, strict=True):
        if any(line in excluded for line in probe.lines):
            continue
        if probe.span:
            spans.append(translation.count(probe.span) == 1)
            translation = translation.replace(probe.span, " ")
        if perturbation == UNPUNCTUATED:
            translation = without_final_punctuation(translation)
        ours.append(translation)
        before.append(like(probe, clean))
        right.append(like(probe, references))
        shared = _digit_strings(probe.source) & _digit_strings(right[-1])
        digits, found = (
            digits + shared.total(),
            found + (shared & _digit_strings(translation)).total(),
        )
    bleu, baseline = (corpus_score("bleu", each, right, language, True) for each in (ours, before))
    return Robustness(
        bleu, bleu - baseline, _percent(found, digits), _percent(sum(spans), len(spans))
    )


def _digit_strings(text: str) -> Counter[str]:
    return Counter(_DIGITS.findall(text))


def _percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None
