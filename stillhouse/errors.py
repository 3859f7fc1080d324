"""The error that is shown without a traceback."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

_FULL = "Free some space, as with `stillhouse clean CONFIG`, and run the same command again."
_ADVICE: dict[int | None, str] = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EROFS: "Work in a folder that you can write to.",
    errno.EACCES: "Check its permissions, and work in a folder that you can write to.",
}


class UserError(ValueError):
    """Something the user can fix. The message names the file, line or key, and the fix."""


def error_message(error: Exception) -> str:
    """The last line of a command or a job that a UserError or an OSError ends."""
    if isinstance(error, OSError) and error.errno in _ADVICE:
        place = f"{error.filename}: " if error.filename else ""
        return f"Error: {place}{error.strerror}. {_ADVICE[error.errno]}"
    return f"Error: {error}"


@contextmanager
def error_context(key: str = "") -> Iterator[None]:
    """Makes a ValueError from inside a UserError, with the config's key before its message."""
    try:
        yield
    except ValueError as error:
        raise UserError(f"{key}: {error}" if key else str(error)) from None


@contextmanager
def needs(what: str, extra: str = "") -> Iterator[None]:
    """Makes a missing package a UserError that gives the command to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        install = f"the `{extra}` extra" if extra else "the full install"
        target = f"'.[{extra}]'" if extra else "."
        raise UserError(
            f"{what} needs {install} (there is no module {error.name}). "
            f"In a clone of Stillhouse, run: pip install {target}"
        ) from None
