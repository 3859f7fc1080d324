"""Raw text in, raw text out, with any model folders."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from stillhouse.corpora.lines import check_length, sentence
from stillhouse.errors import UserError
from stillhouse.lineup import AnySearcher, Entry, line_up, load_searcher
from stillhouse.model.hypothesis import Hypothesis
from stillhouse.model.settings import Search
from stillhouse.pieces import pieces
from stillhouse.text.languages import uses_spaces
from stillhouse.text.tokeniser import Tokeniser
from stillhouse.text.vocabulary import Vocabulary

# Lines are sorted into batches within a window of this many lines, or characters.
WINDOW_LINES, WINDOW_CHARACTERS = 2048, 2**20
# Stands for a translation whose subwords spell nothing, such as half a character.
UNSPELLABLE = "\ufffd"

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Translation:
    text: str
    score: float  # log-probability over the length penalty; for a line in pieces, their mean
    tokens: list[str]  # before detokenising


class Translator:
    """Translates lines of raw text. Make one with `load`."""

    def __init__(
        self,
        searcher: AnySearcher,
        vocabulary: Vocabulary,
        languages: tuple[str, str],
        piece_limit: int,
        batch_size: int | None = None,
    ) -> None:
        self.searcher, self.vocabulary, self.languages = searcher, vocabulary, languages
        self.piece_limit, self.batch_size = piece_limit, batch_size
        text = vocabulary.text
        self._source, self._target = (
            Tokeniser(code, text.style, text.lowercase) for code in languages
        )
        self._between_pieces = " " if uses_spaces(languages[1]) else ""

    @classmethod
    def load(
        cls,
        *paths: str | PathLike[str],
        beam: int = Search.beam,
        variations: int | Sequence[int] = 1,
        length_penalty: Literal["power", "gnmt"] = Search.length_penalty,
        alpha: float = Search.alpha,
        precision: Literal["auto", "float32"] = Search.precision,
        languages: tuple[str, str] | None = None,
        domain: str | None = None,
        device: str = "auto",
        threads: int | None = None,
        batch_size: int | None = None,
    ) -> "Translator":
        """Opens one model folder or export, or several model folders as an ensemble.

        `variations` is how many of each model to use, or their positions in its list, from 0.
        `languages` and `domain` choose among what a model was trained on; unset, its main corpus.
        `device` is auto, cpu, cuda or cuda:N. `batch_size` counts sentences.
        """
        search = _checked_search(
            beam=beam, length_penalty=length_penalty, alpha=alpha, precision=precision
        )
        if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9]\d?))?", device := str(device)):
            raise UserError(f"The device {device!r} is not auto, cpu, cuda or cuda:N.")
        for name, count in (("threads", threads), ("batch_size", batch_size)):
            if count is not None and count < 1:
                raise UserError(f"{name} must be at least 1, not {count}.")
        entries = line_up([Path(path) for path in paths], variations, languages, domain)
        return cls.of(entries, search, device, threads, batch_size)

    @classmethod
    def of(
        cls,
        entries: Sequence[Entry],
        search: Search,
        device: str,
        threads: int | None,
        batch_size: int | None = None,
    ) -> "Translator":
        searcher, first = load_searcher(entries, search, device, threads), entries[0]
        limit = min(entry.settings.piece_limit for entry in entries)
        return cls(searcher, first.vocabulary, first.direction.languages, limit, batch_size)

    def translate(self, lines: Iterable[str]) -> list[str]:
        """One translation for each line. Only an empty line gives an empty one."""
        return list(self.stream(lines))

    def stream(self, lines: Iterable[str]) -> Iterator[str]:
        """As `translate`, in bounded memory: it reads one window of lines ahead."""
        return (best.text for (best,) in self.stream_n_best(lines, 1))

    def n_best(self, lines: Iterable[str], count: int) -> list[list[Translation]]:
        """Up to `count` translations for each line, best first, with their scores."""
        return list(self.stream_n_best(lines, count))

    def stream_n_best(self, lines: Iterable[str], count: int) -> Iterator[list[Translation]]:
        if isinstance(lines, str):
            raise UserError("Give a list of lines, not one string: translate([text])[0].")
        if not 1 <= count <= (beam := self.searcher.settings.beam):
            raise UserError(f"An n-best list holds from 1 to `beam` ({beam}) lines, not {count}.")
        return (each for window in windows(lines) for each in self._window(window, count))

    def _window(self, lines: list[str], count: int) -> list[list[Translation]]:
        cut = [pieces(sentence(line), self._encode, self.piece_limit) for line in lines]
        sources = [piece for line in cut for piece in line]
        try:
            found = iter(self.searcher.search(sources, count, self.batch_size))
        except ValueError as error:
            raise UserError(str(error)) from None
        return [self._joined(list(islice(found, len(line)))) for line in cut]

    def _encode(self, text: str) -> list[int]:
        return self.vocabulary.source.encode(self._source.tokenise(text))

    def _joined(self, by_piece: list[list[Hypothesis]]) -> list[Translation]:
        """A line's n-th translation joins the n-th of each piece."""
        if not by_piece:
            return [Translation("", 0.0, [])]
        translations = []
        for hypotheses in zip(*by_piece, strict=False):
            tokens = [self.vocabulary.target.decode(each.ids) for each in hypotheses]
            text = self._between_pieces.join(map(self._target.detokenise, tokens))
            translations.append(
                Translation(
                    sentence(text) or UNSPELLABLE,
                    fmean([each.score for each in hypotheses]),
                    [token for piece in tokens for token in piece],
                )
            )
        return translations


def _checked_search(**values: object) -> Search:
    try:
        return TypeAdapter(Search).validate_python(values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(f"{problem['loc'][0]}: {problem['msg']}.") from None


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
