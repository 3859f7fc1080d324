"""`stillhouse run`: the workflow from any folder."""

import json
import os
import re
import sys
import tempfile
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand

from stillhouse.errors import UserError
from stillhouse.running.installed import WORKFLOW, find_config, recipes
from stillhouse.running.snakemake import run_snakemake

# One line shows the run's progress, unless one of these asks for every job's.
_VERBOSE = re.compile(r"-[a-zA-Z]*p[a-zA-Z]*|--(verbose|printsh).*")


class PassingOn(TyperCommand):
    """Keeps the arguments as typed. Click would drop the `--` that ends a Snakemake option."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        if "--help" in arguments:
            return super().parse_args(context, ["--help"])
        context.args = arguments
        return arguments


def run(context: typer.Context) -> None:
    """Run an experiment: stillhouse run CONFIG, then any Snakemake options.

    CONFIG is a file or a recipe's name. Without it, config.yaml runs, or else `default`. After an
    interruption the same command carries on. Useful options: -n (count what would run; with
    -p, list it), --cores N (default: all),
    --resources gpu=N, --profile slurm, --config output=FOLDER.
    """
    from stillhouse.commands.progress_line import ProgressLine
    from stillhouse.config.load import read_config
    from stillhouse.running.experiment import Experiment

    name, options = _split(context.args)
    Experiment.config_file = find_config(name)
    Experiment.quiet = not any(map(_VERBOSE.fullmatch, options))
    with tempfile.TemporaryDirectory() as folder:
        # Snakemake gets JSON, since its own YAML reader takes neither UTF-16 nor YAML 1.2.
        copy = Path(folder) / "config.json"
        text = json.dumps(read_config(Experiment.config_file), default=str, ensure_ascii=False)
        copy.write_text(text, encoding="utf-8")
        start = ["--configfile", str(copy), *_cores(options), "--snakefile"]
        try:
            words = [*start, str(WORKFLOW / "Snakefile"), *_with_our_profiles(options)]
            with ProgressLine() if Experiment.quiet else nullcontext() as progress:
                run_snakemake(words, progress)
        except SystemExit as end:
            if Experiment.latest and Experiment.latest.stopped:
                sys.exit("Stopped. The same command carries on from here.")
            if end.code:
                raise
    if Experiment.latest:
        Experiment.latest.show_results()


def _split(arguments: list[str]) -> tuple[str, list[str]]:
    if any(word.startswith("--configfile") for word in arguments):
        raise UserError("name one config, before the options: stillhouse run CONFIG [options].")
    if arguments and not arguments[0].startswith("-"):
        return arguments[0], arguments[1:]
    for word in arguments:
        if word.endswith((".yaml", ".yml")) or word in recipes():
            raise UserError(f"name the config first: stillhouse run {word} [options].")
    # The default experiment's models would take the place of theirs.
    if Path("my.yaml").exists():
        raise UserError("name the config: `stillhouse run my.yaml`, or `stillhouse run default`.")
    return "config.yaml" if Path("config.yaml").exists() else "default", arguments


def _cores(options: list[str]) -> list[str]:
    """All cores, unless a later option or a profile says otherwise."""
    others = ("--profile", "--executor", "-e", "--jobs", "-j")
    elsewhere = any(word.startswith(others) for word in options)
    return [] if elsewhere or "SNAKEMAKE_PROFILE" in os.environ else ["--cores", "all"]


def _with_our_profiles(options: list[str]) -> list[str]:
    """`--profile slurm` and `--profile profiles/slurm` work outside a checkout too."""
    words = [w for o in options for w in (o.split("=", 1) if o.startswith("--profile=") else [o])]
    for place, word in enumerate(words[1:], 1):
        ours = WORKFLOW / "profiles" / word.removeprefix("profiles/")
        if words[place - 1] == "--profile" and ours.is_dir():
            if ours.name == "slurm" and not find_spec("snakemake_executor_plugin_slurm"):
                raise UserError("this needs the `slurm` extra: pip install '.[slurm]'.")
            words[place] = word if Path(word).exists() else str(ours)
    return words
