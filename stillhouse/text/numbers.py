"""Numbers in a sentence, and how the target language writes them."""

from functools import cache

import regex

from stillhouse.text.languages import locale
from stillhouse.text.spans import KEYS, Spans

_GROUPS = r"\d{1,3}(?:[ \xa0\u202f]\d{3})++(?!\d)"
# One number, with its separators; also a time, a date, a range or a telephone number.
DIGITS = rf"(?:{_GROUPS}|\d++)(?:[.,:/'’٫٬–-]\d++)*+"
_TELEPHONE = r"(?:\+\d++|\(\d++\)|\b0\d++)(?:[ \xa0/-]?\(?\d++\)?(?![:.,]\d))++(?<=\d)"
_SIGN = r"(?:(?<![\w)])[-+−±]|[\p{Sc}\#§№]\s?)?"
SIGNED_NUMBER = rf"{_TELEPHONE}|{_SIGN}{DIGITS}(?:\s?(?:[\p{{Sc}}%‰](?!\d)|°[CF]?))?"
# Letters that touch digits make a code, such as A380 or H5N1.
_CODE = r"\p{Cased}++-?(?<!\p{Ll}-)\d[\p{Cased}\d]*+(?:\.\d++)*+|\d++\p{Lu}[\p{Cased}\d]*+"
NUMBER = regex.compile(rf"(?<![\p{{Cased}}\d])(?P<code>{_CODE})|{SIGNED_NUMBER}")
_ENGLISH_ORDINAL = regex.compile(rf"([{KEYS}])(?:st|nd|rd|th)\b")


def digits(text: str) -> str:
    """The text's digits, in ASCII."""
    return "".join(str(int(character)) for character in text if character.isdecimal())


def localised(number: str, languages: tuple[str, str]) -> str:
    """With the target language's separators, if it is plainly written with the source's."""
    source, target = map(_separators, languages)
    found = regex.fullmatch(r"(\D*+)([1-9].*\d|0\D\d++)(\D*+)", number)
    if not (source and target and found) or source == target:
        return number
    group, point = (r"\s" if each.isspace() else regex.escape(each) for each in source)
    # Three decimals could as well be a group of thousands, written in the other language's way.
    parts = regex.fullmatch(
        rf"(\d{{1,3}}(?:{group}\d{{3}})++|\d++)(?:{point}(?!\d{{3}}$)(\d++))?", found[2]
    )
    if not parts:
        return number
    whole = regex.sub(r"\D", target[0], parts[1])
    return found[1] + whole + (target[1] + parts[2] if parts[2] else "") + found[3]


def month_name(text: str, start: int, end: int, languages: tuple[str, str]) -> str:
    """The target's name for the month, if the number is part of the source's (tháng 3, 3月)."""
    source, target = map(_months, languages)
    number = text[start:end].lstrip("0")
    for name, translation in zip(source, target, strict=False):
        before, found, after = name.casefold().partition(number or "?")
        fits = text[:start].casefold().endswith(before) and text.startswith(after, end)
        if found and fits and digits(name) == number and not digits(translation):
            return translation
    return ""


def with_months(translation: str, names: list[str], language: str) -> str:
    """With each of these months in the place of one that the translation has instead."""
    for name in names:
        others = (month for month in _months(language) if month not in names)
        wrong = (regex.search(rf"\b{regex.escape(month)}\b", translation) for month in others)
        if name not in translation and (found := next(filter(None, wrong), None)):
            translation = translation[: found.start()] + name + translation[found.end() :]
    return translation


def with_english_ordinals(text: str, spans: Spans) -> str:
    """A stand-in's suffix may not suit its number: 3th."""

    def fixed(match: regex.Match[str]) -> str:
        number = spans[match[1]].source
        last = "" if number[-2:-1] == "1" else number[-1]
        return match[1] + {"1": "st", "2": "nd", "3": "rd"}.get(last, "th")

    return _ENGLISH_ORDINAL.sub(fixed, text)


@cache
def _separators(language: str) -> tuple[str, str] | None:
    data = locale(language)
    return data and (data.number_symbols["latn"]["group"], data.number_symbols["latn"]["decimal"])


@cache
def _months(language: str) -> list[str]:
    data = locale(language)
    names = data.months["format"] if data else {}
    wide, short = (names.get(width, {}) for width in ("wide", "abbreviated"))
    # Chinese has 三月 and 3月.
    return [short[n] if digits(short[n]) and not digits(wide[n]) else wide[n] for n in sorted(wide)]
