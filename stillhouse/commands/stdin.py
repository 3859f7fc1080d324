"""Lines from a file, pipe or terminal, in bursts that can be answered while more is on its way."""

import os
import sys
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from select import select

from stillhouse.corpora.lines import decode_blocks
from stillhouse.errors import UserError

# A writer that pauses for this long is taken to be waiting for its answers.
PAUSE_SECONDS = 0.02

_FIX = "Save it as UTF-8, or convert it on the way in, as with `iconv -f cp1252 -t utf-8`."


def bursts(descriptor: int) -> Iterator[Iterator[str]]:
    """Each burst is the lines up to a pause, and must be used up before the next is asked for."""
    if sys.__stdin__ is None:
        raise UserError("stdin is closed. Give the text there, as with `< FILE`.")
    runs = groupby(_lines_and_pauses(descriptor), lambda line: line is None)
    return (map(str, lines) for is_pause, lines in runs if not is_pause)


def _lines_and_pauses(descriptor: int) -> Iterator[str | None]:
    """Only a line feed ends a line. None stands for a pause."""
    blocks = iter(partial(os.read, descriptor, 2**16), b"")
    for lines in decode_blocks(blocks, "The input", None, _FIX, newline="\n"):
        yield from (line.removesuffix("\n").removesuffix("\r") for line in lines)
        if not select([descriptor], [], [], PAUSE_SECONDS)[0]:
            yield None
