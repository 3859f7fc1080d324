"""Pairs that are too long, or whose sides are too unequal."""

import re

from stillhouse.corpora.settings import Cleaning

TOO_LONG = "too long"
UNEVEN = "lengths too unequal"

# Characters that make up about one English word, in the scripts that have no spaces.
_CHARACTERS_PER_WORD = {
    re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]+"): 1.6,  # Han
    re.compile("[\u3040-\u30ff\uff66-\uff9f]+"): 3.0,  # kana
    re.compile("[\u0e00-\u0eff]+"): 5.0,  # Thai, Lao
    re.compile("[\u0f00-\u109f\u1780-\u17ff]+"): 6.0,  # Tibetan, Burmese, Khmer
}
_UNSPACED = re.compile("|".join(script.pattern for script in _CHARACTERS_PER_WORD))
# "Danke." is rightly "Thank you very much.", so a shorter side counts as this many words.
_SHORTEST_SIDE = 3
_ASIDE = re.compile(r"\([^()]*\)")  # as a dictionary explains its entries


def count_words(text: str) -> float:
    if text.isascii() or not _UNSPACED.search(text):
        return len(text.split())
    words = float(sum(any(map(str.isalnum, chunk)) for chunk in _UNSPACED.sub(" ", text).split()))
    for script, characters in _CHARACTERS_PER_WORD.items():
        words += sum(map(len, script.findall(text))) / characters
    return words


def length_fault(source: str, target: str, cleaning: Cleaning) -> str | None:
    words = count_words(source), count_words(target)
    if cleaning.max_length and max(words) > cleaning.max_length:
        return TOO_LONG
    ratio = cleaning.max_ratio
    if not ratio or max(words) <= ratio * max(min(words), _SHORTEST_SIDE):
        return None
    short, long = (source, target) if words[0] < words[1] else (target, source)
    long = " ".join(word for word in _ASIDE.sub("", long).split() if any(map(str.isalnum, word)))
    more_words = count_words(long) > ratio * max(min(words), _SHORTEST_SIDE)
    # Characters must agree, or a language of long words would lose good pairs to one of short.
    return UNEVEN if more_words and _size(long) > ratio * _size(short) else None


def _size(text: str) -> float:
    """Length in characters, where one of a dense script, such as Han, stands for several."""
    return max(len(text), 5 * count_words(text)) if _UNSPACED.search(text) else len(text)
