"""Leaving a model only characters that it can read."""

from functools import lru_cache
from unicodedata import normalize

import regex

from stillhouse.text.languages import UNSPACED, script_letters, uses_spaces
from stillhouse.text.lexicon import Lexicon
from stillhouse.text.spans import KEYS, Kind, Spans

_INVISIBLE = regex.compile(r"[[\p{Default_Ignorable_Code_Point}\p{Cc}]--\s]", regex.VERSION1)
_JOINERS = "\u200c\u200d"  # part of the spelling in Persian and Indic scripts
_PLAINER = {
    ord(variant): plain
    for plain, variants in {"'": "’‘‚ʼ´", '"': "“”„‟«»", "-": "‐‑"}.items()
    for variant in variants
}
_WORD = regex.compile(
    rf"(?P<letters>[{UNSPACED}]\p{{M}}*+|[\p{{L}}--[{UNSPACED}]][[\p{{L}}\p{{M}}]--[{UNSPACED}]]*+)"
    rf"|[^\s\d{KEYS}]\p{{M}}*+",
    regex.VERSION1,
)
_SYMBOL = regex.compile(r"[\p{S}\p{N}…]")


class Alphabet:
    def __init__(self, lexicon: Lexicon, languages: tuple[str, str]) -> None:
        self._lexicon, self._spaced = lexicon, uses_spaces(languages[0])
        own, other = map(script_letters, languages)
        # A language may be written in another script than its usual one.
        self._frequent = frozenset("".join(lexicon.words[:1000]))
        self._third = regex.compile(rf"[^\P{{L}}\p{{Latin}}\p{{Common}}{own}{other}]")
        self._is_plain = lru_cache(2**16)(self._needs_nothing)

    def is_plain(self, text: str) -> bool:
        return all(map(self._is_plain, set(text)))

    def visible(self, text: str) -> str:
        """In NFC, and without invisible characters but those that the model reads as spelling."""
        kept = _JOINERS + "\u200b" * (not self._spaced)

        def shown(match: regex.Match[str]) -> str:
            return match[0] if match[0] in kept and self._lexicon.reads(match[0]) else ""

        return normalize("NFC", _INVISIBLE.sub(shown, text))

    def readable(self, text: str, spans: Spans) -> str:
        """Each word or symbol as it is, in a plainer form (’ as ', ﬁ as fi), or else masked."""

        def shown(match: regex.Match[str]) -> str:
            foreign = self._third.search(match[0]) and self._frequent.isdisjoint(match[0].lower())
            form = "" if foreign else self.form(match[0])
            return form or spans.add(Kind.WORD if match["letters"] else Kind.MARK, match[0])

        return text if self.is_plain(text) else _WORD.sub(shown, text)

    def form(self, text: str) -> str:
        """The word or symbol in a form that the model reads, if it has one."""
        forms = [text, text.translate(_PLAINER)]
        if not _SYMBOL.match(text):  # ² is not 2
            forms.append(normalize("NFKC", text))
        return next((form for form in forms if all(map(self._lexicon.reads, form))), "")

    def _needs_nothing(self, character: str) -> bool:
        if _INVISIBLE.match(character) or self._third.match(character):
            return False
        return character == " " or character.isdecimal() or self._lexicon.reads(character)
