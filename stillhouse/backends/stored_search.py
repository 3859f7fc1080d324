"""`search.json`: the decoding that was chosen for a model, which it uses unless told otherwise."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from stillhouse.errors import UserError
from stillhouse.files import read_json, write_json
from stillhouse.model.settings import Search

SEARCH, TUNING = "search.json", "tuning.json"


def write_search(folder: Path, search: Search) -> None:
    write_json(folder / SEARCH, asdict(search))


def read_search(folder: Path) -> Search:
    if not (folder / SEARCH).is_file():
        return Search()
    try:
        return _checked(asdict(Search(**read_json(folder / SEARCH))))
    except (UserError, ValueError, TypeError) as error:
        cause = str(error).rstrip(".")
        raise UserError(
            f"{folder / SEARCH} does not hold a decoding ({cause}). Correct it, or delete it."
        ) from None


def search_for(models: Sequence[Path], asked: Mapping[str, Any]) -> Search:
    """What is not None in `asked`, over a single model's stored decoding."""
    stored = asdict(read_search(models[0]) if len(models) == 1 else Search())
    given = {name: value for name, value in asked.items() if value is not None}
    if given.keys() & {"beam", "alpha", "length_penalty"}:  # that asks for beam search
        stored["samples"] = None
    return _checked(stored | given)


def _checked(values: dict[str, Any]) -> Search:
    try:
        return TypeAdapter(Search).validate_python(values)
    except ValidationError as error:
        raise UserError("{loc[0]}: {msg}.".format_map(error.errors()[0])) from None
