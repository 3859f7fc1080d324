"""Fetches a file from the mirror or its address. Only a verified file gets its final name."""

import gzip
import logging
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO

import pooch
import requests

from stillhouse.corpora.datasets import iwslt15, opus
from stillhouse.corpora.datasets.archives import tar_members
from stillhouse.corpora.datasets.remote import Address, Remote
from stillhouse.corpora.lines import MAX_BYTES
from stillhouse.errors import UserError
from stillhouse.files import user_path

log = logging.getLogger(__name__)

RETRIES = 3
TIMEOUT_SECONDS = 60
# The data sets whose files may be elsewhere than at their own URL.
_ELSEWHERE = {"iwslt15": iwslt15.addresses, "opus": opus.addresses}
_ERROR_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype\s+html|html|head|body|error)\b",
    re.IGNORECASE | re.DOTALL,
)


def fetch(remote: Remote, out: Path) -> None:
    """Writes `out/<name>`."""
    if copy := in_mirror(remote):
        _copy(copy, remote, out)
    elif remote.url:
        _download(remote.url, remote, out)
    else:
        raise UserError(f"{remote.name} of {remote.dataset} has no public address. {remote.advice}")


def in_mirror(remote: Remote) -> Path | None:
    if not (setting := os.environ.get("STILLHOUSE_MIRROR")):
        return None
    mirror = user_path(setting)
    if not mirror.is_dir():
        raise UserError(f"STILLHOUSE_MIRROR is {setting}, which is not a folder. Fix or unset it.")
    # The folder may also carry the languages, as in `iwslt15-en-vi`.
    folders = [mirror / remote.dataset, *sorted(mirror.glob(f"{remote.dataset}-*"))]
    return next(filter(Path.is_file, (folder / remote.name for folder in folders)), None)


def _copy(copy: Path, remote: Remote, out: Path) -> None:
    log.info(f"Taking {copy} from the mirror")
    try:
        _store(remote, out, partial(shutil.copyfile, copy), retries=0)
    except ValueError as fault:
        raise UserError(
            f"{copy} cannot be used: {_reason(fault)}. Replace it, or, if it is your own version, "
            f"give the corpus `copies: {{{remote.name}: {copy}}}`."
        ) from None


def _addresses(url: str, remote: Remote) -> list[Address]:
    elsewhere = _ELSEWHERE.get(remote.dataset)
    return elsewhere(remote.name, url) if elsewhere else [Address(url)]


def _download(url: str, remote: Remote, out: Path) -> None:
    faults = []
    for address in _addresses(url, remote):
        try:
            return _store(remote, out, partial(_get, address, remote.name), RETRIES)
        except (ValueError, requests.RequestException, OverflowError) as fault:
            faults.append(f"Could not download {address.url}: {_reason(fault)}.")
    spelling = [opus.SPELLING] if remote.dataset == "opus" else []
    raise UserError(" ".join([*faults, *spelling, remote.advice]))


def _get(address: Address, name: str, path: Path) -> None:
    # Unasked, a server may compress a `.gz` file's transfer, and the client then unpacks the file.
    get = pooch.HTTPDownloader(
        chunk_size=2**16, timeout=TIMEOUT_SECONDS, headers={"Accept-Encoding": "identity"},
        hooks={"response": _refuse_oversized},
    )  # fmt: skip
    with path.open("w+b") as file:
        get(address.url, _Limited(file), None)
        if not address.in_tar:
            return
        members = tar_members(file, "it", [name])
    if name not in members:
        raise ValueError(f"it does not hold {name}")
    path.write_bytes(members[name].getbuffer())


def _store(remote: Remote, out: Path, write: Callable[[Path], object], retries: int) -> None:
    """Pooch checks the hash, tries again after a `ValueError`, and renames a good file."""

    def downloader(url: str, temporary: str, store: pooch.Pooch) -> None:
        write(Path(temporary))
        _check_content(Path(temporary), remote)

    store = pooch.create(out, "", registry={remote.name: remote.sha256}, retry_if_failed=retries)
    store.fetch(remote.name, downloader=downloader)


class _Limited:
    """A file that refuses to grow past the limit, for servers that announce no length."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.flush = file, file.flush

    def write(self, chunk: bytes) -> None:
        _check_size(self._file.tell() + len(chunk))
        self._file.write(chunk)


def _refuse_oversized(response: requests.Response, **_: object) -> None:
    _check_size(int(response.headers.get("Content-Length", 0)))


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        # Not a ValueError, since another attempt would only end the same way.
        raise OverflowError(f"it is larger than the limit of {MAX_BYTES:,} bytes")


def _reason(fault: Exception) -> str:
    if isinstance(fault, requests.HTTPError) and fault.response is not None:
        return f"the server answered {fault.response.status_code} {fault.response.reason}"
    if isinstance(fault, requests.exceptions.ChunkedEncodingError):
        return "it was cut off"
    if isinstance(fault, requests.exceptions.SSLError):
        return "the server's certificate could not be verified"
    if isinstance(fault, requests.ConnectionError | requests.Timeout):
        return "the server could not be reached, or fell silent"
    return str(fault).partition(". Deleted download")[0].rstrip(".")


def _check_content(path: Path, remote: Remote) -> None:
    with path.open("rb") as file:
        start = file.read(4096)
    if not start.strip():
        raise ValueError("it is empty")
    if _ERROR_PAGE.match(start):
        raise ValueError("it is a web page, not the file")
    if not _is_whole(path, Path(remote.name).suffix.lower()):
        raise ValueError("it is cut off, or not the archive that its name says")


def _is_whole(path: Path, suffix: str) -> bool:
    if suffix in (".zip", ".xlsx"):
        return zipfile.is_zipfile(path)  # the index comes last
    if suffix in (".gz", ".tgz"):
        try:
            with gzip.open(path) as file:
                file.seek(MAX_BYTES)  # stops at the end, where gzip has its own checksum
        except (OSError, EOFError, zlib.error):
            return False
    return True
