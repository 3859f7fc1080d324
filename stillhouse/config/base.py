"""What all groups of settings have in common."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

# Both become parts of file names.
Name = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$", max_length=80)]
Language = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][\w-]*$", max_length=35)]


class Settings(BaseModel):
    """A group of settings. The string below a field is its description in the reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )
