"""The steps that import a pretrained model, and that fine-tune one."""

from collections.abc import Sequence
from dataclasses import replace

from stillhouse.backends.folder import Direction
from stillhouse.backends.pretrained.languages import own_code, with_directions
from stillhouse.backends.pretrained.record import Pretrained
from stillhouse.config.merge import merge_system
from stillhouse.errors import error_context
from stillhouse.model.settings import Training
from stillhouse.plan.corpora import Corpora
from stillhouse.plan.grids import Point
from stillhouse.plan.metadata import FileMetadata
from stillhouse.plan.stages import check_compute, stage_label, transfer_stages
from stillhouse.plan.start import ModelSpec
from stillhouse.plan.steps import Clean, Distil, Import, Part, Train
from stillhouse.text.settings import Text


def plan_import(point: Point, name: str, metadata: FileMetadata) -> ModelSpec:
    own = point.system.pretrained
    if own and (own.related or own.lora_rank is not None):
        raise point.error("pretrained", "`related` and `lora_rank` need a pretrained `parent`.")
    record = metadata.pretrained(name).with_settings(own)
    step = Import(name, metadata.pretrained_files(name), own)
    return ModelSpec((step,), 1, (), None, None, Text(), pretrained=record)


def plan_fine_tuning(
    point: Point, seed: int, parent: ModelSpec, pairs: Sequence[Clean | Distil], corpora: Corpora
) -> tuple[ModelSpec, tuple[Train, ...]]:
    """`pairs` has the system's data, then its helpers."""
    assert parent.pretrained
    own, (before,) = point.system.pretrained or Pretrained(), parent.models
    if not isinstance(before, Train | Import) or parent.pretrained.export:
        raise point.error("parent", "name one model, not an export or a `best_of`.")
    for key in ("model", "text", "permute", "domain_tags"):
        if point.own.get(key) not in (None, False) and (point.own[key] or key == "permute"):
            raise point.error(key, "a pretrained parent cannot change this. Leave it out.")
    check_compute(point, corpora.config.compute.gpus_per_training)
    record = parent.pretrained.with_settings(own)
    with error_context(f"systems.{point.family}.pretrained.related"):
        for related in own.related.values() if record.language_codes else ():
            own_code(record, related)
    parts = [Part(each, Direction(each.languages, None, ()), False) for each in pairs]
    stages = transfer_stages(point, parts, corpora)
    steps: list[Train] = []
    for number, stage in enumerate(stages, 1):
        with error_context(f"systems.{point.family}.pretrained.codes"):
            record = with_directions(record, (part.direction.languages for part in stage.mix))
        key = "fine_tuning" if number > 1 else "training"
        training = _training(point, key, stage.training, corpora, record.family in ("t5", "madlad"))
        label, dev = stage_label(point, seed, number, len(stages)), corpora.sets[stage.dev]
        steps.append(
            Train(label, None, None, None, training, tuple(stage.mix), dev, before, seed, own)
        )
        before = steps[-1]
    spec = replace(parent, models=(before,), directions=steps[-1].directions, pretrained=record)
    return spec, tuple(steps)


def _training(point: Point, key: str, given: Training, corpora: Corpora, is_t5: bool) -> Training:
    """Two defaults are another's for a pretrained model, so what was really written counts."""
    if point.own.get(key, {}).get("optimizer") == "muon":
        raise point.error(f"{key}.optimizer", "a pretrained model is trained with `adam`.")
    if point.own.get(key, {}).get("soft_targets"):
        raise point.error(f"{key}.soft_targets", "a pretrained parent gives none. Leave it out.")
    written = merge_system(corpora.config.defaults, point.own).get(key, {})
    unsmoothed = is_t5 and "label_smoothing" not in written  # as T5 was pretrained
    smoothing = 0.0 if unsmoothed else given.label_smoothing
    return replace(given, optimizer="adam", label_smoothing=smoothing, soft_targets=None)
