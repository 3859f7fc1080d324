"""What a model's vocabulary tells about words: which it can read and knows, and in which case."""

import html
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from math import inf, log

from stillhouse.text.bpe import CONTINUES
from stillhouse.text.dictionary import BYTE_SYMBOLS
from stillhouse.text.lossless import CACHED_WORDS, GLUE
from stillhouse.text.vocabulary import Codec

# A model has learned a letter from this many occurrences, and another character from this many.
_LETTER_COUNT, _SYMBOL_COUNT = 3, 20


# A word whose subwords average at most this many letters is unlike those that were seen.
_SHORT_SUBWORDS = 2.0
_LONGEST_ACRONYM = 4
_SHORTEST_STEM, _LONGEST_ENDING = 5, 3  # letters
# A capital form's count includes the starts of sentences, so a small one may be rarer by this much.
_SENTENCE_STARTS = 1.5


class Lexicon:
    """For a model whose vocabulary tells nothing. It is taken to know all words, in any case."""

    words: Sequence[str] = ()  # those that are one subword, most frequent first
    has_capitals = False  # whether `usual_case` can tell where they belong
    is_exact = False  # whether it has a list of the training words, or else guesses from subwords

    def reads(self, character: str) -> bool:
        return True

    def knows(self, word: str) -> bool:
        return True

    def knows_stem(self, word: str) -> bool:
        """Whether it has seen a word in lowercase that differs from this one only in its ending."""
        return False

    def subwords(self, word: str) -> int:
        return 1

    def usual_case(self, word: str) -> str:
        return word.lower() if word.isupper() else word

    def certainty(self, word: str) -> float:
        """The log-odds of this form, against the one with the other first letter."""
        return inf


class SubwordLexicon(Lexicon):
    def __init__(self, codec: Codec, word_list: Sequence[str] | None) -> None:
        self._codec = codec
        self._ids = lru_cache(CACHED_WORDS)(lambda word: codec.dictionary.encode([word]))
        self._forms = {form.lower(): form for form in word_list or ()}
        self.is_exact = word_list is not None
        self.words = [word for word in codec.dictionary.subwords if word.isalnum()]
        cased = word_list or self.words
        self.has_capitals = sum(word.istitle() for word in cased) > len(cased) / 100

    def reads(self, character: str) -> bool:
        return character in self._alphabet

    def knows(self, word: str) -> bool:
        if self.is_exact:
            return word.lower() in self._forms
        count = min(self.subwords(word), self.subwords(word.lower()))
        return count == 1 or (len(word) > _SHORT_SUBWORDS * count and not word.isupper())

    def knows_stem(self, word: str) -> bool:
        stem = word.lower()[: max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING)]
        place = bisect_left(self._lowercase, stem)
        following = self._lowercase[place : place + 1]
        return len(stem) >= _SHORTEST_STEM and any(each.startswith(stem) for each in following)

    def subwords(self, word: str) -> int:
        return len(self._ids(word.lower() if self._codec.tokeniser.lowercase else word))

    def usual_case(self, word: str) -> str:
        word = word.lower()
        if not self.has_capitals or word in self._forms:
            return self._forms.get(word, word)
        if self._is_name(word) and len(word) > _LONGEST_ACRONYM:
            return word.capitalize()
        forms = (word, word.capitalize(), word.upper())
        return min(forms[self._is_name(word) :], key=self._rarity)

    def certainty(self, word: str) -> float:
        other = word[0].swapcase() + word[1:]
        if word.lower() in self._forms or self._is_name(word.lower()):
            return inf
        odds = self._rarity(other) - self._rarity(word)
        # A subword's rank counts its uses in other words too.
        return odds if self.subwords(word) == 1 else odds / 4

    def _is_name(self, word: str) -> bool:
        """For a word that is not listed: whether it is spelled unlike those that were seen."""
        count = min(self.subwords(word), self.subwords(word.capitalize()))
        unseen = self.is_exact or len(word) > _LONGEST_ACRONYM
        return unseen and count > 1 and len(word) <= _SHORT_SUBWORDS * count

    def _rarity(self, form: str) -> float:
        """Ids are ranks by frequency, so by Zipf's law this is a negative log-probability."""
        ids = self._ids(form)
        rarity = sum(log(10 * id_) for id_ in ids)
        return rarity - _SENTENCE_STARTS * (len(ids) == 1 and form.islower())

    @cached_property
    def _lowercase(self) -> list[str]:
        return sorted(filter(str.islower, self._forms.values()))

    @cached_property
    def _alphabet(self) -> frozenset[str]:
        # Subwords of equal count are in alphabetical order. Counting the breaks in that order from
        # the end therefore gives the counts of the rare ones, which the folder does not store.
        rarest_first = self._codec.dictionary.subwords[::-1]
        counts = accumulate((rarer < other for rarer, other in pairwise(rarest_first)), initial=0)
        found: set[str] = set()
        for place, (subword, count) in enumerate(zip(rarest_first, counts, strict=False)):
            text = html.unescape(subword.removesuffix(CONTINUES)).replace(GLUE, "")
            if len(text) > 1 and subword in BYTE_SYMBOLS:
                continue
            if text.isalpha():
                if len(text) > 1 or count >= _LETTER_COUNT:
                    found.update(text, text.upper(), text.lower())
            elif count >= _SYMBOL_COUNT or (count and place > len(rarest_first) / 2):
                found.update(text)
        return frozenset(found)
