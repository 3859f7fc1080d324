"""File locks that end with their process, and so are never stale."""

import fcntl
from pathlib import Path
from typing import BinaryIO

from stillhouse.errors import UserError


def lock(path: Path, wait: bool = True) -> BinaryIO:
    """Holds the lock until the returned file is closed, as by `with lock(path):`.

    Without `wait`, a lock that another holds raises BlockingIOError.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except OSError as error:
        file.close()
        if isinstance(error, BlockingIOError):
            raise
        raise UserError(
            f"{path} cannot be locked ({error.strerror}), so two jobs could write the same files. "
            "Use a folder on a file system with `flock`. Lustre needs the mount option `flock`."
        ) from None
    return file
