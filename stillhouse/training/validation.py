"""The dev set that a model is scored on while it trains."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from stillhouse.backends.ensemble import MemberModel
from stillhouse.backends.native import from_memory
from stillhouse.backends.protocol import Options
from stillhouse.corpora.lines import Pair
from stillhouse.evaluation.scoring import corpus_score, reference_length
from stillhouse.evaluation.selection import LEAST_TOKENS
from stillhouse.model.settings import LEAST_BLEU, Search, Training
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

    def scores(self, model: Transformer, select_by: str = "auto") -> dict[str, float]:
        """Of greedy search."""
        backend = from_memory([model], [self.member], Options(Search(beam=1), device=self.device))
        translations = Translator(backend, raw=True).translate([source for source, _ in self.pairs])
        lowercase = self.member.vocabulary.text.lowercase
        return dev_scores(translations, self.pairs, backend.languages[1], select_by, lowercase)


def selecting_on(pairs: Sequence[Pair], training: Training) -> Training:
    """Short references rule BLEU out beforehand. That it stays too low shows only in training."""
    if training.select_by == "auto" and reference_length([t for _, t in pairs]) < LEAST_TOKENS:
        return replace(training, select_by="chrf")
    return training


def dev_scores(
    translations: Sequence[str],
    pairs: Sequence[Pair],
    language: str,
    select_by: str,
    lowercase: bool = False,
) -> dict[str, float]:
    """BLEU, and the metric that may pick the checkpoint in its place."""
    references = [reference for _, reference in pairs]
    scores = {"bleu": corpus_score("bleu", translations, references, language, lowercase)}
    if select_by == "auto" and scores["bleu"] < LEAST_BLEU:
        select_by = "chrf"
    if select_by not in ("auto", "bleu", "loss"):
        scores[select_by] = corpus_score(select_by, translations, references, language, lowercase)
    return scores
