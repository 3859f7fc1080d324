"""A user's file as bytes and as lines: compression, encoding and limits."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any
from unicodedata import normalize

from stillhouse.errors import UserError

Pair = tuple[str, str]

MAX_LINE = 100_000  # characters
MAX_BYTES = 4 * 2**30  # after decompression
# Text packs to a tenth of its size or so. Far more than that is no corpus, and shows early.
MAX_EXPANSION = 200
_ANY_EXPANSION_BYTES = 2**24

COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, which it starts with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# UTF-16 is often valid UTF-8, but has zero bytes beside its line feeds and Latin letters.
_UNMARKED_UTF_16 = re.compile(r".?\x00[^\x00]\x00|[^\n]*\x00\n|[^\n]*\n\x00")


def sentence(text: str) -> str:
    """The text in NFC, on one line, with single spaces and no stray byte-order mark."""
    return normalize("NFC", " ".join(text.replace("\ufeff", "").replace("\0", "").split()))


def check_size(name: object, size: int, packed_size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(
            f"{name} holds more than the limit of {MAX_BYTES // 2**30} GiB. Use a part of it."
        )
    if size > max(_ANY_EXPANSION_BYTES, MAX_EXPANSION * packed_size):
        raise UserError(
            f"{name} unpacks to more than the limit of {MAX_EXPANSION} times its size. "
            "If it really is a corpus, save it as uncompressed text."
        )


def check_length(text: str, where: str) -> None:
    if len(text) > MAX_LINE:
        raise UserError(
            f"{where} is longer than the limit of {MAX_LINE:,} characters. "
            "Split the text into sentences."
        )


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, decompressed if its suffix says so, and within the size limits."""
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            check_size(path, size, size)
            if unpack := COMPRESSIONS.get(path.suffix.lower()):
                # With a buffer this large, the check comes before any time is spent on lines.
                content = _Unpacked(unpack(file), file, path)
                yield io.BufferedReader(content, _ANY_EXPANSION_BYTES + 1)
            else:
                yield file
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UserError(f"{path} cannot be read: {reason}") from None


class _Unpacked(io.RawIOBase):
    def __init__(self, content: io.BufferedIOBase, packed: IO[bytes], path: Path) -> None:
        self._content, self._packed, self._path = content, packed, path

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._content.readinto(buffer)
        check_size(self._path, self._content.tell(), self._packed.tell())
        return count


def file_lines(path: Path, encoding: str | None) -> Iterator[str]:
    with open_bytes(path) as file:
        yield from decode_lines(file, str(path), encoding)


def decode_lines(file: IO[bytes], name: str, encoding: str | None) -> Iterator[str]:
    """Lines with their ends. Only a line feed ends one, unless the file has none."""
    fix = (
        "Save the file as UTF-8, or name the encoding of all the corpus's files with the "
        "`encoding` setting (or --encoding), such as cp1252 or utf-16-le."
    )
    blocks = iter(partial(file.read, 4 * MAX_LINE), b"")
    return chain.from_iterable(decode_blocks(blocks, name, encoding, fix))


def decode_blocks(
    blocks: Iterator[bytes], name: str, encoding: str | None, fix: str, newline: str = ""
) -> Iterator[list[str]]:
    """The lines that each block completes."""
    head, count, rest = next(blocks, b""), 0, ""
    marked = (codec for mark, codec in _MARKS.items() if head.startswith(mark))
    encoding = next(marked, encoding or "utf-8")
    start = head.decode(encoding, "ignore")
    newline = newline or ("\n" if "\n" in start else "\r")
    try:
        if _UNMARKED_UTF_16.match(start):
            raise UnicodeError
        for text in codecs.iterdecode(chain([head], blocks), encoding):
            *lines, rest = (rest + text).split(newline)
            for number, line in enumerate([*lines, rest], count + 1):
                if len(line) > MAX_LINE:
                    check_length(line.removesuffix("\r"), f"{name}, line {number}")
            count += len(lines)
            yield [line + newline for line in lines]
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            count += error.object[: error.start].decode(encoding, "ignore").count(newline)
        encoding = encoding.removesuffix("-sig").upper()
        raise UserError(f"{name}, line {count + 1}: this is not {encoding} text. {fix}") from None
    yield [rest] if rest else []
