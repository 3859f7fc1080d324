"""A table's declaration."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from stillhouse.evaluation.metrics import MEASURES
from stillhouse.settings import Label, Labels, Settings, as_label, as_list


def _as_figure(value: Any) -> Any:
    return as_label(value) if isinstance(value, bool) else value


def _expecting(forms: str) -> WrapValidator:
    """One message for a value that has several forms, where pydantic would give one for each."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise ValueError(f"expected {forms}, not {value!r}") from None

    return WrapValidator(validate)


# A result meets a condition if each field has one of its values, and a filter if it meets any.
Condition = dict[str, Labels]
Filter = Annotated[list[Condition], BeforeValidator(as_list)]
# One level of headings: a field's values, or headings of the user's own with a filter for each.
Level = str | dict[Label, Filter]
_LEVEL = _expecting("a field, or headings with conditions, as in {Small: {family: student}}")
Levels = Annotated[list[Annotated[Level, _LEVEL]], BeforeValidator(as_list)]
Baseline = Annotated[Label | Condition, _expecting("a system, or a condition such as {family: a}")]
Figure = Annotated[
    int | float | str | None, BeforeValidator(_as_figure), _expecting("a number, text or null")
]


class Typeset(Settings):
    """Text with a form of its own in LaTeX."""

    text: Label
    """What Markdown, CSV and the report show."""
    latex: Label
    """What the `.tex` file holds, as it is written here."""


Wording = Annotated[Label | Typeset, _expecting("text, or {text: .., latex: ..}")]


class Published(Settings):
    """Figures from a paper. Headings of several levels are joined by `/`, as in `vi-en/beam`."""

    columns: Labels = Field(default_factory=lambda: [""])
    """The column of each figure in a row. Leave it out if the table has no columns."""
    rows: dict[Label, Annotated[list[Figure], BeforeValidator(as_list)]]
    """Each row's figures: numbers, text such as `34.63 ± 0.11`, or `null` for none."""

    @model_validator(mode="after")
    def _rows_fit(self) -> Self:
        if len(set(self.columns)) < len(self.columns):
            raise ValueError("`columns` names a column twice; name each once")
        for row, figures in self.rows.items():
            if len(figures) != len(self.columns):
                raise ValueError(
                    f"row {row} has {len(figures)} figures, but `columns` names "
                    f"{len(self.columns)}; write null for a cell without a figure"
                )
        return self


class Table(Settings):
    """Fields are `system`, `family`, `decoding`, `test_set`, `seed` and the axes of grids."""

    title: Wording | None = None
    """Caption: plain text, or text with its own LaTeX. Unset, the table's name."""
    where: Filter = Field(default_factory=lambda: list[Condition]([{}]))
    """Keep only these results, as in `{family: student, decoding: [greedy, beam]}`. A list of
    such conditions keeps what meets any. The value `-` matches a system without that axis."""
    rows: Levels = Field(default_factory=lambda: list[Level](["system"]))
    """Levels of the rows: each a field, `metric`, or a mapping of headings to conditions."""
    columns: Levels = Field(default_factory=lambda: list[Level](["decoding"]))
    """The same for the columns. `metric` is their last level unless you place it. With neither set,
    a table that has a system's `outputs` puts `decoding` in the rows."""
    metrics: Labels = Field(
        default_factory=lambda: ["bleu", "chrf"],
        min_length=1,
        description=f"What the cells show: `{'`, `'.join(MEASURES)}`, or a metric of your own.",
    )
    average: Labels = Field(default_factory=list)
    """Fields to average over. Seeds always are, unless `seed` is a level."""
    baseline: Baseline | None = None
    """What the other cells are tested against: a system's name, or a condition."""
    seed_deviation: float = Field(1.0, ge=0)
    """How far, in BLEU points, tests take a training's score to vary where it has one seed. With
    0 they compare just the models at hand."""
    labels: dict[Label, Wording] = Field(default_factory=dict)
    """Readable names for fields, metrics and headings, as in `{model.layers: Layers}`. A key such
    as `domain_tags=true` names one field's value."""
    interval: bool = True
    """Show the 95% confidence interval of each score. The CSV and the report always have it."""
    best: Literal["column", "row", "table", "none"] = "column"
    """Where the best cell is sought, to be set in bold. Never across test sets."""
    decimals: int = Field(1, ge=0, le=4)
    """Decimals of the scores."""
    choices: bool = False
    """Add rows that name the teacher that was chosen for each column's students."""
    published: dict[Label, Published] = Field(default_factory=dict)
    """Figures to show beside the cells, by metric."""
    note: Wording | None = None
    """A footnote of your own, such as the source of the published figures."""

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        fields = [level for level in [*self.rows, *self.columns] if isinstance(level, str)]
        for names in (fields + self.average, list[str](self.metrics)):
            if repeated := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"{repeated[0]} is named twice; name it once")
        if "seed" in self.average:
            raise ValueError("seeds are always averaged: take `seed` out of `average`")
        if unshown := [metric for metric in self.published if metric not in self.metrics]:
            raise ValueError(f"`published` has figures for {unshown[0]}: add it to `metrics`")
        return self
