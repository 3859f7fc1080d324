"""What depends on a language code."""

import re
from functools import cache

_WITHOUT_SPACES = {"bo", "dz", "ja", "km", "lo", "lzh", "my", "shn", "th", "wuu", "yue", "zh"}


def base_language(code: str) -> str:
    """`zh` for `zh-CN`, `zh_Hant` and `zho`."""
    base = re.split("[-_]", code)[0].lower()
    if len(base) != 3:
        return base
    from babel.core import get_global

    return get_global("language_aliases").get(base, base).partition("_")[0]


def variety(code: str) -> set[str]:
    """`{"hant", "tw"}` for `zh_Hant-TW`, and nothing for `zh`."""
    return set(re.split("[-_]", code.lower())[1:])


def uses_spaces(code: str) -> bool:
    """Whether the language is written with spaces between words."""
    return base_language(code) not in _WITHOUT_SPACES


@cache
def language_names(written_in: str) -> dict[str, str]:
    """The names of all languages by code, as one language writes them; none if it is unknown."""
    from babel import Locale, UnknownLocaleError

    try:
        return dict(Locale(base_language(written_in)).languages)
    except (UnknownLocaleError, ValueError):
        return {}
