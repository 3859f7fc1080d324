"""What depends on a language code."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

import regex

_WITHOUT_SPACES = {"bo", "dz", "ja", "km", "lo", "lzh", "my", "shn", "th", "wuu", "yue", "zh"}
# The letters of those languages, as the inside of a `regex` character class.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WITHOUT_REDUPLICATION = (
    "be bg ca cs da de en es fr gl hr is lt lv nb nl nn no pl pt ru sk sl sr sv uk"
)
_SCRIPTS = {
    "Hans": ["Han"],
    "Hant": ["Han"],
    "Jpan": ["Han", "Hiragana", "Katakana"],
    "Kore": ["Hangul", "Han"],
}
_PUNCTUATION = {
    code: marks
    for codes, marks in {
        "zh yue wuu lzh": "。？！，：",
        "ja": "。？！、：",
        "hi bn ne as or pa sa mai bho": "।?!,:",
        "ar fa ps ckb ug sd": ".؟!،:",
        "ur": "۔؟!،:",
        "am ti": "።?!፣፦",
        "hy": "։։։,:",
        "el": ".;!,:",
        "km": "។?!,៖",
        "my": "။။။၊:",
    }.items()
    for code in codes.split()
}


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
def may_reduplicate(code: str) -> bool:
    """Whether a doubled word can have a meaning of its own, as in most of the world's languages."""
    return base_language(code) not in _WITHOUT_REDUPLICATION.split()


@cache
def language_names(written_in: str) -> dict[str, str]:
    """The names of all languages by code, as one language writes them; none if it is unknown."""
    from babel import Locale, UnknownLocaleError

    try:
        return dict(Locale(base_language(written_in)).languages)
    except (UnknownLocaleError, ValueError):
        return {}


@cache
def script_letters(code: str) -> str:
    """The letters of the language's usual script, as the inside of a `regex` character class."""
    from babel.core import get_global

    likely = get_global("likely_subtags").get(base_language(code), "und_Latn").split("_")
    script = next((part for part in [*variety(code), *likely[1:]] if _is_script(part)), "Latn")
    return "".join(rf"\p{{scx={each}}}" for each in _SCRIPTS.get(script.title(), [script]))


def _is_script(subtag: str) -> bool:
    try:
        return subtag.title() in _SCRIPTS or bool(regex.compile(rf"\p{{scx={subtag}}}"))
    except regex.error:
        return False


def punctuation(code: str) -> dict[str, str]:
    """The language's own forms of `.`, `?`, `!`, `,` and `:`."""
    return dict(zip(".?!,:", _PUNCTUATION.get(base_language(code), ".?!,:"), strict=True))


def conjunction(code: str) -> str:
    """The language's "and", where that is a word of its own."""
    pattern = data.list_patterns["standard"]["2"] if (data := locale(code)) else ""
    return found[1] if (found := re.fullmatch(r"\{0\} (\S+) \{1\}", pattern)) else ""


@cache
def locale(code: str) -> Any:
    """Babel's data for the language, or None."""
    from babel import Locale, UnknownLocaleError

    for name in (code.replace("-", "_"), base_language(code)):
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse(name)
    return None


def language_name(code: str) -> str:
    """`German` for `de`, `Portuguese (pt-BR)` for `pt-BR`, and an unknown code as it is."""
    name = language_names("en").get(base := base_language(code))
    return code if not name else name if code == base else f"{name} ({code})"
