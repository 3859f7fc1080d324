"""`stillhouse serve`."""

from functools import partial
from typing import Annotated

import typer

from stillhouse.commands.translate import Beam, Samples
from stillhouse.errors import UserError, needs


def serve(
    models: Annotated[
        list[str], typer.Argument(metavar="MODEL...", help="A model for each direction.")
    ],
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 5000,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(
            metavar="URL", help="A site whose pages may call the server, or a proxy in front of it."
        ),
    ] = None,
    languages: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="SOURCE TARGET", help="Serve only this direction of a model."),
    ] = None,
    glossary: Annotated[
        str | None, typer.Option(metavar="FILE", help="Terms to translate as given.")
    ] = None,
    beam: Beam = None,
    samples: Samples = None,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    threads: Annotated[int | None, typer.Option(min=1, help="Unset, all cores.")] = None,
) -> None:
    """Serve models with LibreTranslate's API, and a page to try them."""
    with needs("`serve`", extra="serve"):
        from stillhouse.translation.server.api import make_app
        from stillhouse.translation.server.directions import load_models
        from stillhouse.translation.server.origins import Origins
        from stillhouse.translation.server.running import listen, run
    from stillhouse.translation.translator import Translator

    with listen(host, port) as listener:
        origins = Origins(listener.getsockname()[0], allow_origin or ())
        load = partial(
            Translator.load,
            glossary=glossary,
            beam=beam,
            samples=samples,
            device=device,
            threads=threads,
        )
        batchers = load_models(models, load, languages)
        if glossary and len(batchers) > 1:
            raise UserError("A glossary is for one direction. Name one model, and its --languages.")
        run(make_app(batchers, origins), listener)
