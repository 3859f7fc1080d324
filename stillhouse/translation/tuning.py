"""Choosing a model's decoding on dev: a length penalty for beam search, or minimum Bayes risk."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from stillhouse.backends.protocol import Options
from stillhouse.backends.registry import load_backend
from stillhouse.backends.stored_search import TUNING, write_search
from stillhouse.corpora.lines import Pair
from stillhouse.evaluation.metrics import METRICS
from stillhouse.evaluation.scoring import corpus_score
from stillhouse.files import write_json
from stillhouse.model.settings import Search
from stillhouse.translation.translator import Translator

log = logging.getLogger(__name__)

ALPHAS, SAMPLES = (0.6, 1.0, 1.5, 2.0), 32
MOST_PAIRS = 500
_SAMPLING_MUST_GAIN = 0.5  # since it takes several times as long
_WIDEST_FAST_BEAM = 3  # whoever asks for so narrow a beam wants speed


def candidates(given: Search) -> list[Search]:
    alphas = (given.alpha, *ALPHAS) if given.beam > 1 else (given.alpha,)
    beams = [replace(given, alpha=alpha, samples=None) for alpha in dict.fromkeys(alphas)]
    if given.beam <= _WIDEST_FAST_BEAM and not given.samples:
        return beams
    return [*beams, replace(given, samples=given.samples or SAMPLES)]


def tune_search(
    models: Sequence[Path],
    options: Options,
    pairs: Sequence[Pair],
    metrics: Sequence[str],
    out: Path,
    raw: bool,
) -> None:
    """Writes the search with the best mean of the metrics, and `tuning.json` with all scores."""
    count = min(len(pairs), MOST_PAIRS)
    spread = (pairs[number * len(pairs) // count] for number in range(count))
    sources, references = zip(*spread, strict=True)
    searches, scores = candidates(options.search), {}
    for search in searches:
        backend = load_backend(models, replace(options, search=search))
        found, language = Translator(backend, raw=raw).translate(sources), backend.languages[1]
        lowercase = all(text == text.lower() for text in found)
        scores[search] = fmean(
            corpus_score(name, found, references, language, lowercase) for name in metrics
        )
    sign = 1 if METRICS[metrics[0]].higher_is_better else -1
    best = max(searches, key=lambda s: sign * scores[s] - _SAMPLING_MUST_GAIN * bool(s.samples))
    log.info("Chose %s", best)
    write_search(out, best)
    by_name = {str(search): score for search, score in scores.items()}
    write_json(out / TUNING, {"lines": len(sources), "metrics": metrics, "scores": by_name})
