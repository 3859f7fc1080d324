"""Terms that must be translated as given."""

from collections.abc import Iterable, Mapping
from os import PathLike
from unicodedata import normalize

import regex

from stillhouse.errors import UserError
from stillhouse.text.languages import UNSPACED
from stillhouse.text.spans import Kind, Spans, mask

Terms = str | PathLike[str] | Mapping[str, str] | Iterable[tuple[str, str]]

# Korean joins its particles to a term, so it too is matched by character.
_TOKEN = regex.compile(rf"[^\W{UNSPACED}\p{{Hangul}}]++|\S")


class Glossary:
    def __init__(self, terms: Terms, languages: tuple[str, str]) -> None:
        self._terms: dict[tuple[str, ...], dict[str, str]] = {}
        self._lengths: dict[str, set[int]] = {}  # in tokens, by first token
        name = str(terms) if isinstance(terms, str | PathLike) else "The glossary"
        for source, target in _pairs(terms, languages):
            if not source and not target:
                continue
            if not source or not target:
                raise UserError(f"{name} has {source or target!r} alone. Give both of its sides.")
            # A term may hold what looks like a span, as Node.js and Acme™ do.
            spans = Spans()
            tokens = _folded(_TOKEN.findall(mask(source, spans)), spans)
            if (other := self._terms.setdefault(tokens, {}).setdefault(source, target)) != target:
                raise UserError(f"{name} has {source!r} as {other!r} and {target!r}. Keep one.")
            self._lengths.setdefault(tokens[0], set()).add(len(tokens))

    def mask(self, text: str, spans: Spans) -> str:
        """With a key for each term; of two that start together, for the longer."""
        tokens = list(_TOKEN.finditer(text))
        folded = _folded((token[0] for token in tokens), spans)
        parts, done, any_case = [], 0, text.islower()
        for place, token in enumerate(tokens):
            if token.start() < done:
                continue
            for length in sorted(self._lengths.get(folded[place], ()), reverse=True):
                forms = self._terms.get(words := folded[place : place + length], {})
                end = tokens[place + len(words) - 1].end()
                found = spans.unmask(text[token.start() : end])
                if target := _target(found, forms, any_case):
                    parts += [text[done : token.start()], spans.add(Kind.TERM, found, target)]
                    done = end
                    break
        return "".join(parts) + text[done:]


def _target(found: str, forms: dict[str, str], any_case: bool) -> str | None:
    """A term's capitals count, so that Apple and IT are not apple and it."""
    capitals = sum(map(str.isupper, found))
    fitting = (
        t
        for s, t in forms.items()
        if (any_case and not s.isupper()) or sum(map(str.isupper, s)) <= capitals
    )
    return forms.get(found) or next(fitting, None)


def _folded(tokens: Iterable[str], spans: Spans) -> tuple[str, ...]:
    whole = (spans[token].source if token in spans else token for token in tokens)
    return tuple(token.casefold().replace("’", "'").replace("&amp;", "&") for token in whole)


def _pairs(terms: Terms, languages: tuple[str, str]) -> Iterable[tuple[str, str]]:
    if isinstance(terms, str | PathLike):
        from stillhouse.corpora.readers import read_pairs
        from stillhouse.corpora.settings import Origin

        return read_pairs(str(terms), Origin(languages=languages, train=str(terms)))
    try:
        listed = terms.items() if isinstance(terms, Mapping) else terms
        return [(normalize("NFC", " ".join(s.split())), t.strip()) for s, t in listed]
    except (TypeError, ValueError, AttributeError):
        raise UserError(
            f"The glossary must be a file, or a mapping of terms to terms, not {terms!r:.60}."
        ) from None
