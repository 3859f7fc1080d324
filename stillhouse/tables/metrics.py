"""What a cell can show, and how it is labelled."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    meaning: str
    is_score: bool = False  # a score is best when highest, and has intervals and tests

    def format(self, value: float, decimals: int) -> str:
        if self.name == "parameters":
            return f"{value / 1e6:.2f}M" if value >= 1e5 else f"{value:,.0f}"
        return f"{value:.{decimals if self.is_score else 2}f}"


METRICS = {
    metric.name: metric
    for metric in (
        Metric("bleu", "BLEU", "sacreBLEU on detokenised text", True),
        Metric("chrf", "chrF", "sacreBLEU's chrF2", True),
        Metric("tokenised_bleu", "Tokenised BLEU", "on lowercased Moses tokens", True),
        Metric("parameters", "Parameters", "weights that are shared count once"),
        Metric("size", "Size (MB)", "the weights on disk"),
        Metric("decode_seconds", "Time (s)", "to translate the test set, without loading"),
    )
}
SCORES = [name for name, metric in METRICS.items() if metric.is_score]
