"""What went into the experiment: data, settings and software."""

import io
import json
import platform
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from stillhouse.corpora.settings import SPLITS
from stillhouse.files import read_json, sha256
from stillhouse.plan.plan import RECORD, Plan
from stillhouse.plan.steps import Download, ImportText, Step, Train
from stillhouse.report.measurements import Measurements
from stillhouse.report.summaries import grouped

PACKAGES = (
    "stillhouse", "snakemake", "torch", "sacrebleu", "sacremoses", "subword-nmt", "ctranslate2",
    "numpy", "pandas",
)  # fmt: skip
_URL = re.compile(r'(?P<scheme>://)([^\s"\\/]*@)?(?P<place>[^\s"\\?]*)(\?[^\s"\\]*)?')


@dataclass(frozen=True)
class Checksum:
    corpus: str
    file: str
    sha256: str


def checksums(plan: Plan) -> Iterator[Checksum]:
    for name, corpus in plan.read.items():
        for file in corpus.local:
            yield Checksum(name, file.path, file.sha256)
        for download in corpus.downloads:
            digest = download.sha256 or sha256(plan.folder(download) / download.name)
            yield Checksum(name, download.name, digest)
        if not corpus.local and not corpus.downloads:
            for path in sorted(plan.folder(corpus).iterdir()):
                if path.stem in SPLITS:
                    yield Checksum(name, f"{path.name} (generated)", sha256(path))
    for step in plan.steps.values():
        if isinstance(step, ImportText):
            name = step.file.name if isinstance(step.file, Download) else step.file.path
            yield Checksum(step.corpus.label, name, step.file.sha256 or "")


def versions() -> dict[str, str]:
    found = {"Python": platform.python_version()}
    for package in PACKAGES:
        installed = next(iter(metadata.distributions(name=package)), None)
        found[package] = installed.version if installed else "(version unknown)"
    return found


def made_with(measurements: Measurements) -> dict[str, list[str]]:
    """The steps that each set of software made. They are named where their kind's are not alike."""

    def versions_of(step: Step) -> tuple[str, int]:
        record = measurements.record(step, RECORD)
        software = record.get("software", {"stillhouse": "0.1.0"})
        return " · ".join(map(" ".join, software.items())), record.get("version", 1)

    found = defaultdict(list)
    for kind, steps in grouped(measurements.plan.lasting_steps, lambda step: step.kind()).items():
        for (software, version), alike in grouped(steps, versions_of).items():
            names = f" ({'; '.join(s.label for s in alike)})" if len(alike) < len(steps) else ""
            found[software].append(f"{kind}\N{NO-BREAK SPACE}v{version}{names}")
    return found


def commits() -> dict[str, str]:
    """Of the working directory, and of Stillhouse where it runs from a clone of its own."""
    clone = Path(__file__).parents[3]
    found = {"commit": _commit(Path.cwd())}
    if (clone / ".git").exists() and (own := _commit(clone)) != found["commit"]:
        found["Stillhouse commit"] = own
    return {name: commit for name, commit in found.items() if commit}


def _commit(folder: Path) -> str:
    command = ["git", "describe", "--always", "--exclude=*", "--abbrev=10", "--dirty= with changes"]
    try:
        return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""


def resolved_config(plan: Plan) -> str:
    # The report is made to be passed on, and a URL may hold a password or a token.
    public = _URL.sub(r"\g<scheme>\g<place>", plan.config.model_dump_json())
    return _yaml(json.loads(public))


def resolved_systems(plan: Plan) -> dict[str, str]:
    """Every setting of each system's stages, with the defaults filled in."""
    by_system = grouped(plan.trained, lambda trained: trained.system.name)
    return {name: _yaml(_settings(plan, seeds[0].stages)) for name, seeds in by_system.items()}


def _settings(plan: Plan, stages: tuple[Train, ...]) -> dict[str, Any]:
    last, vocabulary = stages[-1], stages[-1].vocabulary
    trainings = [
        read_json(plan.folder(stage) / "history.json").get("settings", {})
        | {name: value for name, value in asdict(stage.training).items() if value is not None}
        for stage in stages
    ]
    settings = {
        "text": vocabulary and read_json(plan.folder(vocabulary) / "vocabulary.json")["text"],
        "model": last.architecture and asdict(last.architecture),
        "pretrained": last.pretrained and last.pretrained.model_dump(exclude_defaults=True),
        "permute": last.permutation and asdict(last.permutation),
        **{f"stage {number}": each for number, each in enumerate(trainings, 1)},
    }
    return {name: value for name, value in settings.items() if value}


def _yaml(value: dict[str, Any]) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.width, yaml.sort_base_mapping_type_on_output = 100, False  # type: ignore[assignment]
    yaml.dump(json.loads(json.dumps(value)), text)  # without tuples, and so without aliases
    return text.getvalue()
