"""A user's file as bytes and as lines: compression, encoding and limits."""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any
from unicodedata import normalize

from stillhouse.errors import UserError

log = logging.getLogger(__name__)

Pair = tuple[str, str]
Row = tuple[str, int, Pair]  # a pair with its file, and its row or line there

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
    b"<\0?\0": "utf-16-le",  # XML's declaration
    b"\0<\0?": "utf-16-be",
}
_ENCODING_FIX = (
    "Save the file as UTF-8, or name its encoding with the `encoding` setting (or --encoding), "
    "such as cp1252 or utf-16-le."
)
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
                # With a buffer this large, the check comes before any time is spent on lines,
                # though the decompressors read 128 KiB ahead.
                content = _Unpacked(unpack(file), file, path)
                yield io.BufferedReader(content, 2 * _ANY_EXPANSION_BYTES)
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


def file_text(path: Path, encoding: str | None) -> Iterator[str]:
    """In blocks, for the formats whose lines may be of any length."""
    with open_bytes(path) as file:
        yield from _decode(_blocks(file), str(path), encoding, _ENCODING_FIX)


def declared_encoding(path: Path, declaration: re.Pattern[bytes]) -> str | None:
    """The encoding that a file's opening names, if it is a known one other than UTF-8."""
    with open_bytes(path) as file, suppress(LookupError, ValueError):
        if found := declaration.search(file.read(10_000)):
            "a".encode(name := found[1].decode()).decode(name, "ignore")
            return None if codecs.lookup(name).name == "utf-8" else name
    return None


def decode_lines(file: IO[bytes], name: str, encoding: str | None) -> Iterator[str]:
    """Lines with their ends. Only a line feed ends one, unless the file has none."""
    return chain.from_iterable(decode_blocks(_blocks(file), name, encoding, _ENCODING_FIX))


def decode_blocks(
    blocks: Iterator[bytes], name: str, encoding: str | None, fix: str, newline: str = ""
) -> Iterator[list[str]]:
    """The lines that each block completes."""
    count, rest = 0, ""
    for text in _decode(blocks, name, encoding, fix):
        newline = newline or ("\n" if "\n" in text else "\r")
        *lines, rest = (rest + text).split(newline)
        for number, line in enumerate([*lines, rest], count + 1):
            if len(line) > MAX_LINE:
                check_length(line.removesuffix("\r"), f"{name}, line {number}")
        count += len(lines)
        yield [line + newline for line in lines]
    yield [rest] if rest else []


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, 4 * MAX_LINE), b"")


def _decode(blocks: Iterator[bytes], name: str, named: str | None, fix: str) -> Iterator[str]:
    """A byte-order mark overrules the `named` encoding, and so does text that is plainly UTF-8."""
    head, line = next(blocks, b""), 1
    marked = next((codec for mark, codec in _MARKS.items() if head.startswith(mark)), None)
    encoding = marked or codecs.lookup(named or "utf-8").name
    wide, settled = encoding.startswith(("utf-16", "utf-32")), marked or encoding == "utf-8"
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        if _UNMARKED_UTF_16.match(head.decode(encoding, "ignore")):
            raise UnicodeError
        for block in chain([head], blocks):
            if not settled and (settled := wide or not block.isascii()) and _is_utf_8(block, wide):
                log.warning("%s is UTF-8, and is read as that, not as %s", name, named)
                encoding, fix = "utf-8", "The rest of the file is, so correct this line."
                decoder = codecs.getincrementaldecoder(encoding)()
            yield (text := decoder.decode(block))
            line += text.count("\n")
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            before = error.object[: error.start].decode(encoding, "ignore")
            line += before.count("\n") or before.count("\r")
        encoding = encoding.removesuffix("-sig").upper()
        raise UserError(f"{name}, line {line}: this is not {encoding} text. {fix}") from None


def _is_utf_8(block: bytes, wide: bool) -> bool:
    """Text in another encoding is valid UTF-8 only here and there, or has zeros at line ends."""
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(block)
    invalid, beyond_ascii = text.count("\ufffd"), len(text) - len(text.encode("ascii", "ignore"))
    if wide:
        return "\n" in text and "\0" not in text and 4 * invalid <= beyond_ascii
    return 4 * invalid < beyond_ascii
