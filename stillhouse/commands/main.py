"""The `stillhouse` command. Each subcommand imports what it needs only when it runs."""

import sys

import typer

from stillhouse.commands.check import check
from stillhouse.commands.clean import clean
from stillhouse.commands.export import export
from stillhouse.commands.init import init
from stillhouse.commands.pairs import pairs
from stillhouse.commands.run import PassingOn, run
from stillhouse.commands.settings import settings
from stillhouse.commands.status import status
from stillhouse.commands.translate import translate
from stillhouse.errors import UserError

app = typer.Typer(
    help="From a small parallel corpus to a compact, fast translation model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in init, check, pairs, run, status, clean, translate, export, settings:
    app.command(cls=PassingOn if command is run else None)(command)


def main() -> None:
    try:
        app()
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
