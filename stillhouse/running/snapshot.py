"""An experiment as it stood when its run began. Jobs read this, never the user's config."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from stillhouse.files import digest, read_json, write_if_changed
from stillhouse.plan.plan import Plan

STATE = Path(".snakemake/stillhouse")


def index_beside(snapshot: Path) -> Path:
    return Path(snapshot).with_suffix(".sqlite")


@dataclass
class Snapshot:
    config: dict[str, Any]
    facts: dict[str, Any] = field(default_factory=dict)  # of FileMetadata
    gpus: list[str] | None = None  # the GPUs that jobs share out; None where a cluster does that
    cores: int | None = None  # likewise
    forced: list[str] = field(default_factory=list)  # the keys of the steps to do again regardless
    quiet: bool = False  # whether the run shows its jobs' progress for them

    @classmethod
    def load(cls, path: Path) -> "Snapshot":
        return cls(**read_json(path))

    def save(self) -> Path:
        path = (STATE / f"{digest(asdict(self))}.json").absolute()
        write_if_changed(path, json.dumps(asdict(self), ensure_ascii=False))
        return path

    def plan(self) -> Plan:
        # Most jobs read their part of the plan from its index, and need none of these.
        from stillhouse.config.experiment import Config
        from stillhouse.config.load import validate
        from stillhouse.plan.build import build_plan
        from stillhouse.plan.metadata import FileMetadata

        return build_plan(validate(Config, self.config), FileMetadata(self.facts))
