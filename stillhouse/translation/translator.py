"""Raw text in, raw text out, with any backend."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from stillhouse.backends.protocol import Backend, Options, Translation
from stillhouse.backends.registry import load_backend
from stillhouse.backends.stored_search import search_for
from stillhouse.corpora.lines import check_length, sentence
from stillhouse.errors import UserError
from stillhouse.translation.glossary import Glossary, Terms
from stillhouse.translation.pipeline import Pipeline

# Lines are sorted into batches within a window of this many lines, or characters.
WINDOW_LINES, WINDOW_CHARACTERS = 2048, 2**20

_SURROGATE = re.compile("[\ud800-\udfff]")


class Translator:
    """Translates everyday text. Make one with `load`."""

    def __init__(self, backend: Backend, glossary: Terms | None = None, raw: bool = False) -> None:
        if raw and glossary is not None:
            raise UserError("A glossary cannot apply to raw lines. Leave out one of the two.")
        self.backend, self.languages = backend, backend.languages
        self.raw = raw or (backend.classic and glossary is None)
        self._glossary = None if glossary is None else Glossary(glossary, self.languages)

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline(self.backend, self._glossary)

    @classmethod
    def load(
        cls,
        *paths: str | PathLike[str],
        beam: int | None = None,
        variations: int | Sequence[int] = 1,
        length_penalty: Literal["power", "gnmt"] | None = None,
        alpha: float | None = None,
        samples: int | None = None,
        precision: Literal["auto", "float32"] | None = None,
        languages: tuple[str, str] | None = None,
        domain: str | None = None,
        device: str = "auto",
        threads: int | None = None,
        batch_size: int | None = None,
        glossary: Terms | None = None,
        raw: bool = False,
    ) -> "Translator":
        """Opens one model folder or export, or several model folders as an ensemble.

        `samples` asks for minimum Bayes risk search. Unset, it and the settings of beam search are
        those that the model has stored, or else beam 5 with a length penalty of length^1.
        `variations` is how many of each model to use, or their positions in its list, from 0.
        `languages` and `domain` choose among what a model was trained on; unset, its main corpus.
        `device` is auto, cpu, cuda or cuda:N. `batch_size` counts sentences.
        `glossary` is a file of terms, or a mapping. With `raw`, the model gets each line as it is.
        """
        if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9]\d?))?", device := str(device)):
            raise UserError(f"The device {device!r} is not auto, cpu, cuda or cuda:N.")
        for name, count in (("threads", threads), ("batch_size", batch_size)):
            if count is not None and not (isinstance(count, Integral) and count >= 1):
                raise UserError(f"{name} must be at least 1 and a whole number, not {count!r}.")
        threads, batch_size = threads and int(threads), batch_size and int(batch_size)
        variations = _checked("variations", variations, int | list[int], "a count, or positions")
        languages = _checked("languages", languages, tuple[str, str] | None, "two language codes")
        domain = _checked("domain", domain, str | None, "the name of a corpus")
        folders = [_checked("Each model", path, Path, "a path of its own") for path in paths]
        penalty = {"length_penalty": length_penalty, "alpha": alpha}
        asked = {"beam": beam, "samples": samples, "precision": precision, **penalty}
        search = search_for(folders, asked)
        options = Options(search, variations, languages, domain, False, device, threads, batch_size)
        return cls(load_backend(folders, options), glossary, raw)

    def translate(self, lines: Iterable[str], *, html: bool = False) -> list[str]:
        """One translation for each text, with its line breaks. With `html`, each text is HTML."""
        return [best.text for (best,) in self.n_best(lines, 1, html=html)]

    def n_best(
        self, lines: Iterable[str], count: int, *, html: bool = False
    ) -> list[list[Translation]]:
        """Up to `count` translations for each text, best first, with their scores."""
        self._check(lines, count)
        return [each for part in windows(lines) for each in self._translate(part, count, html)]

    def stream(self, lines: Iterable[str]) -> Iterator[str]:
        """For a file's lines, whose ends it drops. It reads one window of lines ahead."""
        return (best.text for (best,) in self.stream_n_best(lines, 1))

    def stream_n_best(self, lines: Iterable[str], count: int) -> Iterator[list[Translation]]:
        self._check(lines, count)
        bare = (
            [line.removesuffix("\n").removesuffix("\r") for line in window]
            for window in windows(lines)
        )
        return (each for window in bare for each in self._translate(window, count, False))

    def _translate(self, texts: list[str], count: int, html: bool) -> list[list[Translation]]:
        if self.raw and not html:
            return self.backend.translate(list(map(sentence, texts)), int(count))
        return self._pipeline.translate(texts, int(count), html)

    def _check(self, lines: Iterable[str], count: int) -> None:
        if isinstance(lines, str):
            raise UserError("Give a list of lines, not one string: translate([text])[0].")
        if isinstance(lines, bytes) or not isinstance(lines, Iterable):
            raise UserError(f"Give a list of lines, not {lines!r:.60}.")
        beam = self.backend.options.search.beam
        if not (isinstance(count, Integral) and 1 <= count <= beam):
            raise UserError(f"An n-best list holds from 1 to `beam` ({beam}) lines, not {count!r}.")


def _checked(name: str, value: object, kind: Any, wanted: str) -> Any:
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError:
        raise UserError(f"{name} must be {wanted}, not {value!r:.60}.") from None


def windows(lines: Iterable[str]) -> Iterator[list[str]]:
    window: list[str] = []
    characters = 0
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str) or _SURROGATE.search(line):
            raise UserError(f"Line {number} is not Unicode text: {line!r:.60}")
        check_length(line, f"Line {number}")
        window.append(line)
        characters += len(line)
        if len(window) == WINDOW_LINES or characters >= WINDOW_CHARACTERS:
            yield window
            window, characters = [], 0
    if window:
        yield window
