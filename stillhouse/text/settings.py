"""How text becomes subwords."""

from typing import Literal

from pydantic import Field

from stillhouse.settings import Settings


class Text(Settings):
    style: Literal["lossless", "classic"] = "lossless"
    """`lossless` gives any text back. `classic` is escaped Moses with `@@`, as fairseq has it."""
    lowercase: bool = False
    """Lowercase both sides after tokenising."""
    merges: int | None = Field(None, ge=0)
    """BPE merges. Unset, 4,000; from 5 million tokens, 8,000; from 25 million, 16,000."""
    vocabulary: Literal["joint", "joint_codes", "separate"] = "joint"
    """One vocabulary; one set of merges with a dictionary per side; or both apart."""
