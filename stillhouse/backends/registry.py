"""Which backend opens a model."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from stillhouse.backends.folder import read_settings
from stillhouse.backends.pretrained.record import is_pretrained
from stillhouse.backends.protocol import Backend, Options
from stillhouse.backends.siblings import find_sibling
from stillhouse.errors import UserError, needs

# The first module that suits the models is imported, and its `load(models, options)` is called.
BACKENDS: dict[str, Callable[[Sequence[Path]], object]] = {
    "pretrained.loading": lambda models: any(map(is_pretrained, models)),
    "ctranslate2": lambda models: len(models) == 1 and read_settings(models[0]).export,
    "native": lambda models: True,
}


def load_backend(models: Sequence[Path], options: Options) -> Backend:
    if not models:
        raise UserError("Name at least one model folder.")
    name = next(name for name, suits in BACKENDS.items() if suits(models))
    with needs("A model folder that is not an export"):
        module = import_module(f"stillhouse.backends.{name}")
    try:
        return module.load(models, options)
    except UserError as error:
        if options.languages and (sibling := find_sibling(models[0], options.languages)):
            raise UserError(f"{error} Use {sibling} for that.") from None
        raise
