"""Names that a model has not learned, and should have copied."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from unicodedata import normalize

import regex

from stillhouse.text.languages import base_language, script_letters
from stillhouse.text.lexicon import Lexicon
from stillhouse.text.lossless import CACHED_WORDS
from stillhouse.text.spans import Kind, Spans

_ALIKE = 0.6
_LETTERS_PER_SUBWORD = 2.7  # at most, in a name
_ACRONYM = regex.compile(r"\p{Lu}{2}")
# German nouns have capitals too, and most of them follow one of these.
_GERMAN_ARTICLE = (
    r"\b(?i:d(?:e[rnms]|ie|as)|(?:[mdsk]?ein|ihr|unser|eur|dies|jed|viel|welch)(?:e[rnms]?)?"
    r"|[ai]m|zu[mr]|vom|beim|ins) (?:\p{Ll}+e[rnms]? )?"
)


class Names:
    def __init__(self, languages: tuple[str, str], lexicons: tuple[Lexicon, Lexicon]) -> None:
        self._source, self._target = lexicons
        source, target = map(script_letters, languages)
        # Among the words of another script, one in the target's needs no capital to be a name.
        first = rf"(?=[{target}])" + (r"\p{Lu}" if source == target else r"\p{Cased}")
        word = rf"(?<![\p{{Cased}}\pM]){first}[\p{{Cased}}\pM]++"
        self._word = self._name = regex.compile(word)
        self._capital_nouns = base_language(languages[0]) == "de"
        if self._capital_nouns:
            self._name = regex.compile(
                rf"(?=\p{{Lu}})(?:(?=.\p{{Lu}})|(?<!{_GERMAN_ARTICLE})){word}"
            )
        self._knows = lru_cache(CACHED_WORDS)(self._source.knows)

    def unseen(self, source: str) -> list[str]:
        return [word[0] for word in self._unseen(source)]

    def _unseen(self, source: str) -> Iterator[regex.Match[str]]:
        for word in self._name.finditer(source):
            if self._knows(word[0]) or self._is_inflected_start(word):
                continue
            # Where any word has a capital, a name must also be spelled unlike the known words.
            letters = len(word[0]) / min(map(self._source.subwords, (word[0], word[0].lower())))
            if letters <= _LETTERS_PER_SUBWORD or (word.start() and not self._capital_nouns):
                yield word

    def _is_inflected_start(self, word: regex.Match[str]) -> bool:
        """A first word has a capital anyway. It may be a new form of a known verb."""
        if word.start() and word.string[: word.start()] not in "¿¡":
            return False
        surname = not self._capital_nouns and self._word.match(word.string, word.end() + 1)
        return not surname and self._source.knows_stem(word[0])

    def may_be_lost(self, source: str, translation: str, unsure: bool) -> bool:
        if self._source.is_exact:
            # Even a name that it has seen can come out as a word that neither language has.
            written = (word for word in self._word.findall(translation) if word not in source)
            if not all(map(self._target.knows, written)):
                return True
        elif not unsure and not _ACRONYM.search(source):
            return False
        return any(name not in translation for name in self.unseen(source))

    def mask(self, source: str, spans: Spans, translation: str = "") -> str:
        """With a key for each unseen name that the translation lacks, of one word or more."""
        names: list[list[int]] = []
        for word in self._unseen(source):
            if word[0] not in translation:
                if names and source[names[-1][1] : word.start()] in (" ", "-"):
                    names[-1][1] = word.end()
                else:
                    names.append(list(word.span()))
        for start, end in reversed(names):
            source = source[:start] + spans.add(Kind.NAME, source[start:end]) + source[end:]
        return source

    def respelled(self, translation: str, source: str) -> str:
        """With each rare name in the place of a garbled copy of it."""
        exact = self._source.is_exact
        for name in self._name.findall(source) if exact else self.unseen(source):
            if name in translation or (exact and self._is_common(name)):
                continue
            words = (word for word in self._word.finditer(translation) if word[0] not in source)
            copies = [
                w
                for w in words
                if self._target.subwords(w[0]) > 1 and not (exact and self._target.knows(w[0]))
            ]
            likeness = [SequenceMatcher(None, name, copy[0]).ratio() for copy in copies]
            if max(likeness, default=0) >= _ALIKE:
                start, end = copies[likeness.index(max(likeness))].span()
                if not _has_suffix(translation[start:end], name):
                    translation = translation[:start] + name + translation[end:]
        return translation

    def _is_common(self, word: str) -> bool:
        """As in `Society`: the model has mostly seen it in lowercase."""
        return word.istitle() and self._knows(word) and self._source.usual_case(word).islower()


def _has_suffix(copy: str, name: str) -> bool:
    """A case ending, which can take the place of the name's last letter or of an accent."""
    ours, theirs = (regex.sub(r"\pM", "", normalize("NFD", word)) for word in (copy, name))
    return len(ours) > len(theirs) + 1 and ours.startswith(theirs[:-1])
