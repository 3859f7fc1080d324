"""The error that is shown without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(ValueError):
    """Something the user can fix. The message names the file, line or key, and the fix."""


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
