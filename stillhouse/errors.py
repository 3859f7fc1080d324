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
