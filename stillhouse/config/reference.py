"""The config's JSON schema and its reference page, both made from the settings' declarations."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from stillhouse.config.experiment import Config
from stillhouse.config.merge import SWITCHES
from stillhouse.config.system import System
from stillhouse.settings import Name

Schema = dict[str, Any]

_INTRODUCTION = """\
# Config reference

Written by `stillhouse settings`; `stillhouse settings --schema` gives a JSON schema for editors.
[experiments.md](experiments.md) shows how the parts fit together. An unknown key is an error, and
paths are relative to the working directory.

With its aliases written out, a config may have 1 MB, 20,000 keys and values, and 20 levels of
nesting. A number may have 30 digits. Plain `snakemake --configfile` parses the file before
Stillhouse sees it, so run `stillhouse check` on a config that you did not write."""


class _Documented(Config):
    defaults: System | None = Field(None, description=Config.model_fields["defaults"].description)  # type: ignore[assignment]
    systems: dict[Name, System] = Field(description=Config.model_fields["systems"].description)  # type: ignore[assignment]


def schema() -> Schema:
    """The settings in full, and the short forms that configs may use in their place."""
    result: Schema = _loosened(_Documented.model_json_schema()) | {"title": "Stillhouse config"}
    groups = result["$defs"]
    groups["System"]["patternProperties"] = {r"\.": {}}
    for name in "Data", "Part":
        groups[name]["type"] = ["object", "string"]
    for key in SWITCHES:
        groups["System"]["properties"][key]["anyOf"].append({"type": "boolean"})
    return result


def _loosened(node: Any) -> Any:
    """A list of one needs no brackets, and a number or a truth value can stand for text."""
    if isinstance(node, list):
        return [_loosened(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _loosened(value) for key, value in node.items()}
    if node.get("type") == "array" and "items" in node:
        return {"description": node.pop("description", ""), "anyOf": [node, node["items"]]}
    if node.get("type") == "string":
        return node | {"type": ["string", "number", "boolean", "null"]}
    return node


def reference() -> str:
    top = _Documented.model_json_schema()
    return "\n\n".join([_INTRODUCTION, *_sections(top, "", top["$defs"], {})]) + "\n"


def _sections(group: Schema, path: str, groups: Schema, seen: dict[str, str]) -> Iterator[str]:
    rows, inner = ["| Key | Values | Default | Meaning |", "|---|---|---|---|"], []
    # `systems` goes first, so that its section is not named after `defaults`.
    for key, field in sorted(group["properties"].items(), key=lambda item: item[0] == "defaults"):
        name, named = _group_in(field)
        if name and name not in seen:
            seen[name] = f"{path}{key}{'.NAME' * named}"
            inner.append(name)
        values = f"[keys](#{seen[name].replace('.', '').lower()})" if name else _values(field)
        default = "required" if key in group.get("required", ()) else _default(field)
        meaning = " ".join(field.get("description", "").split())
        rows.append(f"| `{key}` | {values} | {default} | {meaning} |")
    yield f"## {f'`{path[:-1]}`' if path else 'Top level'}\n\n" + "\n".join(rows)
    for name in inner:
        yield from _sections(groups[name], f"{seen[name]}.", groups, seen)


def _group_in(field: Any) -> tuple[str | None, bool]:
    """The group of settings inside a field, and whether there is one for each name."""
    if not isinstance(field, dict):
        return None, False
    if "$ref" in field:
        return field["$ref"].rpartition("/")[2], False
    for inner in [*field.get("patternProperties", {}).values(), field.get("additionalProperties")]:
        if name := _group_in(inner)[0]:
            return name, True
    found = (_group_in(inner) for inner in [*field.get("anyOf", ()), field.get("items")])
    return next((group for group in found if group[0]), (None, False))


def _values(field: Schema) -> str:
    if "anyOf" in field:
        return " or ".join(_values(one) for one in field["anyOf"] if one.get("type") != "null")
    if choices := field.get("enum", [field["const"]] if "const" in field else []):
        return ", ".join(f"`{choice}`" for choice in choices)
    words = {"array": "list", "object": "mapping", "string": "text", "boolean": "`true`, `false`"}
    return str(words.get(field["type"], field["type"]))


def _default(field: Schema) -> str:
    value = field.get("default")
    if value is None or value == [] or isinstance(value, dict):
        return ""
    return f"`{json.dumps(value).replace(chr(34), '')}`"
