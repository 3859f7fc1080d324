"""How each family of models is told which languages to translate between."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from babel.core import get_global

from stillhouse.backends.pretrained.record import Family, Languages, Record
from stillhouse.errors import UserError
from stillhouse.text.languages import base_language, language_names, variety

_T5_PROMPT = "translate {source} to {target}:"


@dataclass(frozen=True)
class Codes:
    """The symbols that name a language."""

    form: str  # with {} for the language
    pattern: str  # of the language
    both_sides: bool  # each side starts with its own; otherwise the source starts with the target's

    def found_in(self, json: str) -> tuple[str, ...]:
        return tuple(sorted(set(re.findall(f'"({self.form.format(self.pattern)})"', json))))

    def language(self, code: str) -> str:
        before, after = self.form.split("{}")
        return code.removeprefix(before).removesuffix(after)


_TAG = "[a-z]{2,3}(?:[_-][A-Za-z]{2,4})*"
CODES: dict[Family, Codes] = {
    "marian": Codes(">>{}<<", _TAG, both_sides=False),
    "nllb": Codes("{}", "[a-z]{3}_[A-Z][a-z]{3}", both_sides=True),
    "m2m100": Codes("__{}__", _TAG, both_sides=True),
    "mbart50": Codes("{}", "[a-z]{2}_[A-Z]{2}", both_sides=True),
    "madlad": Codes("<2{}>", _TAG, both_sides=False),
    "t5": Codes("{}", "(?!)", both_sides=False),
}


@dataclass(frozen=True)
class Prefixes:
    """What asks a model for one direction."""

    source: tuple[str, ...]  # symbols before each source
    prompt: str  # text between those and the source
    target: tuple[str, ...]  # symbols that a translation is forced to start with


def prefixes(record: Record, languages: Languages) -> Prefixes:
    codes = tuple(own_code(record, language) for language in _coded(record, languages))
    prompt = _T5_PROMPT if record.prompt is None and record.family == "t5" else record.prompt or ""
    for side, language in zip(("{source}", "{target}"), languages, strict=True):
        prompt = prompt.replace(side, language_names("en").get(_base(language), language))
    # MADLAD reads its code as text, before which SentencePiece puts a space.
    space = ("▁",) * (record.family == "madlad")
    return Prefixes((*space, *codes[:1]), prompt, codes[1:])


def choose_direction(record: Record, languages: Iterable[str] | None) -> Languages:
    """The direction to translate in, if the model has learned it. Unset, its first."""
    known = ", ".join(" to ".join(direction) for direction in record.directions)
    if languages is None:
        if not record.directions:
            raise UserError(
                f"{record.name} does not say which languages it translates. Name two, as in "
                "`--languages en de`."
            )
        return record.directions[0]
    source, target = languages
    if (source, target) in record.directions:
        return source, target
    for direction in record.directions:
        if _agree(source, direction[0]) and _agree(target, direction[1]):
            return direction
    prompted = record.prompt is not None and not record.fine_tuned
    if record.directions and not prompted:
        raise UserError(
            f"{record.name} does not translate {source} to {target}, only {known}. "
            "Fine-tune it on that direction, as a `parent`."
        )
    prefixes(record, (source, target))
    return source, target


def translates(record: Record, languages: Languages) -> bool:
    try:
        return bool(choose_direction(record, languages))
    except UserError:
        return False


def own_code(record: Record, language: str) -> str:
    if code := _find_code(record, language):
        return code
    raise UserError(
        f"{record.name} has no code for `{language}`. If it has another name for it, give that, in "
        f"a config under `pretrained.codes`; its codes look like `{record.language_codes[0]}`. "
        "To add the language, fine-tune the model, as a `parent`."
    )


def with_directions(record: Record, directions: Iterable[Languages]) -> Record:
    """The record after fine-tuning, with a new code for each language that the model lacks."""
    directions = tuple(dict.fromkeys(directions))
    needed = dict.fromkeys(language for each in directions for language in _coded(record, each))
    form = CODES[record.family].form
    # A bare `hch` could be a subword already.
    form = "__{}__" if form == "{}" else form
    new = {name: form.format(name) for name in needed if not _find_code(record, name)}
    codes = {"codes": record.codes | new, "language_codes": (*record.language_codes, *new.values())}
    return record.model_copy(update={"directions": directions, "fine_tuned": True, **codes})


def is_language(code: str) -> bool:
    """False for OPUS-MT's groups, such as `ROMANCE`, `gmw` and `mul`."""
    return code != "mul" and _base(code) in language_names("en")


def _coded(record: Record, languages: Languages) -> tuple[str, ...]:
    """The languages that this model needs a code for."""
    if not record.language_codes:
        return ()
    return languages if CODES[record.family].both_sides else languages[1:]


def _find_code(record: Record, language: str) -> str | None:
    codes = CODES[record.family]
    by_name = {codes.language(code): code for code in record.language_codes}
    if given := record.codes.get(language):
        if codes.language(given) not in by_name:
            raise UserError(
                f"{record.name} has no code `{given}`, which is given for `{language}`."
            )
        return by_name[codes.language(given)]
    if language in by_name:
        return by_name[language]
    wanted, script = variety(language), _script(language)
    fitting = [name for name in by_name if _base(name) == _base(language)]
    if any(len(part) == 4 for part in wanted):  # a script that is asked for is never swapped
        fitting = [name for name in fitting if _script(name) == script]
    ranked = sorted(
        fitting, key=lambda name: (_script(name) != script, len(variety(name) ^ wanted))
    )
    return by_name[ranked[0]] if ranked else None


def _agree(first: str, second: str) -> bool:
    ours, theirs = variety(first), variety(second)
    return _base(first) == _base(second) and (ours <= theirs or theirs <= ours)


def _base(code: str) -> str:
    """One name for `tl` and `fil`, and for `no` and `nb`."""
    base = base_language(code)
    return {"tl": "fil", "no": "nb", "iw": "he"}.get(base, base)


def _script(code: str) -> str:
    """The script that the code names, or else the usual one for its language and region."""
    if named := [part for part in variety(code) if len(part) == 4]:
        return named[0]
    likely, base = get_global("likely_subtags"), _base(code)
    full = likely.get("_".join([base, *map(str.upper, variety(code))])) or likely.get(base, "_")
    return full.split("_")[1].lower()
