"""Finding each language's column among headings, JSON keys or a file's language codes."""

import re
from collections.abc import Sequence, Set
from functools import cache, lru_cache

from stillhouse.corpora.lines import sentence
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError
from stillhouse.text.languages import base_language, language_names

Columns = tuple[int, int]

FIX = "Name the columns by language, or set `columns` (or --columns) to their headings or numbers."
_ROLES = ({"source", "src", "original"}, {"target", "tgt", "trg", "translation"})
_NOUNS = {"text", "sentence", "sentences", "phrase", "phrases", "segment", "word", "words"}
_FILLERS = _NOUNS.union({"language", "lang"}, *_ROLES)
_CODE = re.compile(r"[a-z]{2,3}(?:[-_](?:[a-z]{2}|[a-z]{4}|\d{3}))*")
_ROW_LANGUAGE = re.compile(r"(source|src|target|tgt|trg)[-\s_]?lang")
_LONGEST_HEADING = 60
_ROW_LABELS = {"id", "no"}  # also the codes of Indonesian and Norwegian


def numbered_columns(origin: Origin) -> Columns | None:
    if origin.columns and all(column.isdecimal() for column in origin.columns):
        return int(origin.columns[0]) - 1, int(origin.columns[1]) - 1
    return None


def find_columns(
    headings: Sequence[str], origin: Origin, where: str, texts: Set[int] = frozenset()
) -> Columns | None:
    """The source's and the target's position, if these headings name both.

    One is enough if it leaves a single column among those that hold `texts`.
    """
    keys = [sentence(heading).casefold() for heading in headings]
    if origin.columns and not numbered_columns(origin):
        sides = [_named(keys, sentence(column).casefold()) for column in origin.columns]
    elif not any(sides := [_of_language(keys, code, origin) for code in origin.languages]):
        # Only now: beside `English`, `Source` may say where a text is from.
        words = [set(_words(key)) - _NOUNS for key in keys]
        sides = [[i for i, each in enumerate(words) if each and each <= role] for role in _ROLES]
        if all(sides) and (named := next(filter(_ROW_LANGUAGE.match, keys), None)):
            raise UserError(f"{where}: with {named!r}, rows may differ in their languages. {FIX}")
    elif len(sides[0] + sides[1]) == 1 and len(others := texts - {*sides[0], *sides[1]}) == 1:
        other, side = min(others), sides.index([])
        known = base_language(origin.languages[side]) in language_names("en")
        sides[side] = [other] * (other < len(keys) and not (known and is_language(keys[other])))
    if not all(sides) or (sides[0] == sides[1] and len(sides[0]) == 1):
        return None
    for candidates, code in zip(sides, origin.languages, strict=True):
        if len(candidates) > 1:
            names = " and ".join(f"{headings[i].strip()!r} (column {i + 1})" for i in candidates)
            raise UserError(f"{where}: {names} could each be the {code} text. {FIX}")
    columns = sides[0][0], sides[1][0]
    others_are_codes = all(_CODE.fullmatch(key) for key in keys[1:] if key != keys[max(columns)])
    if not origin.columns and 0 in columns and keys[0] in _ROW_LABELS and not others_are_codes:
        raise UserError(f"{where}: {headings[0]!r} could be a language or number the rows. {FIX}")
    return columns


def direction(source: str, target: str, origin: Origin, where: str) -> Columns:
    """Which way round a pair is whose languages are stated. Either may be left unstated."""
    ours, stated = origin.columns or origin.languages, (source.casefold(), target.casefold())

    def fit(order: Columns) -> int:
        fits = [_fit(stated[i], ours[side], ours) for side, i in enumerate(order) if stated[i]]
        return sum(fits) + 1 if all(fits) else 0

    if not fit(best := max((0, 1), (1, 0), key=fit)):
        raise missing_columns(where, (source, target), origin)
    return best


def missing_columns(where: object, found: Sequence[str], origin: Origin) -> UserError:
    wanted = " and ".join(map(repr, origin.columns or origin.languages))
    shown = ", ".join(repr(sentence(cell)[:40]) for cell in found[:10])
    return UserError(f"{where}: cannot tell which columns are {wanted} among {shown}. {FIX}")


def is_language(text: str) -> bool:
    """Any language, by its code or its English name."""
    key = text.strip().casefold()
    return (base_language(key) if _CODE.fullmatch(key) else key) in _known_languages()


@cache
def _known_languages() -> set[str]:
    return {*language_names("en"), *map(str.casefold, language_names("en").values())}


@cache
def names_of(code: str, languages: tuple[str, str]) -> set[str]:
    """The language's plain codes, and its name in English and in either of the two languages."""
    names = (language_names(writer).get(base_language(code)) for writer in ("en", *languages))
    return {sentence(name).casefold() for name in (code, base_language(code), *names) if name}


def _named(keys: list[str], column: str) -> list[int]:
    return [
        i for i, key in enumerate(keys) if column == (str(i + 1) if column.isdecimal() else key)
    ]


def _of_language(keys: list[str], code: str, origin: Origin) -> list[int]:
    """The positions of the headings that fit the language best."""
    fits = [len(key) <= _LONGEST_HEADING and _fit(key, code, origin.languages) for key in keys]
    best = max(fits, default=0)
    return [position for position, fit in enumerate(fits) if fit == best > 0]


@lru_cache(1024)
def _fit(key: str, code: str, languages: tuple[str, str]) -> int:
    """3 for the same code with its region, 2 for a bare code or name, 1 for more, else 0."""
    variety = _words(code.lower())[1:]
    if variety and _words(key) == _words(code.lower()):
        return 3

    def is_ours(text: str) -> bool:
        if not _CODE.fullmatch(text) or base_language(text) != base_language(code):
            return text in names_of(code, languages)
        return not variety or not (theirs := _words(text)[1:]) or bool({*variety} & {*theirs})

    if is_ours(key):
        return 1 if _CODE.fullmatch(key) and len(key) > 3 else 2
    # `German text`, `source_de`, `Text (de-DE)`, `English (UK)`
    outside, _, inside = key.removesuffix(")").partition("(")
    core = [word for word in _words(outside) if word not in _FILLERS]
    return int(is_ours(" ".join(core)) or is_ours("-".join(core) or inside))


def _words(text: str) -> list[str]:
    return [word for word in re.split(r"[-\s_/:*#\[\]]+", text) if word]
