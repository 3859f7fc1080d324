"""Translating for the workflow: a corpus into a step's files, with its time and progress."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from time import perf_counter

from stillhouse.backends.protocol import Options, Translation
from stillhouse.backends.registry import load_backend
from stillhouse.files import write_json, write_lines
from stillhouse.translation.translator import Translator, windows

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_LOGS = 20.0


def translate_file(
    models: Sequence[Path], options: Options, lines: Iterable[str], out: Path, raw: bool = False
) -> None:
    """Writes `translations.txt`, `decoding.json` and, for a classic model, `tokens.txt`."""
    backend = load_backend(models, options)
    translator, sources = Translator(backend, raw=raw), list(lines)
    translator.translate(["A (1) b."])  # loads the tokenisers, which is no part of the time
    texts, tokens, start = [], [], perf_counter()
    for best in _translate_and_log(translator, sources):
        texts.append(best.text)
        tokens.append(" ".join(best.tokens) if backend.classic else "")
    timing = {"lines": len(sources), "seconds": perf_counter() - start, "threads": options.threads}
    write_lines(out / "translations.txt", texts)
    if backend.classic:
        write_lines(out / "tokens.txt", tokens)
    write_json(out / "decoding.json", timing | asdict(backend.describe()))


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
