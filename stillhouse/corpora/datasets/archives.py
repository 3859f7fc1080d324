"""Reads the expected members of an archive. Nothing is ever unpacked to disk."""

import tarfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from io import SEEK_END, BytesIO
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from stillhouse.corpora.lines import Pair, check_size
from stillhouse.corpora.readers import align, read_stream
from stillhouse.errors import UserError

# A tar file has no index, so its members are held in memory after one pass over it.
MAX_TAR_MEMBER_BYTES = 2**28


def zip_pairs(
    archive: Path, languages: tuple[str, str], encoding: str | None = None
) -> Iterator[Pair]:
    """The pairs of the two members that are named after the languages."""
    source, target = (f".{language}" for language in languages)
    return align(
        zip_lines(archive, source, encoding),
        zip_lines(archive, target, encoding),
        (f"{archive}, member *{source}", f"{archive}, member *{target}"),
    )


def zip_lines(archive: Path, ending: str, encoding: str | None = None) -> Iterator[str]:
    """The lines of the one member whose name has this ending."""
    with _reporting_damage(archive), ZipFile(archive) as zipped:
        # macOS adds a hidden namesake of each file when it packs a folder.
        members = [
            member
            for member in zipped.infolist()
            if member.filename.endswith(ending) and "__MACOSX/" not in member.filename
        ]
        if len(members) != 1:
            raise UserError(f"{archive} should hold one file *{ending}, and holds {len(members)}.")
        label = f"{archive}, member {members[0].filename}"
        check_size(label, members[0].file_size, members[0].compress_size)
        try:
            file = zipped.open(members[0])
        except RuntimeError:  # also NotImplementedError, for Deflate64
            raise UserError(
                f"{label} has a password or an unknown compression. Unpack it, and give its path."
            ) from None
        with file:
            yield from read_stream(file, label, encoding)


def tar_members(file: IO[bytes], label: str, names: Collection[str]) -> dict[str, BytesIO]:
    """The plain files with one of these names, in whichever folder they lie."""
    found = {}
    packed_size = file.seek(0, SEEK_END)
    file.seek(0)
    with _reporting_damage(label), tarfile.open(fileobj=file) as tar:
        for member in tar:
            name = PurePosixPath(member.name).name
            # Passing over a member means unpacking it too.
            check_size(label, member.offset_data + member.size, packed_size)
            if name in names and member.isfile():
                if member.size > MAX_TAR_MEMBER_BYTES:
                    raise UserError(
                        f"{label}, member {member.name}, is larger than the limit of "
                        f"{MAX_TAR_MEMBER_BYTES:,} bytes, and so not the expected file."
                    )
                content = tar.extractfile(member)
                assert content
                found[name] = BytesIO(content.read())
    return found


@contextmanager
def _reporting_damage(archive: Path | str) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError) as error:
        reason = str(error).partition("\n")[0].rstrip(":")
        raise UserError(
            f"{archive} is cut off, or not the archive it should be ({reason})."
        ) from None
