"""BLEU and chrF, by sacreBLEU, with the checks that its API leaves out."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric

from stillhouse.errors import UserError
from stillhouse.files import read_lines, write_json
from stillhouse.text.languages import base_language, uses_spaces
from stillhouse.text.tokeniser import Tokeniser

STATISTICS = "statistics.npz"

_CHINESE = {"zh", "yue", "wuu", "lzh"}
# These end sentences or clauses with marks of their own, such as the danda.
_OWN_PUNCTUATION = {
    "hi", "bn", "mr", "mar", "ne", "nep", "npi", "pa", "pan", "or", "ori", "ory", "as", "asm", "sa",
    "san", "mai", "bho", "ar", "fa", "fas", "pes", "ur", "urd", "ps", "pus", "sd", "snd", "ckb",
    "ug", "uig", "am", "amh", "ti", "tir", "hy", "hye",
}  # fmt: skip


def bleu_tokeniser(language: str) -> str:
    """sacreBLEU's default, `13a`, needs spaces between words and splits only ASCII punctuation."""
    base = base_language(language)
    if not uses_spaces(base):
        return "zh" if base in _CHINESE else "char"
    return "intl" if base in _OWN_PUNCTUATION else "13a"


def corpus_bleu(
    hypotheses: Iterable[str], references: Iterable[str], language: str, lowercase: bool = False
) -> float:
    metric = _bleu(language, lowercase)
    return _score(metric, _statistics(metric, *_aligned(hypotheses, references)))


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


def score_translation(translation_folder: Path, references: Path, language: str, out: Path) -> None:
    """Writes `score.json`, and each metric's sentence statistics for resampling."""
    tokeniser = Tokeniser(language, "classic", True)

    def tokenised(lines: list[str]) -> list[str]:
        return [" ".join(tokeniser.tokenise(line)) for line in lines]

    translations, tokens = (translation_folder / n for n in ("translations.txt", "tokens.txt"))
    plain = _aligned(read_lines(translations), read_lines(references), translations, references)
    own_tokens = read_lines(tokens) if tokens.exists() else tokenised(plain[0])
    moses = _aligned(own_tokens, tokenised(plain[1]), tokens, references)
    measures = {
        "bleu": (_bleu(language), plain),
        "chrf": (CHRF(), plain),
        "tokenised_bleu": (BLEU(tokenize="none", lowercase=True, force=True), moses),
    }
    statistics = {name: _statistics(metric, *sides) for name, (metric, sides) in measures.items()}
    scores = {name: _score(metric, statistics[name]) for name, (metric, _) in measures.items()}
    signatures = {name: str(metric.get_signature()) for name, (metric, _) in measures.items()}
    write_json(out / "score.json", {**scores, "lines": len(plain[1]), "signatures": signatures})
    np.savez_compressed(out / STATISTICS, **statistics)  # type: ignore[arg-type]


def _bleu(language: str, lowercase: bool = False) -> BLEU:
    return BLEU(tokenize=bleu_tokeniser(language), lowercase=lowercase, force=True)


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


def _statistics(metric: Metric, hypotheses: list[str], references: list[str]) -> np.ndarray:
    """(sentences, counts), from the call that sacreBLEU's own significance tests use."""
    # In blocks, because sacreBLEU holds the n-grams of all the references that it is given.
    blocks = (slice(start, start + 1000) for start in range(0, len(references), 1000))
    counts = (metric._extract_corpus_statistics(hypotheses[b], [references[b]]) for b in blocks)
    return np.concatenate([np.array(block, dtype=np.int32) for block in counts])


def _score(metric: Metric, statistics: np.ndarray) -> float:
    # Rounding in exp(log(100)) puts a perfect BLEU a hair above 100.
    return min(metric._compute_score_from_stats(statistics.sum(0).tolist()).score, 100.0)
