"""The steps that train one system at one seed: its corpus mixes and its stages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from stillhouse.config.merge import STAGES
from stillhouse.config.system import narrow
from stillhouse.errors import error_context
from stillhouse.model import permutation as orders
from stillhouse.model.settings import Permutation, Training
from stillhouse.plan.corpora import Corpora, helpers_dev
from stillhouse.plan.grids import Point
from stillhouse.plan.start import ModelSpec, Start, plan_start, tokenised
from stillhouse.plan.steps import Clean, Distil, Encode, Import, Part, Train


@dataclass(frozen=True)
class Stage:
    training: Training
    mix: list[Part]
    dev: str  # a corpus


def plan_stages(
    point: Point,
    seed: int,
    parent: ModelSpec | None,
    pairs: Sequence[Clean | Distil],
    corpora: Corpora,
) -> tuple[ModelSpec, tuple[Train, ...]]:
    """`pairs` has the system's data, then its helpers."""
    system = point.system
    if not parent:  # `defaults` may set it for the students
        unset = {
            key: replace(own, soft_targets=None) for key in STAGES if (own := getattr(system, key))
        }
        point = replace(point, system=(system := system.model_copy(update=unset)))
    names = [use.corpus or "" for use in system.uses]
    check_compute(point, corpora.config.compute.gpus_per_training)
    start = plan_start(point, parent, names, corpora)
    spec = start.spec
    assert spec.vocabulary and spec.architecture
    permutation = system.permute and narrow(system.permute, Permutation)
    if permutation:
        with error_context(f"systems.{point.family}.permute"):
            orders.check(permutation, spec.architecture)
    encoded = [Encode(each.label, tokenised(each, spec.text), spec.vocabulary) for each in pairs]
    stages = _stages(point, list(zip(names, encoded, strict=True)), start, corpora)
    steps: list[Train] = []
    for number, stage in enumerate(stages, 1):
        before = next(iter(spec.models), None)
        assert spec.vocabulary and (before is None or isinstance(before, Train | Import))
        if stage.training.soft_targets and number > 1:
            raise point.error("training.soft_targets", "this needs one stage. Use `transfer: mxt`.")
        steps.append(
            Train(
                stage_label(point, seed, number, len(stages)),
                spec.vocabulary,
                spec.architecture,
                permutation,
                stage.training,
                tuple(stage.mix),
                corpora.sets[stage.dev],
                before,
                seed,
            )
        )
        spec = spec.after(steps[-1])
    return replace(spec, both_ways=(steps[0],)) if start.backward else spec, tuple(steps)


def stage_label(point: Point, seed: int, number: int, stages: int) -> str:
    return f"{point.id.name}, seed {seed}" + f", stage {number} of {stages}" * (stages > 1)


def _stages(
    point: Point, encoded: list[tuple[str, Encode]], start: Start, corpora: Corpora
) -> list[Stage]:
    system = point.system
    data, *helpers = [Part(step, start.forward[name], False) for name, step in encoded]
    dev, stages = encoded[0][0], []
    if system.two_way and start.backward:
        forward = [replace(data, oversample=bool(helpers and system.oversample)), *helpers]
        backward = [
            replace(part, direction=start.backward[name], backward=True)
            for part, (name, _) in zip(forward, encoded, strict=True)
        ]
        stages.append(Stage(system.two_way, forward + backward, dev))
    return [*stages, *transfer_stages(point, [data, *helpers], corpora)]


def transfer_stages(point: Point, parts: list[Part], corpora: Corpora) -> list[Stage]:
    """`parts` has the system's data, then its helpers."""
    system, (data, *helpers) = point.system, parts
    dev = system.uses[0].corpus or ""
    if not helpers:
        return [Stage(system.training, [data], dev)]
    first = system.uses[0]
    is_student = bool(first.distilled_by or first.translations or system.training.soft_targets)
    oversample = is_student if system.oversample is None else system.oversample
    both = [replace(data, oversample=oversample), *helpers]
    if system.transfer == "mxt":
        return [Stage(system.training, both, dev)]
    return [
        Stage(system.training, helpers, helpers_dev(point, corpora.config)),
        Stage(system.fine_tuning, [data] if system.transfer == "ft" else both, dev),
    ]


def check_compute(point: Point, gpus: int) -> None:
    for key in STAGES:
        if (settings := getattr(point.system, key)) and settings.accumulate % gpus:
            raise point.error(
                f"{key}.accumulate",
                f"{settings.accumulate} is not a multiple of `compute.gpus_per_training`. Set it "
                f"to {gpus}, so that each GPU has a batch.",
            )
