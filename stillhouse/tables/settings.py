"""A table's declaration."""

from pydantic import Field

from stillhouse.config.base import Settings


class Table(Settings):
    title: str | None = None
    """Caption. Unset, the table's name."""
    where: dict[str, list[str]] = Field(default_factory=dict)
    """Keep only results with these values, such as `{family: student, decoding: [greedy]}`."""
    rows: list[str] = ["system"]
    """Fields that make the rows."""
    columns: list[str] = ["decoding"]
    """Fields that make the columns."""
    metrics: list[str] = ["bleu", "chrf"]
    """What the cells show."""
    baseline: dict[str, str] | None = None
    """The system that the others are tested against."""
