"""`stillhouse pairs`."""

import sys
from typing import Annotated

import typer

from stillhouse.errors import UserError

Columns = Annotated[
    tuple[str, str] | None,
    typer.Option(metavar="SOURCE TARGET", help="Their headings, or their numbers from 1."),
]
Sheet = Annotated[str | None, typer.Option(help="The one sheet of a workbook to read.")]
Encoding = Annotated[str | None, typer.Option(help="For files that are not UTF-8, such as cp1252.")]


def pairs(
    path: Annotated[
        str, typer.Argument(help="One file with both languages, or the prefix of two.")
    ],
    languages: Annotated[
        tuple[str, str], typer.Option(metavar="SOURCE TARGET", help="The two language codes.")
    ],
    columns: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Print a corpus as it is read, before cleaning: source, a tab, target."""
    from pydantic import ValidationError

    from stillhouse.corpora.readers import read_pairs
    from stillhouse.corpora.settings import Origin

    try:
        origin = Origin(
            languages=languages, train=path, columns=columns, sheet=sheet, encoding=encoding
        )
    except ValidationError as error:
        problem = error.errors()[0]
        option = "".join(f"--{name}: " for name in problem["loc"][:1])
        raise UserError(option + problem["msg"].removeprefix("Value error, ")) from None
    # As bytes, so that the output is UTF-8 whatever the terminal's locale.
    out = sys.stdout.buffer
    out.writelines(f"{source}\t{target}\n".encode() for source, target in read_pairs(path, origin))
    out.flush()
