"""`stillhouse settings`: the config reference."""

import json
from typing import Annotated

import typer


def settings(
    schema: Annotated[bool, typer.Option("--schema", help="Print a JSON schema instead.")] = False,
) -> None:
    """Print every config key, with its default and meaning."""
    from stillhouse.config import reference

    print(json.dumps(reference.schema(), indent=2) if schema else reference.reference().rstrip())
