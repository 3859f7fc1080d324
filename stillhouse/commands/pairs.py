"""`stillhouse pairs`."""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer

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
    target: Annotated[
        str | None, typer.Argument(help="For two files with any names: the target language's.")
    ] = None,
    columns: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Print a corpus as it is read, before cleaning: source, a tab, target."""
    found = read(path, languages, columns, sheet, encoding, target)
    # As bytes, so that the output is UTF-8 whatever the terminal's locale.
    sys.stdout.buffer.writelines(f"{source}\t{target}\n".encode() for source, target in found)
    sys.stdout.buffer.flush()


def read(
    path: str,
    languages: tuple[str, str],
    columns: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    target: str | None = None,
) -> Iterator[tuple[str, str]]:
    from stillhouse.config.load import validate
    from stillhouse.corpora.readers import read_pairs
    from stillhouse.corpora.settings import Origin, Part

    options = {"languages": languages, "columns": columns, "sheet": sheet, "encoding": encoding}
    part = Part(source=path, target=target) if path and target else path
    return read_pairs(part, validate(Origin, options, lambda _: "--"))
