"""Where the Snakefile, recipes and profiles are, in a wheel or in a checkout."""

from difflib import get_close_matches
from pathlib import Path

from stillhouse.errors import UserError
from stillhouse.files import user_path

_PACKAGE = Path(__file__).parent.parent
WORKFLOW = _PACKAGE / "workflow" if (_PACKAGE / "workflow").is_dir() else _PACKAGE.parent


def recipes() -> dict[str, Path]:
    found = {path.stem: path for path in sorted((WORKFLOW / "recipes").glob("*.yaml"))}
    return {"default": WORKFLOW / "config.yaml", **found}


def find_config(name: str) -> Path:
    """A file, or else a recipe's name."""
    if (path := user_path(name)).is_file():
        return path
    if name in recipes():
        return recipes()[name]
    close = get_close_matches(name, [*map(str, path.parent.glob("*.y*ml")), *recipes()], n=1)
    hint = f"Did you mean {close[0]}?" if close else f"The recipes: {', '.join(recipes())}."
    raise UserError(f"{name} is neither a config file nor a recipe. {hint}")
