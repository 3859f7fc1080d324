"""From a small parallel corpus to a compact, fast translation model."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stillhouse.translation.translator import Translator

__all__ = ["Translator"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line and the Snakefile start quickly.
    if name == "Translator":
        from stillhouse.translation.translator import Translator

        return Translator
    raise AttributeError(f"module 'stillhouse' has no attribute {name!r}")
