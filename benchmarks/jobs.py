"""What a worker is told and what it answers. Peers import this, so it needs only numpy."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from stillhouse.model.sequences import Sequences
from stillhouse.model.settings import Architecture

SEED = 1
BEAM = 5
MERGES = 10_000
DROPOUT = 0.1
LABEL_SMOOTHING = 0.1


@dataclass(frozen=True)
class Corpus:
    """A prepared corpus: every toolkit reads the same subwords from it."""

    folder: Path
    languages: tuple[str, str]

    def text(self, split: str, side: int = 0) -> Path:
        return self.folder / f"{split}.{self.languages[side]}"

    def tokens(self, split: str, side: int = 0) -> Path:
        return self.folder / f"{split}.tokens.{self.languages[side]}"

    def subwords(self, split: str, side: int = 0) -> Path:
        return self.folder / f"{split}.subwords.{self.languages[side]}"

    def ids(self, split: str, side: int = 0) -> Path:
        return self.folder / f"{split}.{side}"

    def sides(self, split: str) -> tuple[Sequences, Sequences]:
        return Sequences.load(self.ids(split, 0)), Sequences.load(self.ids(split, 1))

    @property
    def symbols(self) -> Path:
        """The joint dictionary, without its special symbols."""
        return self.folder / "source.subwords"


@dataclass(frozen=True)
class TrainJob:
    corpus: Corpus
    architecture: Architecture
    batch_tokens: int
    optimizer: Literal["adam", "muon"] = "adam"
    dropout: float = DROPOUT
    bf16: bool = True
    autocast: bool = False  # Eole's choice: float32 weights under autocast, or bf16 weights
    permute: bool = False
    device: str = "cpu"
    warm_updates: int = 0  # made before the first timed lap; with 0 the whole training is one lap
    lap_seconds: float = 1.0
    epochs: float = 100
    out: Path | None = None  # if set, training runs on after the last lap and saves its model here


@dataclass(frozen=True)
class FineTuneJob:
    model: Path  # in Hugging Face's format
    pairs: list[tuple[str, str]]  # English and German
    epochs: int
    consistency: float | None = None  # only ours has R-Drop
    warm_updates: int = 0  # these three are as in a TrainJob
    lap_seconds: float = 5.0
    out: Path | None = None


@dataclass(frozen=True)
class SearchJob:
    model: Path
    laps: tuple[list[str], ...] = ()  # the lines of each lap; the first only warms up
    beam: int = BEAM
    variations: int = 1
    batch_size: int | None = None
    workers: int = 1  # how many share the threads, where a peer leaves that to its user
    bf16: bool = True
    device: str = "cpu"


@dataclass(frozen=True)
class Lap:
    seconds: float
    amount: float  # target tokens trained on, or sentences translated
    megabytes: float  # the process's peak resident memory so far
    lines: list[str] = field(default_factory=list)


def fairseq_options(shape: Architecture) -> list[str]:
    options = "--arch transformer --share-all-embeddings"
    for stack, layers in ("encoder", shape.encoder_layers), ("decoder", shape.decoder_layers):
        options += f" --{stack}-layers {layers} --{stack}-embed-dim {shape.width}"
        options += f" --{stack}-ffn-embed-dim {shape.feed_forward}"
        options += f" --{stack}-normalize-before" * (shape.norm == "pre")
        options += f" --{stack}-attention-heads {shape.heads}"
    return options.split()
