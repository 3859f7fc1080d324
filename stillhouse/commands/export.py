"""`stillhouse export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from stillhouse.commands.pairs import Columns, Encoding, Sheet, read
from stillhouse.errors import UserError


def export(
    model: Annotated[Path, typer.Argument(help="A model folder, or `hf:NAME`.")],
    out: Annotated[Path, typer.Argument(help="The folder to make. Nothing is overwritten.")],
    variation: Annotated[
        int, typer.Option(min=0, help="Which variation, by its position in the model's list.")
    ] = 0,
    quantization: Annotated[
        Literal["int8", "float32"], typer.Option(help="How the weights are stored.")
    ] = "int8",
    shortlist: Annotated[
        str | None,
        typer.Option(
            metavar="CORPUS",
            help="Training pairs (one file, or the prefix of two) to learn a shortlist from. "
            "It skips unlikely subwords, which is faster and can cost a little quality.",
        ),
    ] = None,
    columns: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Make a small, fast CTranslate2 model, which `translate` also opens."""
    from stillhouse.backends.export import check_vacant, export_model
    from stillhouse.backends.folder import open_folder
    from stillhouse.backends.pretrained.record import is_pretrained
    from stillhouse.backends.stored_search import SEARCH, read_search, write_search
    from stillhouse.files import staged_folder
    from stillhouse.report.card.sources import SOURCES, read_sources
    from stillhouse.report.card.writing import dev_bleu_of, write_card

    check_vacant(out)
    encoded = None
    if shortlist and is_pretrained(model):
        raise UserError(f"{model} is a pretrained model, which has no shortlist.")
    if shortlist:
        settings, vocabulary = open_folder(model)
        languages = settings.directions[0].languages
        if not (pairs := list(filter(all, read(shortlist, languages, columns, sheet, encoding)))):
            raise UserError(f"{shortlist} holds no pairs to learn a shortlist from.")
        encoded = vocabulary.encode_pairs(pairs, languages)
    with staged_folder(out.resolve()) as staging:
        export_model(
            model, staging, variation=variation, quantization=quantization, shortlist=encoded
        )
        if (model / SEARCH).is_file():
            write_search(staging, read_search(model))
        sources = read_sources(model if (model / SOURCES).is_file() else staging)
        write_card(staging, sources, dev_bleu=dev_bleu_of(model))
    typer.echo(f"Exported {model} to {out}", err=True)
