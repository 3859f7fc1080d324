"""Fine-tuning a pretrained model on pairs of text, in the loop that trains our own."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import torch

from stillhouse.backends.pretrained.backend import PretrainedBackend
from stillhouse.backends.pretrained.generation import Generator
from stillhouse.backends.pretrained.languages import own_code, translates, with_directions
from stillhouse.backends.pretrained.record import Family, Languages, Pretrained, Record
from stillhouse.backends.pretrained.tokeniser import Tokeniser
from stillhouse.backends.pretrained.weights import PretrainedModel
from stillhouse.backends.protocol import Options
from stillhouse.corpora.lines import Pair
from stillhouse.errors import UserError
from stillhouse.model.sequences import SPECIAL_IDS, Sequences
from stillhouse.model.settings import Search, Training
from stillhouse.model.training.batching import Batches, Pairs
from stillhouse.model.training.checkpoints import fingerprint_of
from stillhouse.model.training.history import History
from stillhouse.model.training.loop import Run, Session, training_on
from stillhouse.model.training.progress import Progress
from stillhouse.model.training.resolved import ResolvedTraining
from stillhouse.training.fine_tuning_schedule import BATCH_TOKENS, DEV_PAIRS, LOSS_PAIRS, scheduled
from stillhouse.training.pretrained_learner import PretrainedLearner, Trainable
from stillhouse.training.validation import dev_scores
from stillhouse.translation.translator import Translator

log = logging.getLogger(__name__)

# T5's weights are several times as large as the other families'.
_RATES: dict[Family, float] = {"t5": 1e-3, "madlad": 3e-4, "mbart50": 5e-5}
_RATE, _LORA_RATE, _LORA_RANK = 1e-4, 5e-4, 16
# Bytes for each weight that learns: itself, its gradient, Adam's moments, the working copy with
# its gradient, and the best checkpoint. The rest of the memory is for activations.
_BYTES_PER_WEIGHT, _MEMORY_SHARE = 28, 0.7


@dataclass(frozen=True)
class Corpus:
    pairs: Sequence[Pair]
    languages: Languages
    oversample: bool = False


@dataclass(frozen=True, kw_only=True)
class FineTuning(ResolvedTraining):
    lora_rank: int


def fine_tune(
    parent: tuple[Path, Record],
    own: Pretrained,
    training: Training,
    mix: Sequence[Corpus],
    dev: Sequence[Pair],
    seed: int,
    session: Session,
    report: Callable[[Progress], None],
) -> tuple[PretrainedModel, History]:
    """Trains, or resumes. `dev` has the languages of the mix's first corpus."""
    folder, record = parent[0], parent[1].with_settings(own)
    device, languages = torch.device(session.device), mix[0].languages
    known = translates(record, languages)
    model = PretrainedModel.load(folder, record, training.dropout)
    additions = _extend_vocabulary(model, mix, own)
    tokeniser = model.tokeniser()
    encoded = [_encode(corpus, tokeniser) for corpus in mix]
    dev = dev[:: math.ceil(len(dev) / DEV_PAIRS)]
    batches = Batches(encoded, training.batch_tokens or BATCH_TOKENS, seed)
    for_loss = _encode(Corpus(dev[:: math.ceil(len(dev) / LOSS_PAIRS)], languages), tokeniser)
    held_out = Batches([for_loss], batches.batch_tokens, seed)
    sides = [side.ids for pairs in encoded for side in (pairs.source, pairs.target)]
    used = (np.unique(np.concatenate(sides)) - SPECIAL_IDS).tolist()
    rank = _lora_rank(model, len(used), device) if own.lora_rank is None else own.lora_rank
    settings = _resolve(training, model, len(batches), rank, known)
    with training_on(device, settings) as signals:
        learner = PretrainedLearner(model, used, rank, settings, seed, device)
        scores = partial(_dev_scores, learner, tokeniser, dev, languages)
        fingerprint = fingerprint_of(f"{session.fingerprint} {seed}", settings)
        run = Run(learner, settings, batches, held_out, session, fingerprint, scores, report)
        history = run.complete(signals, score_start=known)
    # The working copy has lost precision, so the weights that did not learn are read again.
    record = model.record
    symbols, values = learner.used, [master.cpu() for master in learner.masters]
    del model, learner, scores, run
    model = PretrainedModel.load(folder, record)
    model.add_symbols(additions)
    part = Trainable(model, symbols, rank, seed)
    part.write(values)
    part.merge_adapters()
    return model, history


