"""The time and the disk space that an experiment will take on this machine's cores."""

import math
from collections.abc import Container
from dataclasses import dataclass
from functools import cache

from stillhouse.backends.folder import read_settings
from stillhouse.backends.pretrained.languages import translates
from stillhouse.files import user_path
from stillhouse.model.runtime.processor import usable_cores
from stillhouse.model.settings import PRESETS, Architecture, Search, Training
from stillhouse.model.training.batching import Batches
from stillhouse.model.training.pace import layer_weights, pace_of
from stillhouse.model.training.resolved import ResolvedTraining, resolve
from stillhouse.plan.outputs import outputs_of, translation_files
from stillhouse.plan.plan import Plan
from stillhouse.plan.steps import Bpe, Choose, Export, Import, Step, Train, Translate, Tune
from stillhouse.running.resources import Resources
from stillhouse.running.snapshot import Snapshot
from stillhouse.text.vocabulary import Vocabulary, default_merges
from stillhouse.training.fine_tuning_schedule import BATCH_TOKENS, DEV_PAIRS, scheduled
from stillhouse.training.sizes import Size, Sizes
from stillhouse.translation.tuning import MOST_PAIRS, candidates

_JOB_SECONDS, _TORCH_SECONDS = 0.8, 3.0  # to start a job, and more if it imports torch
# Against a token's gradient, for each weight: a forward pass, and a step of search.
_FORWARD, _SEARCH = 0.33, 0.7
_OTHER_SYMBOLS = 400  # characters and bytes, beside the merges
_FILE_BYTES = 4000  # a job's record and log


@dataclass(frozen=True)
class Estimate:
    seconds: float
    bytes: float


@dataclass(frozen=True)
class _Model:
    shape: Architecture
    encoder: float  # the weights that a source token meets
    decoder: float  # and a target token, the output layer included
    parameters: float


def estimate(plan: Plan, to_do: Container[str]) -> Estimate:
    """The time of the steps with those keys, and the size of the whole finished output folder."""
    costs = _Costs(plan)
    steps = plan.steps.values()
    publishing = len(outputs_of(plan)) * _JOB_SECONDS / costs.cores
    seconds = publishing + sum(costs.seconds(step) for step in steps if step.key in to_do)
    copies = [*plan.published.values(), *translation_files(plan).values(), *plan.sets.values()]
    return Estimate(seconds, sum(map(costs.bytes, [*steps, *copies])))


