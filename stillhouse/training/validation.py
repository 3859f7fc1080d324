"""The dev set that a model is scored on while it trains."""

from collections.abc import Sequence
from dataclasses import dataclass

from stillhouse.backends.ensemble import MemberModel
from stillhouse.backends.native import from_memory
from stillhouse.backends.protocol import Options
from stillhouse.corpora.lines import Pair
from stillhouse.evaluation.scoring import corpus_bleu
from stillhouse.model.settings import Search
from stillhouse.model.training.batching import Pairs
from stillhouse.model.transformer import Transformer
from stillhouse.translation.translator import Translator


@dataclass(frozen=True)
class DevSet:
    pairs: Sequence[Pair]
    member: MemberModel  # the folder that the model will have
    device: str

    def encoded(self) -> Pairs:
        member = self.member
        sides = member.vocabulary.encode_pairs(self.pairs, member.direction.languages)
        return Pairs(*sides, member.tags)

    def bleu(self, model: Transformer) -> float:
        """Of greedy search."""
        backend = from_memory([model], [self.member], Options(Search(beam=1), device=self.device))
        sources, references = zip(*self.pairs, strict=True)
        translations = Translator(backend).translate(sources)
        lowercase = self.member.vocabulary.text.lowercase
        return corpus_bleu(translations, references, backend.languages[1], lowercase)
