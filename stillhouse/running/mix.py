"""A training's corpora as ids, and the settings that follow from them. Neither needs torch."""

from dataclasses import asdict
from functools import cache
from importlib.resources import files
from typing import Any

from stillhouse.files import digest
from stillhouse.model.sequences import SPECIAL_IDS, Sequences
from stillhouse.model.settings import stored
from stillhouse.model.training.batching import Pairs
from stillhouse.model.training.resolved import resolve
from stillhouse.plan.plan import Plan
from stillhouse.plan.steps import Step, Train


def load_mix(plan: Plan, step: Train) -> list[Pairs]:
    mix = []
    for part in step.mix:
        sides = [Sequences.load(plan.folder(part.corpus) / name) for name in ("source", "target")]
        source, target = reversed(sides) if part.backward else sides
        tags = tuple(SPECIAL_IDS + slot for slot in part.direction.tags)
        mix.append(Pairs(source, target, tags, part.oversample, bool(part.backward)))
    return mix


def resolved_settings(plan: Plan, step: Step) -> dict[str, Any] | None:
    if not isinstance(step, Train) or step.pretrained:
        return None
    settings, _ = resolve(step.training, load_mix(plan, step), step.seed, bool(step.parent))
    return {key: stored(key, value) for key, value in asdict(settings).items() if value is not None}


@cache
def rules_digest() -> str:
    """While this stays the same, finished trainings need not be resolved again."""
    folder = files("stillhouse.model.training")
    return digest([(folder / name).read_text("utf-8") for name in ("resolved.py", "batching.py")])
