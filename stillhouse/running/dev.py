"""The dev set that a model is scored on while it trains."""

from collections.abc import Sequence
from dataclasses import dataclass

from stillhouse.folder import ModelSettings
from stillhouse.model.batching import Pairs
from stillhouse.model.permutation import variations
from stillhouse.model.search import Member, Searcher
from stillhouse.model.sequences import Sequences
from stillhouse.model.settings import Search
from stillhouse.model.transformer import Transformer
from stillhouse.scoring import corpus_bleu
from stillhouse.text.dictionary import Dictionary
from stillhouse.text.tokeniser import Tokeniser
from stillhouse.text.vocabulary import Vocabulary
from stillhouse.translator import Translator


@dataclass(frozen=True)
class DevSet:
    """It is in the model's first direction."""

    sources: Sequence[str]
    references: Sequence[str]
    settings: ModelSettings
    vocabulary: Vocabulary
    device: str

    def pairs(self) -> Pairs:
        source, target = self._languages
        return Pairs(
            self._encode(self.sources, source, self.vocabulary.source),
            self._encode(self.references, target, self.vocabulary.target),
            self._tags,
        )

    def bleu(self, model: Transformer) -> float:
        """Of greedy search with the first variation."""
        settings, vocabulary = self.settings, self.vocabulary
        (first,) = variations(settings.permutation, settings.architecture, settings.seed, 1)
        members = [Member(model, first, self._tags)]
        searcher = Searcher(members, Search(beam=1), self.device, banned=vocabulary.tag_ids())
        translator = Translator(searcher, vocabulary, self._languages, settings.piece_limit)
        translations = translator.translate(self.sources)
        return corpus_bleu(
            translations, self.references, self._languages[1], vocabulary.text.lowercase
        )

    @property
    def _languages(self) -> tuple[str, str]:
        return self.settings.directions[0].languages

    @property
    def _tags(self) -> tuple[int, ...]:
        return self.vocabulary.tag_ids(self.settings.directions[0].tags)

    def _encode(self, lines: Sequence[str], language: str, dictionary: Dictionary) -> Sequences:
        tokeniser = Tokeniser(language, self.vocabulary.text.style, self.vocabulary.text.lowercase)
        return Sequences.of(dictionary.encode(tokeniser.tokenise(line)) for line in lines)
