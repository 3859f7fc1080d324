"""Reading a config, and saying what is wrong with one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from stillhouse.config.experiment import Config
from stillhouse.config.merge import STAGES
from stillhouse.config.yaml_reader import read_yaml
from stillhouse.errors import UserError

_MOST_PROBLEMS = 20
Location = Sequence[str | int]


def read_config(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise UserError(f"{path}: no such config file.")
    raw = read_yaml(path)
    if not isinstance(raw, dict):
        raise UserError(
            f"{path}: expected `corpora:` and `systems:`. `stillhouse init` writes them."
        )
    # A heading whose lines are all commented out arrives as null.
    return {key: value for key, value in raw.items() if value is not None}


def load_config(path: Path) -> Config:
    return validate(Config, read_config(path))


def validate[M: BaseModel](
    model: type[M], raw: Mapping[str, Any], prefix: Callable[[Location], str] = lambda _: ""
) -> M:
    try:
        return model.model_validate(raw)
    except ValidationError as error:
        problems = (
            f"{prefix(e['loc'])}{'.'.join(map(str, e['loc']))}".rstrip(".") + f": {_say(model, e)}"
            for e in error.errors()
            if not _is_echo(e, raw)
        )
        raise UserError("\n".join(dict.fromkeys(islice(problems, _MOST_PROBLEMS)))) from None


def suggest(word: object, choices: Iterable[str]) -> str:
    known = list(choices)
    if close := get_close_matches(str(word).lower(), known, n=1):
        return f"Did you mean `{close[0]}`?"
    return f"Choose from: {', '.join(known)}." if known else "There are none."


def _is_echo(error: ErrorDetails, raw: Mapping[str, Any]) -> bool:
    """Whether another stage only repeats a mistake that it inherited from `training`."""
    where, training = error["loc"], raw.get("training")
    if len(where) < 2 or where[0] not in STAGES[1:] or not isinstance(training, dict):
        return False
    return where[1] in training and training[where[1]] == error["input"]


def _say(model: type[BaseModel], error: ErrorDetails) -> str:
    kind, where = error["type"], error["loc"]
    if kind in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"unknown key. {suggest(where[-1], _keys_at(model, where[:-1]))}"
    if kind == "missing":
        return "missing. Add it."
    if kind == "value_error":
        return error["msg"].removeprefix("Value error, ").rstrip(".") + "."
    if kind in ("model_type", "dataclass_type", "dict_type"):
        keys = ", ".join(_keys_at(model, where))
        return f"expected keys with values{f' ({keys})' if keys else ''}, not {error['input']!r}."
    if kind == "tuple_type":
        return f"expected a list in square brackets, not {error['input']!r}."
    if kind == "string_pattern_mismatch":
        return f"{error['input']!r} must be letters, digits, `_`, `.` and `-`."
    return f"{error['msg']}, not {error['input']!r}."


def _keys_at(model: type[BaseModel], where: Location) -> list[str]:
    schema = model.model_json_schema()

    def resolve(node: Any) -> dict[str, Any]:
        if not isinstance(node, dict):
            return {}
        if "$ref" in node:
            return resolve(schema["$defs"][node["$ref"].rpartition("/")[2]])
        return resolve(node["anyOf"][0]) if "anyOf" in node else node

    node = resolve(schema)
    for key in where:
        named = next(iter(node.get("patternProperties", {}).values()), None)
        inner = node.get("items") or named or node.get("additionalProperties")
        node = resolve(node.get("properties", {}).get(key, inner))
    return list(node.get("properties", ()))