def _dev_scores(
    learner: PretrainedLearner, tokeniser: Tokeniser, dev: Sequence[Pair], languages: Languages
) -> dict[str, float]:
    options, start = Options(Search(beam=1)), tokeniser.prefixes(languages)
    search = Generator(learner.refresh(), tokeniser.table, start, options.search)
    translator = Translator(PretrainedBackend(search, tokeniser, languages, options), raw=True)
    translations = translator.translate([source for source, _ in dev])
    return dev_scores(translations, dev, languages[1], learner.settings.select_by)


def _extend_vocabulary(
    model: PretrainedModel, mix: Sequence[Corpus], own: Pretrained
) -> dict[str, list[int]]:
    """Adds the languages and characters that the model lacks, and gives what each started from."""
    before, tokeniser = model.record, model.tokeniser()
    after = with_directions(before, (corpus.languages for corpus in mix))
    table, like = tokeniser.table, {}
    for language, code in after.codes.items():
        if language not in before.codes:
            related = own.related.get(language)
            codes = [own_code(before, related)] if related else before.language_codes
            like[code] = [table.symbols.index(each) for each in codes]
            log.info("Added the code %s, starting from %s", code, related or "the mean of all")
    sources, targets = (
        {character for corpus in mix for pair in corpus.pairs for character in pair[side]}
        for side in (0, 1)
    )
    lacking = {each for each in sources if not tokeniser.can_read(each)}
    lacking |= {each for each in targets if not tokeniser.can_write(each)}
    characters = sorted(each for each in lacking if not each.isspace())
    for character in characters:
        like[character] = tokeniser.resembling(character)
    if characters:
        log.info("Added the characters %s", " ".join(characters))
    model.record = after.model_copy(update={"characters": after.characters + "".join(characters)})
    model.add_symbols(like)
    return like


def _encode(corpus: Corpus, tokeniser: Tokeniser) -> Pairs:
    starts, positions = tokeniser.prefixes(corpus.languages), tokeniser.table.positions
    rows = [
        [[*starts[side], *tokeniser.encode(pair[side], target=bool(side))] for side in (0, 1)]
        for pair in corpus.pairs
    ]
    fitting = [row for row in rows if max(map(len, row)) < positions]
    if not fitting:
        raise UserError(f"Every pair has over {positions} subwords. Split them into sentences.")
    if left_out := len(rows) - len(fitting):
        log.warning("Left out %d pairs of over %d subwords, the model's limit", left_out, positions)
    source, target = (
        Sequences.of([id_ + SPECIAL_IDS for id_ in row[side]] for row in fitting) for side in (0, 1)
    )
    return Pairs(source, target, oversample=corpus.oversample)


def _lora_rank(model: PretrainedModel, used: int, device: torch.device) -> int:
    frozen = sum(table[used:].numel() for table in model.embeddings())
    needed = _BYTES_PER_WEIGHT * (model.network.num_parameters() - frozen) + 6 * frozen
    if needed <= _MEMORY_SHARE * memory(device):
        return 0
    log.info("Training LoRA adapters: all weights would need %.0f GB of memory", needed / 1e9)
    return _LORA_RANK


def memory(device: torch.device) -> int:
    if device.type == "cuda":
        return torch.cuda.get_device_properties(device).total_memory
    return psutil.virtual_memory().total


def _resolve(
    training: Training, model: PretrainedModel, batches: int, lora_rank: int, known: bool
) -> FineTuning:
    rate = _RATES.get(model.record.family, _RATE)
    defaults = {
        "learning_rate": max(rate, _LORA_RATE) if lora_rank else rate,
        "weight_decay": 0.0,
        "dropout": model.dropout,
    }
    settings = replace(scheduled(training, batches, known), optimizer="adam")
    return FineTuning(**asdict(settings.with_defaults(defaults)), lora_rank=lora_rank)
