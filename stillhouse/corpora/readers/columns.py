"""Finding each language's column among headings, JSON keys or a TMX file's language codes."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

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


def find_columns(headings: Sequence[str], origin: Origin, where: str) -> Columns | None:
    """The source's and the target's position, if these headings name both."""
    keys = [_fold(heading) for heading in headings]
    if origin.columns and not numbered_columns(origin):
        sources, targets = (_named(keys, column) for column in origin.columns)
    else:
        sources, targets = (_of_language(keys, code, origin.languages) for code in origin.languages)
        if not sources and not targets:  # beside `English`, `Source` may say where a text is from
            sources, targets = (_of_role(keys, role) for role in _ROLES)
            if sources and targets and (named := next(filter(_ROW_LANGUAGE.match, keys), None)):
                raise UserError(
                    f"{where}: with the column {named!r}, rows may differ in their languages. Keep "
                    "only the rows of one direction, then set `columns` (or --columns)."
                )
    if not sources or not targets or (sources == targets and len(sources) == 1):
        return None
    for candidates, code in zip((sources, targets), origin.languages, strict=True):
        if len(candidates) > 1:
            names = " and ".join(f"{headings[i].strip()!r} (column {i + 1})" for i in candidates)
            raise UserError(
                f"{where}: {names} could each be the {code} text. "
                "Choose with `columns` (or --columns)."
            )
    columns = sources[0], targets[0]
    if not origin.columns and 0 in columns and keys[0] in _ROW_LABELS:
        others = (key for position, key in enumerate(keys) if key and position not in columns)
        if not all(map(_CODE.fullmatch, others)):
            raise UserError(
                f"{where}: the first column, {headings[0].strip()!r}, could hold a language or "
                "number the rows. Choose with `columns` (or --columns)."
            )
    return columns


def heading_words(origin: Origin, headings: Iterable[str]) -> set[str]:
    """These headings and the languages' plain codes and names, case-folded."""
    codes = origin.languages
    names = (name for code in codes for name in _names(code, codes))
    return set(map(_fold, [*headings, *codes, *map(base_language, codes), *names]))


def looks_like_headings(cells: Sequence[str], origin: Origin) -> bool:
    """Whether a row in which no columns were found is still not a pair of sentences."""
    keys = [key for key in map(_fold, cells) if key]
    ours = [_of_language(keys, code, origin.languages) for code in origin.languages]
    if len(keys) < 2 or any(len(positions) > 1 for positions in ours):  # Englisch, English
        return False
    # A sentence and its translation mention the same language, and headings mention one each.
    source_names, target_names = (_names(code, origin.languages) for code in origin.languages)
    mentions = {
        (any(name in key for name in source_names), any(name in key for name in target_names))
        for key in keys
    }
    if any(ours) or mentions == {(True, False), (False, True)}:
        return True
    english = language_names("en")
    return len(set(keys)) > 1 and {*english, *map(_fold, english.values()), *_FILLERS} >= set(keys)


def missing_columns(where: object, found: Sequence[str], origin: Origin) -> UserError:
    wanted = " and ".join(map(repr, origin.columns or origin.languages))
    shown = ", ".join(repr(sentence(cell)[:40]) for cell in found[:10])
    return UserError(f"{where}: cannot tell which columns are {wanted} among {shown}. {FIX}")


def _fold(heading: str) -> str:
    return sentence(heading).casefold()


def _named(keys: list[str], column: str) -> list[int]:
    if column.isdecimal():
        return [int(column) - 1] if int(column) <= len(keys) else []
    return [position for position, key in enumerate(keys) if key == _fold(column)]


def _of_role(keys: list[str], role: set[str]) -> list[int]:
    def fits(words: set[str]) -> bool:
        return bool(words & role) and words <= role | _NOUNS

    return [position for position, key in enumerate(keys) if fits(set(_words(key)))]


def _of_language(keys: list[str], code: str, languages: tuple[str, str]) -> list[int]:
    """The positions of the headings that fit the language best."""
    fits = [_fit(key, code, languages) if len(key) <= _LONGEST_HEADING else 0 for key in keys]
    best = max(fits, default=0)
    return [position for position, fit in enumerate(fits) if fit == best > 0]


@lru_cache(1024)
def _fit(key: str, code: str, languages: tuple[str, str]) -> int:
    """3 for the same code with its region, 2 for a bare code or name, 1 for more, else 0."""
    base, variety = base_language(code), _words(code.lower())[1:]
    if variety and _words(key) == _words(code.lower()):
        return 3
    names = _names(code, languages)

    def is_language(text: str) -> bool:
        if text in names or text == code.lower():
            return True
        if not _CODE.fullmatch(text) or base_language(text) != base:
            return False
        theirs = _words(text)[1:]
        return not variety or not theirs or bool({*variety} & {*theirs})

    if is_language(key):
        return 1 if _CODE.fullmatch(key) and len(key) > 3 else 2
    # `German text`, `source_de`, `Text (de-DE)`, `English (UK)`
    outside, _, inside = key.removesuffix(")").partition("(")
    core = [word for word in _words(outside) if word not in _FILLERS]
    return int(is_language(" ".join(core)) or is_language("-".join(core) or inside))


def _names(code: str, languages: tuple[str, str]) -> set[str]:
    """The language's name in English and in either of the corpus's languages."""
    base = base_language(code)
    names = (language_names(writer).get(base) for writer in ("en", *languages))
    return {_fold(name) for name in names if name}


def _words(text: str) -> list[str]:
    return [word for word in re.split(r"[-\s_/:*#\[\]]+", text) if word]
