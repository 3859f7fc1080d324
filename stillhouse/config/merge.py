"""Layers of settings: defaults, then a system, then its grid's values."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import reduce
from typing import Any

from stillhouse.model.settings import PRESETS

Raw = dict[str, Any]
_PRESET_KEYS = ("encoder_layers", "decoder_layers", "width", "feed_forward", "heads")


def merge(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> Raw:
    merged = dict(lower)
    for key, value in upper.items():
        below = merged.get(key)
        nested = isinstance(below, Mapping) and isinstance(value, Mapping)
        merged[key] = merge(below, value) if nested else value  # type: ignore[arg-type]
    return merged


def merge_system(*layers: Mapping[str, Any]) -> Raw:
    # Spelled out layer by layer, so that a system's `layers` beats the default `encoder_layers`.
    system: Raw = reduce(merge, map(_spell_out, layers), {})
    training, fine_tuning = system.get("training", {}), system.get("fine_tuning", {})
    if isinstance(training, dict) and isinstance(fine_tuning, dict):
        system["fine_tuning"] = training | fine_tuning
    text = system.get("text")
    if isinstance(text, dict) and text.get("vocabulary", "joint") != "joint":
        system = merge({"model": {"tie": "output"}}, system)
    return system


def _spell_out(layer: Mapping[str, Any]) -> Raw:
    raw: Raw = reduce(merge, (_nest(str(key), value) for key, value in layer.items()), {})
    for key in ("data", "helper"):
        if isinstance(raw.get(key), str):
            raw[key] = {"corpus": raw[key]}
    for key in ("permute", "export"):
        switch = str(raw.get(key)).lower()
        if switch in ("true", "yes", "on"):
            raw[key] = {}
        elif switch in ("false", "no", "off"):
            raw[key] = None
    if isinstance(model := raw.get("model"), dict):
        model = _for_both_stacks(model, "layers")
        if preset := PRESETS.get(str(model.get("preset"))):
            model = {key: asdict(preset)[key] for key in _PRESET_KEYS} | model
        raw["model"] = model
    if isinstance(permute := raw.get("permute"), dict):
        raw["permute"] = _for_both_stacks(permute, "pools")
    return raw


def _nest(dotted: str, value: Any) -> Raw:
    head, _, rest = dotted.partition(".")
    return {head: _nest(rest, value) if rest else value}


def _for_both_stacks(group: Raw, key: str) -> Raw:
    if group.get(key) is None:
        return group
    return {f"encoder_{key}": group[key], f"decoder_{key}": group[key]} | group
