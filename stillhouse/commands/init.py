"""`stillhouse init`: the `low-resource` recipe, for the user's own files."""

import json
import re
import shlex
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

import typer

from stillhouse.commands.pairs import Columns, Encoding, Sheet, read
from stillhouse.errors import UserError
from stillhouse.running.installed import recipes

_PLACEHOLDER = "data/train"
_DEFAULT_CONFIG = Path("my.yaml")


def init(
    train: Annotated[
        str | None, typer.Argument(help="One file with both languages, or the prefix of two.")
    ] = None,
    languages: Annotated[
        tuple[str, str] | None, typer.Option(metavar="SOURCE TARGET", help="Language codes.")
    ] = None,
    columns: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    helper: Annotated[str | None, typer.Option(help="A larger corpus to learn from too.")] = None,
    helper_languages: Annotated[
        tuple[str, str] | None, typer.Option(metavar="SOURCE TARGET", help="If they differ.")
    ] = None,
    config: Annotated[Path, typer.Option(help="The file to write.")] = _DEFAULT_CONFIG,
) -> None:
    """Write a commented config for your own files: the `low-resource` recipe."""
    if train and not languages:
        raise UserError("name the source and the target language, as in `--languages de en`.")
    languages = languages or ("de", "en")
    helper_languages = helper_languages or languages
    if config.exists():
        raise UserError(f"{config} exists. Edit it, delete it, or name another with --config.")
    reading: dict[str, Any] = {"columns": columns, "sheet": sheet, "encoding": encoding}
    reading = {key: value for key, value in reading.items() if value}
    for path, codes, options in ((train, languages, reading), (helper, helper_languages, {})):
        found = read(path or _PLACEHOLDER, codes, **options)
        if path and (first := next(found)):
            print(f"{path} begins:")
            print(f"  from ({codes[0]}): {first[0]}\n  into ({codes[1]}): {first[1]}")
    text = _recipe(
        output=_output(config),
        languages=languages,
        train=train or _PLACEHOLDER,
        reading=reading,
        helper=helper,
        helper_languages=helper_languages,
    )
    config.write_text(text, encoding="utf-8")
    name = shlex.quote(str(config))
    todo = "" if train else "Set `languages` and `train` in it. "
    print(f"Wrote {config}. {todo}Next:\n  stillhouse check {name}\n  stillhouse run {name}")


def _output(config: Path) -> str:
    """A folder of the config's own, so that two experiments never publish over each other."""
    if config.absolute() == _DEFAULT_CONFIG.absolute():
        return "results"
    name = config.stem if config.suffix == ".yaml" else config.name
    folder = str(config.with_name(f"results-{name}"))
    return folder.replace("{", "(").replace("}", ")")  # Snakemake reads braces as wildcards


def _recipe(**corpora: object) -> str:
    """The recipe, with the user's corpora in place of the paragraph that holds its example."""
    from jinja2 import Environment

    environment = Environment()
    environment.filters["tojson"] = lambda value: json.dumps(value, ensure_ascii=False)
    template = (files("stillhouse.config") / "corpora.yaml.jinja").read_text(encoding="utf-8")
    recipe = recipes()["low-resource"].read_text(encoding="utf-8")
    opening, systems = re.split(r"(?s)\n\n# `stillhouse init`.*?\n\n", recipe)
    if corpora["helper"]:
        systems = systems.replace("# helper:", "helper:")
    return "\n\n".join([opening, environment.from_string(template).render(corpora), systems])
