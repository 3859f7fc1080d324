"""Every metric, by the name that a config gives it."""

from stillhouse.evaluation.metrics.base import Measure, Metric
from stillhouse.evaluation.metrics.bleu import Bleu, TokenisedBleu
from stillhouse.evaluation.metrics.chrf import Chrf
from stillhouse.evaluation.metrics.ter import Ter

_METRICS = (
    Bleu("bleu", "BLEU", "sacreBLEU on detokenised text", higher_is_better=True),
    Chrf("chrf", "chrF", "sacreBLEU's chrF2", higher_is_better=True),
    Chrf("chrf++", "chrF++", "sacreBLEU's chrF2 with word bigrams", True, word_order=2),
    Ter("ter", "TER", "sacreBLEU's translation edit rate, where lower is better"),
    TokenisedBleu("tokenised_bleu", "Tokenised BLEU", "on lowercased tokens", True),
)
_COSTS = (
    Measure("parameters", "Parameters", "weights that are shared count once"),
    Measure("size", "Size (MB)", "the weights on disk"),
    Measure("decode_seconds", "Time (s)", "to translate the test set, without loading"),
)
METRICS: dict[str, Metric] = {metric.name: metric for metric in _METRICS}
MEASURES: dict[str, Measure] = {measure.name: measure for measure in (*_METRICS, *_COSTS)}
# Every translation is scored with these, and with another only if a table shows it.
STANDARD = ("bleu", "chrf", "tokenised_bleu")
