"""Everyday text through a model that knows only clean sentences."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from itertools import islice

from stillhouse.backends.protocol import Backend, Translation
from stillhouse.text.languages import base_language
from stillhouse.text.lexicon import Lexicon
from stillhouse.text.numbers import with_english_ordinals
from stillhouse.text.spans import Kind, Spans
from stillhouse.translation.glossary import Glossary
from stillhouse.translation.layout import Layout, Sentence
from stillhouse.translation.requests import answer
from stillhouse.translation.sentence import SentenceTranslator


class Pipeline:
    def __init__(self, backend: Backend, glossary: Glossary | None) -> None:
        lexicons = getattr(backend, "lexicons", (Lexicon(), Lexicon()))
        self._backend = backend
        self._layout = Layout(backend.languages, lexicons[0], glossary)
        self._sentences = SentenceTranslator(backend, lexicons)
        self._english = base_language(backend.languages[1]) == "en"

    def translate(self, texts: Sequence[str], count: int, html: bool) -> list[list[Translation]]:
        """Up to `count` translations of each text. The n-th joins the n-th of each sentence."""
        # Mending makes some hypotheses equal, so an n-best list needs spare ones.
        wanted = 1 if count == 1 else self._backend.options.search.beam
        spans = [Spans() for _ in texts]
        layouts = [
            self._layout.parts(text, own, html) for text, own in zip(texts, spans, strict=True)
        ]
        procedures = [
            [
                self._sentences.translate(part, own, wanted)
                for part in parts
                if isinstance(part, Sentence)
            ]
            for parts, own in zip(layouts, spans, strict=True)
        ]
        found = iter(answer([each for own in procedures for each in own], self._backend))
        return [
            self._joined(text, parts, list(islice(found, len(asked))), own, html)[:count]
            for text, parts, asked, own in zip(texts, layouts, procedures, spans, strict=True)
        ]

    def _joined(
        self,
        text: str,
        parts: list[str | Sentence],
        found: list[list[Translation]],
        spans: Spans,
        html: bool,
    ) -> list[Translation]:
        if not found and not any(
            span.kind is Kind.TERM and not span.name for span in spans.values()
        ):
            return [Translation(text, 0.0, [])]
        if html:
            for key, span in spans.items():
                if (span.kind is Kind.TERM and not span.name) or span.target in "<>&":
                    spans[key] = replace(span, target=escape(span.target, quote=False))
        joined: dict[str, Translation] = {}
        for sentences in zip(*found, strict=False) if found else [()]:
            outputs = (self._unmasked(each.text, spans, html) for each in sentences)
            text = "".join(
                [spans.unmask(p) if isinstance(p, str) else next(outputs) for p in parts]
            )
            score = sum(each.score for each in sentences) / max(len(sentences), 1)
            tokens = [token for each in sentences for token in each.tokens]
            joined.setdefault(text, Translation(text, score, tokens))
        return list(joined.values())

    def _unmasked(self, text: str, spans: Spans, html: bool) -> str:
        text = escape(text, quote=False) if html else text
        return spans.unmask(with_english_ordinals(text, spans) if self._english and spans else text)
