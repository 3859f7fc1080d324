"""`stillhouse translate`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from stillhouse.errors import UserError

Beam = Annotated[
    int | None,
    typer.Option(help="Beam size; 1 is greedy search. Unset, the model's stored decoding, or 5."),
]
Samples = Annotated[
    int | None, typer.Option(help="Minimum Bayes risk search over this many samples, such as 32.")
]


def translate(
    models: Annotated[
        list[Path],
        typer.Argument(
            metavar="MODEL...", help="A model folder or export, or an ensemble's models."
        ),
    ],
    glossary: Annotated[
        Path | None,
        typer.Option(help="A table of source and target terms, in any corpus format."),
    ] = None,
    raw: Annotated[
        bool, typer.Option("--raw", help="Give each line to the model as it is, unprotected.")
    ] = False,
    beam: Beam = None,
    samples: Samples = None,
    variations: Annotated[
        int, typer.Option(min=1, help="Variations of each model trained with layer permutation.")
    ] = 1,
    n_best: Annotated[
        int | None,
        typer.Option(min=1, help="Print this many for each line, as: line number, score, text."),
    ] = None,
    languages: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="SOURCE TARGET", help="For a model that knows several pairs."),
    ] = None,
    domain: Annotated[
        str | None, typer.Option(help="For a model with domain tags: the corpus to write like.")
    ] = None,
    length_penalty: Annotated[
        Literal["power", "gnmt"] | None,
        typer.Option(help="Divide scores by length^alpha, or by ((5 + length) / 6)^alpha."),
    ] = None,
    alpha: Annotated[
        float | None, typer.Option(help="Higher favours longer output. Unset, the model's, or 1.")
    ] = None,
    precision: Annotated[
        Literal["auto", "float32"] | None,
        typer.Option(help="`auto` multiplies in bf16 where the hardware has it."),
    ] = None,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    threads: Annotated[int | None, typer.Option(min=1, help="Unset, all cores.")] = None,
    batch_size: Annotated[
        int | None, typer.Option(min=1, help="Sentences in a batch. Unset, by their length.")
    ] = None,
    progress: Annotated[
        bool, typer.Option(help="Count lines on stderr, once a run has taken a few seconds.")
    ] = True,
) -> None:
    """Translate raw text from stdin to stdout, one line out for each line in."""
    from tqdm import tqdm

    from stillhouse.commands.stdin import bursts
    from stillhouse.translation.translator import Translator

    if stray := [path for path in models[1:] if not path.is_dir()]:
        raise UserError(f"{stray[0]} is not a model folder. Text goes on stdin: add `< FILE`.")
    translator = Translator.load(
        *models, beam=beam, variations=variations, length_penalty=length_penalty, alpha=alpha,
        precision=precision, languages=languages, domain=domain, device=device, threads=threads,
        batch_size=batch_size, glossary=glossary, raw=raw, samples=samples,
    )  # fmt: skip
    if sys.stdin.isatty():
        typer.echo("Translating {} to {}. Ctrl-D ends.".format(*translator.languages), err=True)
    results = (
        translations
        for burst in bursts(sys.stdin.fileno())
        for translations in translator.stream_n_best(map(_on_one_line, burst), n_best or 1)
    )
    hidden = not progress or sys.stdin.isatty() or sys.stdout.isatty()
    interval = 0.5 if sys.stderr.isatty() else 10.0
    out = sys.stdout.buffer  # as bytes, so that the output is UTF-8 whatever the locale
    with tqdm(unit=" lines", delay=3, mininterval=interval, smoothing=0, disable=hidden) as counter:
        for number, translations in enumerate(results, 1):
            for each in translations:
                line = f"{number}\t{each.score:.4f}\t{each.text}" if n_best else each.text
                out.write(f"{line}\n".encode())
            out.flush()
            counter.update()


def _on_one_line(line: str) -> str:
    """A lone CR or U+2028 would be a line's end to the next program."""
    return " ".join(line.splitlines())
