"""Scoring translations, with the checks that sacreBLEU's API leaves out."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from stillhouse.errors import UserError
from stillhouse.evaluation.metrics import METRICS
from stillhouse.evaluation.metrics.base import Metric, Sentences
from stillhouse.evaluation.metrics.bleu import Bleu
from stillhouse.files import read_lines, write_json

STATISTICS = "statistics.npz"


def corpus_score(
    metric: str,
    hypotheses: Iterable[str],
    references: Iterable[str],
    language: str,
    lowercase: bool = False,
) -> float:
    sides = _aligned(hypotheses, references)
    if lowercase:
        sides = [line.lower() for line in sides[0]], [line.lower() for line in sides[1]]
    return METRICS[metric].score(METRICS[metric].statistics(Sentences(language, *sides)).sum(0))


def corpus_bleu(
    hypotheses: Iterable[str], references: Iterable[str], language: str, lowercase: bool = False
) -> float:
    return corpus_score("bleu", hypotheses, references, language, lowercase)


def reference_length(references: Sequence[str]) -> float:
    """Of the median reference, in BLEU's tokens."""
    tokenise = Bleu("", "", "").scorer(Sentences("", [], list(references))).tokenizer
    return median(len(tokenise(line).split()) for line in references)


def closeness(
    hypotheses: Iterable[str], references: Iterable[str], language: str
) -> dict[str, float]:
    """How near a teacher's translations are to the references that it may have trained on.

    Case and spacing do not count, so that a lowercasing teacher cannot hide what it memorised.
    """
    translations, originals = _aligned(hypotheses, references)
    identical = sum(
        "".join(translation.lower().split()) == "".join(original.lower().split())
        for translation, original in zip(translations, originals, strict=True)
    )
    return {
        "pairs": len(originals),
        "bleu": corpus_bleu(translations, originals, language, lowercase=True),
        "identical": identical / len(originals),
    }


def read_sentences(
    folder: Path,
    sides: Sequence[Path],
    languages: tuple[str, str],
    more_references: Sequence[Path] = (),
    excluded: Collection[int] = (),
) -> Sentences:
    """The translations in `folder` beside their set, without the `excluded` lines."""
    sources, references = sides
    left_out = set(excluded)

    def kept(whole: Iterable[str]) -> list[str]:
        return [line for number, line in enumerate(whole) if number not in left_out]

    def lines(path: Path) -> list[str]:
        return kept(_aligned(read_lines(path), read_lines(references), path, references)[0])

    normalised = Sentences(
        language=languages[1],
        hypotheses=lines(folder / "translations.txt"),
        references=lines(references),
        tokens=lines(path) if (path := folder / "tokens.txt").exists() else None,
        more_references=[lines(path) for path in more_references],
        sources=lines(sources),
        source_language=languages[0],
    )
    written = replace(normalised, hypotheses=kept(read_lines(folder / "translations.txt")))
    if written == normalised:
        return normalised
    # Another system's file is not penalised for its Unicode form. Where that costs it nothing, it
    # is scored as it is, and so gets the figure that its makers published.
    chrf = METRICS["chrf"]
    return max(written, normalised, key=lambda each: chrf.score(chrf.statistics(each).sum(0)))


def write_score(sentences: Sentences, metrics: Sequence[Metric], out: Path) -> None:
    """Writes `score.json`, and each metric's sentence statistics for resampling."""
    statistics = {metric.name: metric.statistics(sentences) for metric in metrics}
    record = {
        **{metric.name: metric.score(statistics[metric.name].sum(0)) for metric in metrics},
        "lines": len(sentences.references),
        "reference_length": reference_length(sentences.references),
        "signatures": {metric.name: metric.signature(sentences) for metric in metrics},
    }
    write_json(out / "score.json", record)
    np.savez_compressed(out / STATISTICS, **statistics)  # type: ignore[arg-type]


def _aligned(
    hypotheses: Iterable[str],
    references: Iterable[str],
    hypotheses_name: object = "the translation",
    references_name: object = "the reference",
) -> tuple[list[str], list[str]]:
    """Both sides in NFC. sacreBLEU neither normalises them nor compares their lengths."""
    left, right = (
        [unicodedata.normalize("NFC", line) for line in side] for side in (hypotheses, references)
    )
    if len(left) != len(right) or not right:
        raise UserError(
            f"Cannot score: {hypotheses_name} has {len(left):,} lines and {references_name} has "
            f"{len(right):,}. They need the same number, and at least one."
        )
    return left, right
