"""The top level of a config."""

from typing import Any, Literal

from pydantic import Field

from stillhouse.config.metrics import OwnMetric
from stillhouse.config.system import Decoding
from stillhouse.config.tables import Table
from stillhouse.corpora.settings import Corpus
from stillhouse.settings import Name, Seeds, Settings


class Compute(Settings):
    """How work is spread over the machine. Only `shards` renames a step when it changes."""

    device: Literal["auto", "cpu", "cuda"] = "auto"
    """`auto` uses the GPUs present, else the CPU. `cuda` refuses to run without a GPU."""
    training_threads: int | None = Field(None, ge=1)
    """CPU threads for one training. Unset, `--cores` is shared between the trainings that can
    run side by side, up to 8 each; on a cluster, 4. A job on a local GPU takes one."""
    translation_threads: int = Field(2, ge=1)
    """CPU threads for one translation, within `--cores`."""
    gpus_per_training: int = Field(1, ge=1)
    """GPUs that one training spans. `training.accumulate` must be a multiple of it."""
    jobs_per_gpu: int = Field(1, ge=1)
    """Jobs that share one local GPU."""
    shards: int = Field(4, ge=1, le=1000)
    """Jobs that a corpus's forward translation is cut into."""
    save_minutes: float = Field(5, gt=0)
    """How often a training saves the state that it resumes from."""
    tensorboard: bool = False
    """Write learning curves under `tensorboard/`. Needs the `tensorboard` extra."""


class Config(Settings):
    output: str = Field("results", min_length=1, pattern=r"^[^{}]*$")
    """The folder for everything that is made."""
    seeds: Seeds = (1,)
    """Each system is trained once for each seed."""
    corpora: dict[Name, Corpus] = Field(min_length=1)
    """The parallel corpora, by name."""
    # A system is validated after the defaults and its grid are merged in.
    defaults: dict[str, Any] = Field(default_factory=dict)
    """Settings that every system inherits."""
    systems: dict[Name, dict[str, Any]] = Field(min_length=1)
    """What is trained, by name."""
    decodings: dict[Name, Decoding] = Field(default_factory=dict)
    """How test sets are translated. Unset: `greedy`, `beam` (5) and `ensemble` (5 variations)."""
    metrics: dict[Name, OwnMetric] = Field(default_factory=dict)
    """Metrics of your own, by name. Each one scores every result."""
    tables: dict[Name, Table] = Field(default_factory=dict)
    """The comparison tables. Unset, one of quality and one of size and speed."""
    robustness: bool = False
    """Add the table `robustness`: each system on perturbed test sets, such as in capitals."""
    compute: Compute = Compute()
    """How work is spread over the machine."""
