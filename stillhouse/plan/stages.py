"""The steps that train one system at one seed: its vocabulary, its corpus mixes and its stages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from stillhouse.config.merge import with_preset
from stillhouse.config.system import narrow
from stillhouse.errors import blaming
from stillhouse.folder import Direction
from stillhouse.model import permutation as orders
from stillhouse.model.settings import Architecture, Permutation, Training
from stillhouse.plan import tags
from stillhouse.plan.corpora import Corpora, helpers_dev
from stillhouse.plan.grids import Point
from stillhouse.plan.steps import Adopt, Bpe, Clean, Distil, Encode, Model, Part, Tokenise, Train
from stillhouse.text.settings import Text


@dataclass(frozen=True)
class Built:
    """What a system translates with, at one seed."""

    models: tuple[Model, ...]
    variations: int  # how many each of the models has
    directions: tuple[Direction, ...]
    vocabulary: Bpe | Adopt | None  # None where it depends on a choice
    architecture: Architecture
    text: Text
    two_way: Train | None = None  # its stage that also translates from target to source

    def after(self, stage: Train) -> "Built":
        count = orders.count_variations(stage.permutation, stage.architecture)
        return replace(self, models=(stage,), variations=count, directions=stage.directions)


@dataclass(frozen=True)
class _Start:
    """The parent, or a new vocabulary without a model, and each corpus's directions."""

    built: Built
    forward: dict[str, Direction]
    backward: dict[str, Direction]


@dataclass(frozen=True)
class _Stage:
    training: Training
    mix: list[Part]
    dev: str  # a corpus


def plan_stages(
    point: Point,
    seed: int,
    parent: Built | None,
    pairs: Sequence[Clean | Distil],
    teaches: bool,
    corpora: Corpora,
) -> tuple[Built, tuple[Train, ...]]:
    """`pairs` has the system's data, then its helpers."""
    system = point.system
    names = [use.corpus or "" for use in system.uses]
    _check_compute(point, corpora.config.compute.gpus_per_training)
    start = _inherit(point, parent, names, corpora) if parent else _begin(point, names, corpora)
    built = start.built
    assert built.vocabulary
    permutation = system.permute and narrow(system.permute, Permutation)
    if permutation:
        with blaming(f"systems.{point.family}.permute"):
            orders.check(permutation, built.architecture)
    encoded = [
        Encode(each.label, _tokenise(each, built.text), built.vocabulary, system.bpe_dropout)
        for each in pairs
    ]
    stages = _stages(point, list(zip(names, encoded, strict=True)), start, teaches, corpora)
    steps: list[Train] = []
    for number, stage in enumerate(stages, 1):
        before = next(iter(built.models), None)
        assert built.vocabulary and (before is None or isinstance(before, Train | Adopt))
        which = f", stage {number} of {len(stages)}" if len(stages) > 1 else ""
        steps.append(
            Train(
                f"{point.variant.name}, seed {seed}{which}",
                built.vocabulary,
                built.architecture,
                permutation,
                stage.training,
                tuple(stage.mix),
                corpora.sets[stage.dev],
                before,
                seed,
            )
        )
        built = built.after(steps[-1])
    return replace(built, two_way=steps[0] if start.backward else None), tuple(steps)


def _stages(
    point: Point, encoded: list[tuple[str, Encode]], start: _Start, teaches: bool, corpora: Corpora
) -> list[_Stage]:
    system = point.system
    data, *helpers = parts = [Part(step, start.forward[name], False) for name, step in encoded]
    dev, stages = encoded[0][0], []
    if system.two_way and start.backward:
        backward = [Part(step, start.backward[name], False, True) for name, step in encoded]
        stages.append(_Stage(system.two_way, parts + backward, dev))
    if not helpers:
        return [*stages, _Stage(system.training, [data], dev)]
    oversample = not teaches if system.oversample is None else system.oversample
    both = [replace(data, oversample=oversample), *helpers]
    if system.transfer == "mxt":
        return [*stages, _Stage(system.training, both, dev)]
    return [
        *stages,
        _Stage(system.training, helpers, helpers_dev(point, corpora.config)),
        _Stage(system.fine_tuning, [data] if system.transfer == "ft" else both, dev),
    ]


def _begin(point: Point, names: list[str], corpora: Corpora) -> _Start:
    system, two_way = point.system, bool(point.system.two_way)
    architecture = narrow(system.model, Architecture)
    if system.text.vocabulary != "joint":
        if architecture.tie == "all":
            raise point.error("model.tie", "`all` needs `text.vocabulary: joint`. Use `output`.")
        if two_way:
            raise point.error("two_way", "this needs `text.vocabulary: joint`.")
    tokens = {
        name: _tokenise(corpora.clean(name), system.text)
        for name in [*names, *system.vocabulary_corpora]
    }
    ordered = dict(sorted(tokens.items(), key=lambda item: item[1].key))
    slots = tags.tag_slots({name: step.languages for name, step in ordered.items()}, two_way)
    parallel = [name for name in tokens if not corpora.origins[name].monolingual]
    learned_on = tuple(step for name, step in ordered.items() if name in parallel)
    vocabulary = Bpe(" + ".join(parallel), learned_on, system.text, len(slots))
    uses = {name: corpora.read[name].languages for name in names}
    forward = tags.fresh_directions(uses, slots, system.domain_tags)
    backward = {name: tags.backward(each, slots) for name, each in forward.items() if two_way}
    return _Start(Built((), 1, (), vocabulary, architecture, system.text), forward, backward)


def _inherit(point: Point, parent: Built, names: list[str], corpora: Corpora) -> _Start:
    if len(parent.models) > 1 or parent.vocabulary is None:
        raise point.error("parent", "name one model, not an ensemble or a `best_of`.")
    own, architecture = with_preset(point.own), parent.architecture
    for key, theirs in (("model", architecture), ("text", parent.text)):
        for name in own.get(key, ()):
            ours = getattr(getattr(point.system, key), name)
            if name.endswith("_layers") and ours < getattr(theirs, name):
                architecture = replace(architecture, **{name: ours})
            elif getattr(theirs, name, ours) != ours:
                raise point.error(
                    key, f"the parent has `{name}: {getattr(theirs, name)}`. Leave `{key}` to it."
                )
    uses = {name: corpora.read[name].languages for name in names}
    with blaming(f"systems.{point.family}.parent"):
        forward = tags.inherited_directions(uses, parent.directions, point.system.domain_tags)
    return _Start(replace(parent, architecture=architecture), forward, {})


def _tokenise(corpus: Clean | Distil, text: Text) -> Tokenise:
    return Tokenise(corpus.label, corpus, text.style, text.lowercase)


def _check_compute(point: Point, gpus: int) -> None:
    for key in ("training", "fine_tuning", "two_way"):
        if (settings := getattr(point.system, key)) and settings.accumulate % gpus:
            raise point.error(
                f"{key}.accumulate",
                f"{settings.accumulate} is not a multiple of `compute.gpus_per_training`. Set it "
                f"to {gpus}, so that each GPU has a batch.",
            )