class _Costs:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.sizes, self.cores = plan, Sizes(plan), usable_cores()
        self.resources = Resources(plan, Snapshot({}, gpus=[], cores=self.cores))
        self.model, self.symbols = cache(self._model), cache(self._symbols)
        self.work = cache(self._work)

    def seconds(self, step: Step) -> float:
        """Of the whole machine."""
        threads = min(self.resources.threads(step), self.cores)
        if isinstance(step, Train):
            together = min(self.cores // threads, self.resources.concurrent[step.key])
            return (self._training(step, threads) + _TORCH_SECONDS) / together
        if isinstance(step, Translate):
            return (self._translating(step) + _TORCH_SECONDS * threads) / self.cores
        return (_JOB_SECONDS + _TORCH_SECONDS * isinstance(step, Export)) / min(self.cores, 2)

    def bytes(self, step: Step) -> float:
        if isinstance(step, Train | Import | Choose | Export):
            weight = 1.1 if isinstance(step, Export) else 4
            return weight * self.model(step).parameters + 50 * _FILE_BYTES
        if isinstance(step, Translate):
            size = self.sizes.of(step.corpus, step.split)
            return size.bytes / 2 / step.shards + _FILE_BYTES
        if step.is_corpus or step.kind() == "encode":
            splits = step.kind() != "read" or step.origin.train or step.origin.dataset  # type: ignore[attr-defined]
            return 1.3 * self.sizes.of(step).bytes if splits else _FILE_BYTES
        return _FILE_BYTES * (10 if step.kind() in ("bpe", "score") else 1)

    def _training(self, step: Train, threads: int) -> float:
        model, settings = self.model(step), step.training
        mix = tuple((part.corpus, part.oversample, bool(part.backward)) for part in step.mix)
        known = self._knows_direction(step) if step.pretrained else None
        resolved, tokens = self.work(mix, settings, bool(step.parent), known)
        updates = resolved.updates
        weights = settings.passes * (model.encoder + model.decoder)
        if settings.soft_targets and step.parent:
            teacher = self.model(step.parent)
            weights += _FORWARD * (teacher.encoder + teacher.decoder)
        pace = pace_of(model.shape, settings, threads)
        stepping = pace.step * (
            model.parameters if step.pretrained else sum(layer_weights(model.shape))
        )
        every, size = resolved.validate_every, self.sizes.of(step.dev, "dev")
        validations = (math.ceil(updates / every) if every else 10) + bool(known)
        share = 1 / math.ceil(len(size.subwords) / DEV_PAIRS) if step.pretrained else 1
        dev = validations * share * self._search(model, size, Search(1))
        return updates * (tokens * weights * pace.gradient + stepping) + 1.5 * dev / threads

    def _work(
        self,
        parts: tuple[tuple[Step, bool, bool], ...],
        settings: Training,
        has_parent: bool,
        known: bool | None,  # whether a pretrained parent translates this direction
    ) -> tuple[ResolvedTraining, int]:
        """Also gives the tokens in an update."""
        mix = [self.sizes.of(corpus).pairs(*use) for corpus, *use in parts]
        if known is not None:
            batches = Batches(mix, settings.batch_tokens or BATCH_TOKENS, 1)
            settings = scheduled(settings, len(batches), known)
        resolved, batches = resolve(settings, mix, 1, has_parent)
        return resolved, resolved.accumulate * int(batches.length.sum()) // len(batches)

    def _knows_direction(self, step: Train) -> bool:
        languages = step.directions[0].languages
        if isinstance(step.parent, Train):
            return languages in (each.languages for each in step.parent.directions)
        assert step.parent
        record = self.plan.pretrained[step.parent.key]
        return translates(record.with_settings(step.pretrained), languages)

    def _translating(self, step: Translate) -> float:
        size, searches, share = (
            self.sizes.of(step.corpus, step.split),
            [step.search],
            1 / step.shards,
        )
        if isinstance(step, Tune):
            searches, share = candidates(step.search), min(MOST_PAIRS / len(size.subwords), 1)
        elif step.tuned:  # dev may keep beam search, or choose sampling
            searches, share = [step.search, candidates(step.search)[-1]], share / 2
        each = (self._search(self.model(m), size, s) for m in step.models for s in searches)
        return share * len(step.variations) * sum(each)

    def _search(self, model: _Model, size: Size, search: Search) -> float:
        source, target = size.subwords.sum(0)
        weights = source * model.encoder + target * model.decoder * (search.samples or search.beam)
        return float(weights * _SEARCH * pace_of(model.shape, Training(), 1).gradient)

    def _model(self, step: Step) -> _Model:
        if isinstance(step, Export | Choose):
            return self.model(step.inputs[0])
        if isinstance(step, Train) and step.pretrained and step.parent:
            return self.model(step.parent)
        if record := self.plan.pretrained.get(step.key):
            count = record.parameters
            return _Model(PRESETS["base"], 0.3 * count, 0.7 * count, count)
        if isinstance(step, Import):
            shape, symbols = (
                read_settings(user_path(step.folder.path)).architecture,
                self.symbols(step),
            )
        else:
            assert isinstance(step, Train) and step.architecture
            shape, symbols = step.architecture, self.symbols(step.vocabulary)
        (encoder, decoder), table = layer_weights(shape), symbols * shape.width
        tables = {"all": 1, "output": 2, "none": 3}[shape.tie]
        return _Model(shape, encoder, decoder + table, encoder + decoder + tables * table)

    def _symbols(self, step: Bpe | Import) -> int:
        if isinstance(step, Import):
            return len(Vocabulary.load(user_path(step.folder.path)).target)
        subwords = sum(int(self.sizes.of(corpus).subwords.sum()) for corpus in step.corpora)
        merges = default_merges(subwords * 3 // 4) if step.text.merges is None else step.text.merges
        return merges + _OTHER_SYMBOLS
