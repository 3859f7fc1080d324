"""Which languages a data set has."""

from collections.abc import Collection

from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError
from stillhouse.text.languages import base_language


def languages_among(origin: Origin, offered: Collection[str]) -> tuple[str, str]:
    """The corpus's two languages, as the plain codes that its data set knows them by."""
    source, target = map(base_language, origin.languages)
    if source == target or source not in offered or target not in offered:
        raise UserError(
            f"`languages` is [{', '.join(origin.languages)}], but the data set {origin.dataset} "
            f"has two of: {', '.join(offered)}."
        )
    return source, target
