"""Layers of settings: defaults, then a system, then its grid's values."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import reduce
from typing import Any

from stillhouse.model.settings import PRESETS

Raw = dict[str, Any]
_LIMITS = {"epochs", "updates"}
_PRESET_KEYS = ("encoder_layers", "decoder_layers", "width", "feed_forward", "heads")
STAGES = ("training", "fine_tuning", "two_way")
SWITCHES = ("permute", "two_way", "export")  # groups that may also be `true` or `false`
# What a heading stands for when all its lines are commented out.
_EMPTY: Raw = {"helper": [], "text": {}, "model": {}, "training": {}, "fine_tuning": {}, "grid": {}}


def merge(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> Raw:
    merged = dict(lower)
    for key, value in upper.items():
        below = merged.get(key)
        nested = isinstance(below, Mapping) and isinstance(value, Mapping)
        merged[key] = merge(below, value) if nested else value  # type: ignore[arg-type]
    return merged


def own_settings(*layers: Mapping[str, Any]) -> Raw:
    """What a system sets itself: as written, then its grid's values."""
    return reduce(merge, map(_spell_out, layers), {})


def merge_system(defaults: Mapping[str, Any], own: Mapping[str, Any]) -> Raw:
    # Spelled out layer by layer, so that a system's `layers` beats the default `encoder_layers`.
    system = merge(with_preset(_spell_out(defaults)), with_preset(_spell_out(own)))
    training = system.get("training", {})
    for key, unset in (("fine_tuning", {}), ("two_way", None)):
        if isinstance(training, dict) and isinstance(differing := system.get(key, unset), dict):
            # A stage that has a length of its own is not cut short by the other limit.
            limits = dict.fromkeys(_LIMITS if differing.keys() & _LIMITS else ())
            system[key] = training | limits | differing
    text = system.get("text")
    if isinstance(text, dict) and text.get("vocabulary", "joint") != "joint":
        system = merge({"model": {"tie": "output"}}, system)
    return system


def with_preset(raw: Raw) -> Raw:
    model = raw.get("model")
    if isinstance(model, dict) and (preset := PRESETS.get(str(model.get("preset")))):
        return merge({"model": {key: asdict(preset)[key] for key in _PRESET_KEYS}}, raw)
    return raw


def _spell_out(layer: Mapping[str, Any]) -> Raw:
    raw: Raw = reduce(merge, (_nest(str(key), value) for key, value in layer.items()), {})
    for key, empty in _EMPTY.items():
        if key in raw and raw[key] is None:
            raw[key] = empty
    for key in ("data", "helper"):
        if isinstance(raw.get(key), str):
            raw[key] = {"corpus": raw[key]}
    for key in SWITCHES:
        switch = str(raw.get(key)).lower()
        if switch in ("true", "yes", "on"):
            raw[key] = {}
        elif switch in ("false", "no", "off"):
            raw[key] = None
    for key, short in (("model", "layers"), ("permute", "pools")):
        if isinstance(raw.get(key), dict):
            raw[key] = _for_both_stacks(raw[key], short)
    return raw


def _nest(dotted: str, value: Any) -> Raw:
    head, _, rest = dotted.partition(".")
    return {head: _nest(rest, value) if rest else value}


def _for_both_stacks(group: Raw, key: str) -> Raw:
    if group.get(key) is None:
        return group
    return {f"encoder_{key}": group[key], f"decoder_{key}": group[key]} | group
