"""The error that is shown without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(ValueError):
    """Something the user can mend. The message names the file, line or key, and the mend."""


@contextmanager
def blaming(key: str) -> Iterator[None]:
    """Puts the config's key before the message of any mistake found inside."""
    try:
        yield
    except ValueError as error:
        raise UserError(f"{key}: {error}") from None
