"""The `stillhouse` command. Each subcommand imports what it needs only when it runs."""

import os
import sys
from typing import Annotated

import typer

from stillhouse.commands.check import check
from stillhouse.commands.clean import clean
from stillhouse.commands.export import export
from stillhouse.commands.init import init
from stillhouse.commands.pairs import pairs
from stillhouse.commands.run import PassingOn, run
from stillhouse.commands.serve import serve
from stillhouse.commands.settings import settings
from stillhouse.commands.status import status
from stillhouse.commands.translate import translate
from stillhouse.errors import UserError, error_message, needs

app = typer.Typer(
    help="From a small parallel corpus to a compact, fast translation model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in init, check, pairs, run, status, clean, translate, serve, export, settings:
    app.command(cls=PassingOn if command is run else None)(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"stillhouse {version('stillhouse')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Python makes a closed stream None, and would give its number to the next file that is opened.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
    try:
        with needs("This command"):
            app()
    except (UserError, OSError) as error:
        sys.exit(error_message(error))
