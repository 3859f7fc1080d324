"""What can be set about a model, its training and its search.

These are plain dataclasses without torch, so the config declares them once and loads quickly.
A field's metadata holds its description and bounds.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self


def setting(default: Any, description: str, **bounds: float) -> Any:
    return field(default=default, metadata={"description": description, **bounds})


@dataclass(frozen=True)
class Architecture:
    encoder_layers: int = setting(4, "Depth of the encoder.", ge=1, le=1000)
    decoder_layers: int = setting(4, "Depth of the decoder.", ge=1, le=1000)
    width: int = setting(128, "Size of the embeddings and of each layer's output.", ge=2)
    feed_forward: int = setting(256, "Inner size of the feed-forward blocks.", ge=1)
    heads: int = setting(4, "Attention heads.", ge=1)
    norm: Literal["pre", "post"] = setting("pre", "Normalise before or after each block.")
    tie: Literal["all", "output", "none"] = setting(
        "all",
        "Which embeddings share weights: all three, the decoder's input and output, or none. "
        "With a dictionary per side the default is `output`.",
    )

    def __post_init__(self) -> None:
        if self.width % self.heads or self.width % 2:
            raise ValueError(
                f"width {self.width} must be even and a multiple of heads ({self.heads})"
            )

    def allows(self, name: str, value: Any) -> bool:
        """Whether a child of this model may have that value: the same, or a smaller size."""
        own = getattr(self, name)
        return bool(value == own if name in ("norm", "tie") else value <= own)


PRESETS = {
    "tiny": Architecture(4, 4, 128, 256, 4),
    "small": Architecture(6, 2, 192, 512, 4),
    "student": Architecture(6, 1, 192, 512, 4),
    "iwslt": Architecture(6, 6, 512, 1024, 4),
    "base": Architecture(6, 6, 512, 2048, 8),
}


@dataclass(frozen=True)
class Variation:
    """The order in which each stack's layers run, counted from 0."""

    encoder: tuple[int, ...] = field(metadata={"description": "Order of the encoder's layers."})
    decoder: tuple[int, ...] = field(metadata={"description": "Order of the decoder's layers."})


@dataclass(frozen=True)
class Permutation:
    order: Literal["random", "set"] = setting(
        "random", "At each update draw any valid order, or one from a fixed list."
    )
    encoder_pools: tuple[int, ...] | None = setting(
        None, "Sizes of the encoder's pools. Unset, all its layers form one pool."
    )
    decoder_pools: tuple[int, ...] | None = setting(
        None, "Sizes of the decoder's pools. Unset, all its layers form one pool."
    )
    set_size: int = setting(5, "How many variations set order draws from the seed.", ge=1)
    variations: tuple[Variation, ...] | None = setting(
        None, "Your own list for set order, in place of a drawn one."
    )


LEAST_BLEU = 5  # below it, BLEU hangs on a handful of matching 4-grams


@dataclass(frozen=True)
class Training:
    optimizer: Literal["muon", "adam"] = setting(
        "muon", "Muon with linear decay, or the papers' Adam with inverse square root decay."
    )
    learning_rate: float | None = setting(
        None,
        "Peak rate. Unset, 0.0005 for Adam. For Muon 0.01, or 0.004 where a model goes on from a "
        "parent or a stage, with a corpus that is not small.",
        gt=0,
    )
    warmup_updates: int | None = setting(
        None,
        "Updates until the peak rate. Unset, 8% of the run for Muon, and for Adam 20% or 4,000, "
        "whichever is fewer.",
        ge=0,
    )
    weight_decay: float | None = setting(
        None, "Unset, 0 for Adam, and for Muon from 0.5 down to 0.05 as the corpus grows.", ge=0
    )
    clip_norm: float = setting(1.0, "Largest gradient norm; 0 turns clipping off.", ge=0)
    epochs: int | None = setting(
        None,
        "Passes over the training mix. With `updates` also unset, the length follows the corpus.",
        ge=1,
    )
    updates: int | None = setting(None, "Most updates. The nearer of the two limits holds.", ge=1)
    length: float | None = setting(
        None,
        "With those two unset, a factor on the length that follows the corpus.",
        gt=0,
        le=1000,
    )
    batch_tokens: int | None = setting(
        None,
        "Tokens in a batch, on its longer side, with padding. Unset, it follows the corpus.",
        ge=8,
    )
    accumulate: int = setting(1, "Batches in one update, over all GPUs together.", ge=1)
    dropout: float | None = setting(
        None, "On embeddings and on each block's output. Unset, it follows the corpus.", ge=0, lt=1
    )
    consistency: float | None = setting(
        None,
        "Weight of the consistency loss: each batch runs twice, with different dropout, and each "
        "pass learns the other's probabilities.",
        ge=0,
        strict=True,  # `true` would be a weight of 1
    )
    soft_targets: float | None = setting(
        None,
        "Word-level distillation: the share of each target that is the `parent`'s distribution.",
        gt=0,
        le=1,
    )
    label_smoothing: float = setting(0.1, "Probability spread over the vocabulary.", ge=0, lt=1)
    validate_every: int | None = setting(
        None, "Updates between dev scores. Unset, a tenth of the run.", ge=1
    )
    select_by: Literal["auto", "bleu", "chrf", "chrf++", "ter", "loss"] = setting(
        "auto",
        "The dev measure that picks the best checkpoint and stops training. `auto` is BLEU, or "
        f"chrF where no dev BLEU reaches {LEAST_BLEU} or most references have under 4 tokens.",
    )
    patience: int | None = setting(
        None, "Stop after this many dev scores without a gain. Unset, never stop early.", ge=1
    )
    min_gain: float = setting(0.0, "The least improvement that counts as a gain.", ge=0)
    average: int = setting(
        1, "Above 1, average that many last checkpoints in place of keeping the best.", ge=1
    )
    precision: Literal["auto", "float32"] = setting(
        "auto", "`auto` multiplies in bf16 where the hardware has it."
    )

    @property
    def passes(self) -> int:
        """Over each batch."""
        return 2 if self.consistency else 1

    def with_defaults(self, defaults: Mapping[str, Any]) -> Self:
        """Fills the settings that are unset."""
        return replace(self, **{k: v for k, v in defaults.items() if getattr(self, k) is None})


def stored(name: str, value: Any) -> Any:
    """A setting as keys and checkpoints hold it. There `bleu` names the default of `select_by`."""
    renamed = {"auto": "bleu", "bleu": "only bleu"} if name == "select_by" else None
    return renamed.get(value, value) if renamed else value


@dataclass(frozen=True)
class Search:
    beam: int = setting(5, "Beam size; 1 is greedy search.", ge=1, le=256)
    length_penalty: Literal["power", "gnmt"] = setting(
        "power", "Divide scores by length^alpha, or by ((5 + length) / 6)^alpha."
    )
    alpha: float = setting(1.0, "Exponent of the length penalty.", ge=0, le=10)
    precision: Literal["auto", "float32"] = setting(
        "auto", "`auto` multiplies in bf16 where the hardware has it."
    )
    samples: int | None = setting(
        None,
        "Minimum Bayes risk search in place of beam search: draw this many translations, and keep "
        "the one with the best mean chrF against the others.",
        ge=2,
        le=256,
    )

    def __str__(self) -> str:
        if self.samples:
            return f"MBR of {self.samples} samples"
        return f"beam {self.beam}" + f", alpha {self.alpha:g}" * (self.alpha != Search.alpha)
