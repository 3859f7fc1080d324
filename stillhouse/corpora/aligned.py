"""A user's file with a line for each sentence of a dev or test set."""

from stillhouse.corpora.lines import file_lines
from stillhouse.errors import UserError
from stillhouse.files import user_path


def read_aligned(path: str, encoding: str | None, count: int, name: str) -> list[str]:
    """In its own Unicode form. Empty lines at its end count only as far as the set has lines."""
    read = file_lines(user_path(path), encoding)
    lines = [" ".join(line.replace("\ufeff", "").split()) for line in read]
    while len(lines) > count and not lines[-1]:
        lines.pop()
    if len(lines) != count:
        raise UserError(
            f"{path} has {len(lines):,} lines, and {name} has {count:,}. It needs a line for each "
            "line of that set, which a run writes under `corpora/` in its output folder."
        )
    return lines
