"""The error that is shown without a traceback."""


class UserError(ValueError):
    """Something the user can mend. The message names the file, line or key, and the mend."""
