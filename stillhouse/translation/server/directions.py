"""Which model translates which direction, and which language a text is in."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from stillhouse.backends.ensemble import Languages, matching_languages
from stillhouse.backends.folder import SETTINGS, read_settings
from stillhouse.backends.pretrained.record import RECORD, read_record
from stillhouse.errors import UserError
from stillhouse.model.runtime.processor import usable_cores
from stillhouse.text.languages import base_language, language_name
from stillhouse.translation.server.batching import Batcher
from stillhouse.translation.translator import Translator

# Below this confidence, a text is taken to be in a language that can be translated as asked.
SURE = 0.95
_DETECTED_CHARACTERS = 5000
_MARKUP = re.compile(r"<[^<>]*>|\w+://\S+")


def load_models(
    models: Sequence[str], load: Callable[..., Translator], languages: Languages | None = None
) -> list[Batcher]:
    """Each model's main direction, then its others where no model has them as its main one."""
    ours = {name: read_settings(Path(name)) for name in models if Path(name, SETTINGS).is_file()}
    loaded: dict[Languages, tuple[str, Translator]] = {}
    for name in models:
        translator = load(name, languages=languages)
        if translator.languages in loaded:
            raise UserError(
                f"{loaded[translator.languages][0]} and {name} both translate "
                f"{' to '.join(translator.languages)}. Serve one of them."
            )
        loaded[translator.languages] = name, translator
    for name, translator in [] if languages else list(loaded.values()):
        known = [each.languages for each in ours[name].directions] if name in ours else []
        for direction in known or getattr(translator.backend, "directions", []):
            if direction not in loaded:
                loaded[direction] = name, load(name, languages=direction)
    # Only an export takes calls from several threads.
    exports = {name for name, settings in ours.items() if settings.export}
    exports |= {
        name for name in models if Path(name, RECORD).is_file() and read_record(Path(name)).export
    }
    return [
        Batcher(each, (each.backend.options.threads or usable_cores()) if name in exports else 1)
        for name, each in loaded.values()
    ]


class Directions:
    def __init__(self, batchers: Sequence[Batcher]) -> None:
        self._batchers = {each.translator.languages: each for each in batchers}
        self.codes = list(dict.fromkeys(code for pair in self._batchers for code in pair))
        self.batcher = lru_cache(256)(self._batcher)
        self._identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
        bases = set(map(base_language, self.codes))
        self._identifier.set_languages(bases.intersection(self._identifier.labels))
        self._undetectable = sorted(bases.difference(self._identifier.labels))

    def __str__(self) -> str:
        return ", ".join(map(" to ".join, self._batchers))

    def listing(self) -> list[dict[str, object]]:
        return [
            {
                "code": code,
                "name": language_name(code),
                "targets": [t for s, t in self._batchers if s == code],
            }
            for code in self.codes
        ]

    def _batcher(self, source: str, target: str) -> Batcher | None:
        """None where the two are one of the server's languages, so that nothing is to do."""
        if found := matching_languages(list(self._batchers), (source, target)):
            return self._batchers[found[0]]
        if any(matching_languages([(code, code)], (source, target)) for code in self.codes):
            return None
        raise UserError(f"{source} to {target} is not supported. This server translates {self}.")

    def rank(self, texts: Sequence[str]) -> dict[str, float]:
        """The server's languages with their probabilities, likeliest first."""
        if self._undetectable:
            raise UserError(
                f"This server cannot detect the language {self._undetectable[0]}. Name the source."
            )
        sample = _MARKUP.sub(" ", " ".join(texts)[:_DETECTED_CHARACTERS])
        return {
            code: probability
            for base, probability in self._identifier.rank(sample)
            for code in self.codes
            if base_language(code) == base
        }

    def source_of(self, texts: Sequence[str], target: str) -> tuple[str, float]:
        """The language to translate from, and the probability that the texts are in it."""
        sources = [s for s, t in self._batchers if matching_languages([(s, t)], (s, target))]
        if self._undetectable and len(sources) == 1:
            return sources[0], 0.0
        ranked = self.rank(texts)
        likely = (code for code in ranked if ranked[code] >= SURE or code in sources)
        source = max(likely, key=lambda code: (ranked[code], code in sources), default=None)
        if not source:
            raise UserError(f"{target} is not supported. This server translates {self}.")
        return source, ranked[source]
