"""How a text is written, which decides how a metric cuts it into words."""

from collections.abc import Sequence
from enum import Enum

import regex

_SAMPLE_LINES = 2000
_HAN = regex.compile(r"\p{Han}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
# Unicode's line-breaking class SA holds Thai, Lao, Khmer, Myanmar and the Tai scripts.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{lb=SA}\p{Tibetan}\p{Yi}\p{Javanese}\p{Balinese}"
_UNSPACED_LETTER = regex.compile(rf"(?=\p{{L}})[{_UNSPACED}]")
_SPACED_WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+")
# These end sentences or clauses with marks of their own, such as the danda.
_OWN_PUNCTUATION = regex.compile(
    r"[\p{Devanagari}\p{Bengali}\p{Gurmukhi}\p{Oriya}\p{Arabic}\p{Ethiopic}\p{Armenian}\p{Syriac}"
    r"\p{Thaana}\p{Nko}\p{Ol_Chiki}\p{Meetei_Mayek}\p{Mongolian}\p{Canadian_Aboriginal}]"
)


class Script(Enum):
    """Each value is sacreBLEU's tokeniser for that kind of script."""

    CHINESE = "zh"
    UNSPACED = "char"
    OWN_PUNCTUATION = "intl"
    PLAIN = "13a"  # needs spaces between words, and splits only ASCII punctuation

    @property
    def has_spaces(self) -> bool:
        return self not in (Script.CHINESE, Script.UNSPACED)


def script_of(lines: Sequence[str]) -> Script:
    """The one that most of the text is in. A language code would not say: many have several."""
    text = "\n".join(lines[:: len(lines) // _SAMPLE_LINES + 1])
    words, letters = _SPACED_WORD.findall(text), len(_UNSPACED_LETTER.findall(text))
    if letters > len(words):
        han, kana = len(_HAN.findall(text)), len(_KANA.findall(text))
        return Script.CHINESE if han > letters / 2 and kana < letters / 20 else Script.UNSPACED
    own = sum(bool(_OWN_PUNCTUATION.match(word)) for word in words)
    return Script.OWN_PUNCTUATION if own > len(words) / 4 else Script.PLAIN
