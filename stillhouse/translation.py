"""Translating for the workflow: a corpus into a step's files, with its time and progress."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from time import perf_counter
from typing import TextIO

from safetensors import safe_open

from stillhouse.files import write_json
from stillhouse.folder import WEIGHTS
from stillhouse.lineup import Entry, line_up
from stillhouse.model.settings import Search
from stillhouse.translator import Translation, Translator, windows

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_LOGS = 20.0


def translate_file(
    models: Sequence[Path],
    lines: Iterable[str],
    out: Path,
    *,
    search: Search,
    variations: tuple[int, ...],
    languages: tuple[str, str] | None,
    domain: str | None,
    device: str,
    threads: int,
) -> None:
    """Writes `translations.txt`, `decoding.json` and, for a classic model, `tokens.txt`."""
    entries = line_up(models, variations, languages, domain, any_domain=True)
    translator = Translator.of(entries, search, str(device), threads)
    translator.translate(["(1)"])  # loads the tokenisers, which is no part of the time
    sources = list(lines)
    with ExitStack() as files:

        def create(name: str) -> TextIO:
            return files.enter_context((out / name).open("w", encoding="utf-8", newline="\n"))

        texts = create("translations.txt")
        tokens = create("tokens.txt") if translator.vocabulary.text.style == "classic" else None
        start = perf_counter()
        for best in _translate_and_log(translator, sources):
            print(best.text, file=texts)
            if tokens:
                print(*best.tokens, file=tokens)
        seconds = perf_counter() - start
    decoding = {
        "lines": len(sources),
        "seconds": seconds,
        "hardware": translator.searcher.hardware,
        "threads": threads,
        "parameters": sum(map(_parameters, entries)),
        "bytes": sum(map(_weight_bytes, entries)),
        "variations": [list(map(asdict, entry.variations)) for entry in entries],
    }
    write_json(out / "decoding.json", decoding)


def _translate_and_log(translator: Translator, sources: list[str]) -> Iterator[Translation]:
    start = logged = perf_counter()
    done, total = 0, len(sources)
    for window in windows(sources):
        yield from (best for (best,) in translator.stream_n_best(window, 1))
        done, now = done + len(window), perf_counter()
        if done < total and now - logged >= SECONDS_BETWEEN_LOGS:
            left = timedelta(seconds=round((total - done) * (now - start) / done))
            logger.info(f"translated {done:,} of {total:,} lines, {left} left")
            logged = now


def _parameters(entry: Entry) -> int:
    if entry.settings.export:
        return entry.settings.export.parameters
    with safe_open(entry.folder / WEIGHTS, "numpy") as weights:
        names = weights.keys()
        return sum(math.prod(weights.get_slice(name).get_shape()) for name in names)


def _weight_bytes(entry: Entry) -> int:
    return sum((entry.folder / name).stat().st_size for name in entry.settings.checksums)
