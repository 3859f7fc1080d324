"""What all groups of settings have in common."""

from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
)

T = TypeVar("T")


def as_label(value: Any) -> Any:
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool | int | float) else value


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _norwegian(value: Any) -> Any:
    # Snakemake's own YAML reader, which a `module`'s config has been through, makes `no` false.
    return "no" if value is False else value


def _distinct(values: tuple[int, ...]) -> tuple[int, ...]:
    if not values or len(set(values)) < len(values):
        raise ValueError("list one or more different seeds, such as [1, 2, 3]")
    return values


# Names and languages become parts of file names.
Name = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$", max_length=80)]
Language = Annotated[
    str, StringConstraints(pattern=r"^[A-Za-z][\w-]*$", max_length=35), BeforeValidator(_norwegian)
]
Label = Annotated[str, BeforeValidator(as_label)]
Labels = Annotated[list[Label], BeforeValidator(as_list)]
Many = Annotated[tuple[T, ...], BeforeValidator(as_list)]  # one value needs no brackets
Seeds = Annotated[Many[Annotated[int, Field(ge=0, lt=2**31)]], AfterValidator(_distinct)]


class Settings(BaseModel):
    """A group of settings. The string below a field is its description in the reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )
