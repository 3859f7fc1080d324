"""Lines from a file, pipe or terminal, in bursts that can be answered while more is on its way."""

import codecs
import os
import re
from collections.abc import Iterator
from select import select

from stillhouse.corpora.lines import check_length
from stillhouse.errors import UserError

# A writer that pauses for this long is taken to be waiting for its answers.
PAUSE_SECONDS = 0.02

_UTF_16_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
# The marks of bad bytes, or UTF-16 without its mark, which has a zero byte beside each letter.
_UNDECODABLE = re.compile("[\ud800-\udfff]|^(?:.?\0[^\0]){2}\0")


def bursts(descriptor: int) -> Iterator[Iterator[str]]:
    """Each burst is the lines up to a pause, and must be used up before the next is asked for."""
    lines = _lines_and_pauses(descriptor)

    def burst(line: str | None) -> Iterator[str]:
        while line is not None:
            yield line
            line = next(lines, None)

    return (burst(first) for first in lines if first is not None)


def _lines_and_pauses(descriptor: int) -> Iterator[str | None]:
    """Only a line feed ends a line. None stands for a pause."""
    number, rest = 0, ""
    for text in _decoded(descriptor):
        *lines, rest = (rest + text).split("\n")
        for line in lines:
            number += 1
            yield _checked(line, number)
        _checked(rest, number + 1)
        if not select([descriptor], [], [], PAUSE_SECONDS)[0]:
            yield None
    if rest.removeprefix("\ufeff"):
        yield rest


def _decoded(descriptor: int) -> Iterator[str]:
    block = os.read(descriptor, 2**16)
    encoding = "utf-16" if block.startswith(_UTF_16_MARKS) else "utf-8"
    decoder = codecs.getincrementaldecoder(encoding)("stillhouse.mark")
    while block:
        yield decoder.decode(block)
        block = os.read(descriptor, 2**16)
    yield decoder.decode(b"", final=True)


def _checked(line: str, number: int) -> str:
    where, line = f"The input's line {number}", line.removesuffix("\r")
    if _UNDECODABLE.search(line):
        raise UserError(
            f"{where} is not UTF-8 text. Save it as UTF-8, or convert it on the way in, "
            "as with `iconv -f cp1252 -t utf-8`."
        )
    check_length(line, where)
    return line
