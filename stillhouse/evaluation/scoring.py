"""Scoring translations, with the checks that sacreBLEU's API leaves out."""

import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from stillhouse.errors import UserError
from stillhouse.evaluation.metrics import METRICS
from stillhouse.evaluation.metrics.base import Sentences
from stillhouse.evaluation.metrics.bleu import Bleu
from stillhouse.files import read_lines, write_json

STATISTICS = "statistics.npz"


def corpus_bleu(
    hypotheses: Iterable[str], references: Iterable[str], language: str, lowercase: bool = False
) -> float:
    metric = Bleu("", "", "", lowercase=lowercase)
    return metric.score(
        metric.statistics(Sentences(language, *_aligned(hypotheses, references))).sum(0)
    )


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


def score_translation(
    folder: Path, references: Path, language: str, metrics: Sequence[str], out: Path
) -> None:
    """Writes `score.json`, and each metric's sentence statistics for resampling."""

    def beside_references(path: Path) -> tuple[list[str], list[str]]:
        return _aligned(read_lines(path), read_lines(references), path, references)

    tokens = beside_references(path)[0] if (path := folder / "tokens.txt").exists() else None
    sentences = Sentences(language, *beside_references(folder / "translations.txt"), tokens)
    statistics = {name: METRICS[name].statistics(sentences) for name in metrics}
    scores = {name: METRICS[name].score(statistics[name].sum(0)) for name in metrics}
    signatures = {name: METRICS[name].signature(sentences) for name in metrics}
    lines = len(sentences.references)
    write_json(out / "score.json", {**scores, "lines": lines, "signatures": signatures})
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
