"""`stillhouse init`: the `low-resource` or the `pretrained` recipe, for the user's own files."""

import json
import re
import shlex
from collections.abc import Iterable
from importlib.resources import files
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import typer

from stillhouse.commands.pairs import Columns, Encoding, Sheet, read
from stillhouse.errors import UserError, error_context
from stillhouse.files import write_if_changed
from stillhouse.running.installed import recipes

_PLACEHOLDER = "data/train"
_DEFAULT_CONFIG = Path("my.yaml")

Languages = tuple[str, str]


def init(
    train: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE...", help="Each has both languages, or is the prefix of two."),
    ] = None,
    languages: Annotated[
        tuple[str, str] | None, typer.Option(metavar="SOURCE TARGET", help="Language codes.")
    ] = None,
    dev: Annotated[str | None, typer.Option(help="Unset, it is split from your pairs.")] = None,
    test: Annotated[str | None, typer.Option(help="Unset, it is split from your pairs.")] = None,
    teacher: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="`hf:NAME` or a folder, to fine-tune as the teacher."),
    ] = None,
    monolingual: Annotated[
        str | None,
        typer.Option(help="Source-language text, a sentence a line, for the teacher to translate."),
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
    """Write a commented config for your own files: a teacher, and a student distilled from it."""
    if (train or teacher) and not languages:
        raise UserError("name the source and the target language, as in `--languages de en`.")
    languages = languages or ("de", "en")
    helper_languages = helper_languages or languages
    if config.exists():
        raise UserError(f"{config} exists. Edit it, delete it, or name another with --config.")
    reading: dict[str, Any] = {"columns": columns, "sheet": sheet, "encoding": encoding}
    reading = {key: value for key, value in reading.items() if value}
    for path in filter(None, [*(train or ()), dev, test]):
        _show(path, languages, reading)
    if helper:
        _show(helper, helper_languages, {})
    if monolingual:
        _show_text(monolingual, languages)
    read(_PLACEHOLDER, languages, **reading)  # checks the options, even with no file
    opening, systems = _recipe("pretrained" if teacher else "low-resource")
    if teacher:
        systems = _with_teacher(systems, teacher, languages)
    elif train:
        given = [read(path, languages, **reading) for path in train]
        if _is_small(chain(*given, read(helper, helper_languages) if helper else ())):
            systems = _with_short_schedule(systems)
    corpora = _corpora(
        output=_output(config),
        languages=languages,
        train=train or [_PLACEHOLDER],
        dev=dev,
        test=test,
        reading=reading,
        helper=helper,
        helper_languages=helper_languages,
        monolingual=monolingual,
    )
    systems = _with_helpers(systems, ["more"] * bool(helper) + ["text"] * bool(monolingual))
    write_if_changed(config, "\n\n".join([opening, corpora, systems]))
    if teacher and not (monolingual or helper):
        print("The student learns from your pairs alone. With --monolingual it gets much better.")
    name = shlex.quote(str(config))
    todo = "" if train else "Set `languages` and `train` in it. "
    print(f"Wrote {config}. {todo}Next:\n  stillhouse check {name}\n  stillhouse run {name}")


def _show(path: str, languages: Languages, reading: dict[str, Any]) -> None:
    source, target = next(read(path, languages, **reading))
    print(f"{path} begins:\n  from ({languages[0]}): {source}\n  into ({languages[1]}): {target}")


def _show_text(path: str, languages: Languages) -> None:
    from stillhouse.corpora.readers import read_pairs
    from stillhouse.corpora.settings import Origin

    source, target = languages
    if f".{target}" in Path(path).suffixes and f".{source}" not in Path(path).suffixes:
        raise UserError(
            f"--monolingual takes text in the source language ({source}), and {path} is named as "
            f"{target}. For such text, see back-translation in docs/experiments.md."
        )
    first, _ = next(read_pairs(path, Origin(languages=languages, monolingual=source)))
    print(f"{path} begins:\n  from ({source}): {first}")


def _output(config: Path) -> str:
    """A folder of the config's own, so that two experiments never publish over each other."""
    if config.absolute() == _DEFAULT_CONFIG.absolute():
        return "results"
    name = config.stem if config.suffix == ".yaml" else config.name
    folder = str(config.with_name(f"results-{name}"))
    return folder.replace("{", "(").replace("}", ")")  # Snakemake reads braces as wildcards


def _recipe(name: str) -> list[str]:
    """What stands before and after the paragraph that holds the recipe's example."""
    return re.split(r"(?s)\n\n# `stillhouse init`.*?\n\n", recipes()[name].read_text("utf-8"))


def _corpora(**values: object) -> str:
    from jinja2 import Environment

    environment = Environment()
    environment.filters["tojson"] = _quoted
    template = (files("stillhouse.config") / "corpora.yaml.jinja").read_text(encoding="utf-8")
    return environment.from_string(template).render(values)


def _with_teacher(systems: str, teacher: str, languages: Languages) -> str:
    from stillhouse.backends.ensemble import matching_languages
    from stillhouse.backends.pretrained.languages import translates
    from stillhouse.plan.metadata import FileMetadata

    metadata = FileMetadata()
    with error_context("--teacher"):
        if metadata.is_pretrained(teacher):
            record = metadata.pretrained(teacher)
            print(f"{teacher}: {record.terms}")
            known = translates(record, languages)
        elif metadata.has_folder(teacher):
            directions = metadata.model(teacher)[0].directions
            known = bool(matching_languages([each.languages for each in directions], languages))
        else:
            raise UserError(f"{teacher} is no folder. For a model on the Hub, write hf:{teacher}")
    if not known:
        print("It does not translate {} to {} yet, so it is no baseline.".format(*languages))
        systems = re.sub(r"(?m)^  stock:.*\n", "", systems)
    return re.sub('"hf:.*?"', lambda _: _quoted(teacher), systems)


def _is_small(pairs: Iterable[tuple[str, str]]) -> bool:
    from stillhouse.model.training.resolved import SIZES
    from stillhouse.training.sizes import measure

    limit = int(SIZES[0].below)  # a pair has at least 4 subwords, so no more need be read
    return bool(measure(islice(pairs, limit // 4)).pairs().lengths.sum() < limit)


def _with_short_schedule(systems: str) -> str:
    """The recipe's commented stages change places with its own."""
    stages = r"    (two_way:.*\n)    (training:.*\n)    # Under.*\n    # (.*\n)    # (.*\n)"
    note = "    # From 300,000 subwords, or about 15,000 short pairs, these suit better:\n"
    return re.sub(stages, rf"    \3    \4{note}    # \1    # \2", systems)


def _with_helpers(systems: str, corpora: list[str]) -> str:
    """The student learns the teacher's translations of all of them."""
    if "more" in corpora:
        systems = systems.replace("# helper: more", "helper: more")
    uses = [f"{{corpus: {name}, distilled_by: teacher}}" for name in corpora or ["more"]]
    line = f"helper: {uses[0]}" if len(uses) == 1 else f"helper: [{', '.join(uses)}]"
    systems = re.sub(r"(# )?helper: \{corpus.*", "# " * (not corpora) + line, systems)
    return systems if corpora else systems.replace("  oversample:", "  # oversample:")


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
