"""Truecasing: giving a sentence the capitals that the model was trained on."""

from collections.abc import Collection

import regex

from stillhouse.text.lexicon import Lexicon
from stillhouse.text.spans import KEYS

_WORD = regex.compile(r"(?<![\w'’])\p{Cased}[\p{Cased}\p{M}]*+(?!\w)|(?<=\w['’])\p{Cased}++")
_CAPITALS = regex.compile(r"(?<!\w)(?:\p{Lu}\p{M}*+){2,}+(?!\w)")
_FIRST = regex.compile(rf"[^\w{KEYS}]*+(\p{{Cased}}[\p{{Cased}}\p{{M}}]*+)")
_UNCASED = regex.compile(r"\p{Lo}")
_ORDINARY = regex.compile(
    r"(?!\p{Ll}|.*\p{Lu}\pM*\p{Lu})(?:\P{Cased}*+$|.*? \p{Ll}[^ ]{3}|.*?\p{Lo})"
)
_SURE, _MOST_DOUBTS = 3.0, 6


def is_ordinary(text: str) -> bool:
    """A quick test that most sentences pass, and none whose case would be changed."""
    return bool(_ORDINARY.match(text))


def in_capitals(text: str) -> bool:
    return text.replace("ß", "").isupper() and not _UNCASED.search(text)


def is_miscased(text: str, lexicon: Lexicon) -> bool:
    """Whether it is in capitals, title case or lowercase."""
    if in_capitals(text):
        return True
    if not lexicon.has_capitals:
        return False
    if text.islower():
        return not _UNCASED.search(text)
    words = text.split()
    small = [word for word in words if word[0].islower()]
    # English titles leave short words small.
    if len(words) <= 1 + 3 * len(small) or any(len(word) > 3 for word in small):
        return False
    # A row of names has capitals too.
    later = (word for word in _WORD.findall(text)[1:] if word.istitle() and lexicon.knows(word))
    return any(lexicon.usual_case(word).islower() for word in later)


def doubts(text: str, lexicon: Lexicon) -> dict[int, float]:
    """Where a truecased sentence's words may have the wrong first letter, and the odds that not."""
    odds = [(word.start(), lexicon.certainty(word[0])) for word in _WORD.finditer(text)]
    doubtful = (each for each in odds[1:] if each[1] < _SURE)
    return dict(sorted(doubtful, key=lambda each: each[1])[:_MOST_DOUBTS])


def swapped(text: str, places: Collection[int]) -> str:
    return "".join(c.swapcase()[0] if place in places else c for place, c in enumerate(text))


def truecased(text: str, lexicon: Lexicon) -> str:
    """A miscased sentence as it is usually written; another just with a first capital."""
    if not is_miscased(text, lexicon):
        return capitalised(text) if lexicon.has_capitals and text[:1].islower() else text

    def usual(match: regex.Match[str]) -> str:
        word = match[0]
        if len(word) < 3 and text[match.start() - 1 : match.start()] in ("'", "’"):
            return word.lower()
        if not (word.istitle() or word.islower() or capitals):
            return word  # an acronym, or iPhone
        return _usual_case(word, lexicon)

    capitals = in_capitals(text)
    cased = _WORD.sub(usual, text)
    return capitalised(cased) if lexicon.has_capitals or not lexicon.words else cased


def without_emphasis(text: str, lexicon: Lexicon) -> str:
    """With the usual case for each word in capitals that does not look like an acronym."""

    def usual(match: regex.Match[str]) -> str:
        word = _usual_case(match[0], lexicon)
        if not lexicon.knows(word) or (len(word) < 5 and lexicon.subwords(word) > 1):
            return match[0]
        return word if match.start() or word.isupper() else word.capitalize()

    return _CAPITALS.sub(usual, text)


def starts_small(text: str) -> bool:
    return bool(first := _FIRST.match(text)) and first[1].islower()


def with_usual_start(text: str, lexicon: Lexicon) -> str:
    """Without the capital that only marks the start of a sentence."""
    first = _FIRST.match(text)
    if not first or first[1] == "I" or not lexicon.usual_case(first[1]).islower():
        return text
    word = first[1].lower() if first[1].istitle() else first[1]
    return text[: first.start(1)] + word + text[first.end(1) :]


def _usual_case(word: str, lexicon: Lexicon) -> str:
    usual = lexicon.usual_case(word)
    if "SS" in word and lexicon.reads("ß"):  # capitals have no ß
        sharp = lexicon.usual_case(word.replace("SS", "ß"))
        return min(usual, sharp, key=lambda form: (not lexicon.knows(form), lexicon.subwords(form)))
    return usual


def capitalised(text: str) -> str:
    first = _FIRST.match(text)
    if not first or not first[1].islower():
        return text
    return text[: first.start(1)] + first[1].capitalize() + text[first.end(1) :]
