"""`stillhouse export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from stillhouse.commands.pairs import Columns, Encoding, Sheet
from stillhouse.errors import UserError

if TYPE_CHECKING:
    from stillhouse.model.sequences import Sequences


def export(
    model: Annotated[Path, typer.Argument(help="A model folder.")],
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
    from stillhouse.export import check_vacant, export_model
    from stillhouse.files import staged_folder

    check_vacant(out)
    reading = {"columns": columns, "sheet": sheet, "encoding": encoding}
    pairs = _encoded_pairs(model, shortlist, reading) if shortlist else None
    with staged_folder(out.resolve()) as staging:
        export_model(
            model, staging, variation=variation, quantization=quantization, shortlist=pairs
        )
    typer.echo(f"Exported {model} to {out}", err=True)


def _encoded_pairs(
    model: Path, corpus: str, reading: dict[str, Any]
) -> tuple["Sequences", "Sequences"]:
    from stillhouse.config.load import validate
    from stillhouse.corpora.readers import read_pairs
    from stillhouse.corpora.settings import Origin
    from stillhouse.folder import open_folder
    from stillhouse.model.sequences import Sequences
    from stillhouse.text.tokeniser import Tokeniser

    settings, vocabulary = open_folder(model)
    languages, text = settings.directions[0].languages, vocabulary.text
    origin = validate(Origin, {"languages": languages, **reading})
    pairs = list(filter(all, read_pairs(corpus, origin)))
    if not pairs:
        raise UserError(f"{corpus} holds no pairs to learn a shortlist from.")

    def side(index: int) -> Sequences:
        tokeniser = Tokeniser(languages[index], text.style, text.lowercase)
        dictionary = (vocabulary.source, vocabulary.target)[index]
        return Sequences.of(dictionary.encode(tokeniser.tokenise(pair[index])) for pair in pairs)

    return side(0), side(1)
