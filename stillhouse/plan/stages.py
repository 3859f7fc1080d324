"""The steps that train one system at one seed: its vocabulary, its corpus mixes and its stages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from stillhouse.config.merge import with_preset
from stillhouse.config.system import System, narrow
from stillhouse.errors import blaming
from stillhouse.folder import Direction
from stillhouse.model import permutation as orders
from stillhouse.model.settings import Architecture, Permutation
from stillhouse.plan import tags
from stillhouse.plan.corpora import Corpora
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
    start, directions = _start(point, parent, names, corpora)
    assert start.vocabulary
    permutation = system.permute and narrow(system.permute, Permutation)
    if permutation:
        with blaming(f"systems.{point.family}.permute"):
            orders.check(permutation, start.architecture)
    parts = [
        Part(
            Encode(each.label, _tokenise(each, start.text), start.vocabulary), directions[n], False
        )
        for n, each in zip(names, pairs, strict=True)
    ]
    stages: list[Train] = []
    mixes = _mixes(system, parts, teaches)
    for number, mix in enumerate(mixes, 1):
        before = stages[-1] if stages else next(iter(start.models), None)
        assert before is None or isinstance(before, Train | Adopt)
        stage = f", stage {number} of {len(mixes)}" if len(mixes) > 1 else ""
        stages.append(
            Train(
                f"{point.variant.name}, seed {seed}{stage}",
                start.vocabulary,
                start.architecture,
                permutation,
                system.fine_tuning if stages else system.training,
                tuple(mix),
                corpora.sets[names[0] if number == len(mixes) else names[1]],
                before,
                seed,
            )
        )
    count, last = orders.count_variations(permutation, start.architecture), stages[-1]
    return replace(start, models=(last,), variations=count, directions=last.directions), tuple(
        stages
    )


def _mixes(system: System, parts: list[Part], teaches: bool) -> list[list[Part]]:
    """The corpora of each stage."""
    data, *helpers = parts
    if not helpers:
        return [[data]]
    oversample = not teaches if system.oversample is None else system.oversample
    both = [replace(data, oversample=oversample), *helpers]
    return {"ft": [helpers, [data]], "mxt": [both], "mxft": [helpers, both]}[system.transfer]


def _start(
    point: Point, parent: Built | None, names: list[str], corpora: Corpora
) -> tuple[Built, dict[str, Direction]]:
    """The parent, or a new vocabulary without a model, and each corpus's direction."""
    system = point.system
    uses = {name: corpora.read[name].languages for name in names}
    if parent:
        _check_parent(point, parent)
        with blaming(f"systems.{point.family}.parent"):
            return parent, tags.inherited_directions(uses, parent.directions, system.domain_tags)
    architecture = narrow(system.model, Architecture)
    if architecture.tie == "all" and system.text.vocabulary != "joint":
        raise point.error("model.tie", "`all` needs `text.vocabulary: joint`. Use `output`.")
    tokens = {
        name: _tokenise(corpora.clean(name), system.text)
        for name in [*names, *system.vocabulary_corpora]
    }
    ordered = dict(sorted(tokens.items(), key=lambda item: item[1].key))
    slots = tags.tag_slots({name: step.languages for name, step in ordered.items()})
    vocabulary = Bpe(" + ".join(tokens), tuple(ordered.values()), system.text, len(slots))
    fresh = Built((), 1, (), vocabulary, architecture, system.text)
    return fresh, tags.fresh_directions(uses, slots, system.domain_tags)


def _tokenise(corpus: Clean | Distil, text: Text) -> Tokenise:
    return Tokenise(corpus.label, corpus, text.style, text.lowercase)


def _check_parent(point: Point, parent: Built) -> None:
    if len(parent.models) > 1 or parent.vocabulary is None:
        raise point.error("parent", "name one model, not an ensemble or a `best_of`.")
    for key, theirs in (("model", parent.architecture), ("text", parent.text)):
        for name in with_preset(point.own).get(key, ()):
            ours = getattr(getattr(point.system, key), name)
            if getattr(theirs, name, ours) != ours:
                raise point.error(
                    key, f"the parent has `{name}: {getattr(theirs, name)}`. Leave `{key}` to it."
                )


def _check_compute(point: Point, gpus: int) -> None:
    for key in ("training", "fine_tuning"):
        if (batches := getattr(point.system, key).accumulate) % gpus:
            raise point.error(
                f"{key}.accumulate",
                f"{batches} is not a multiple of `compute.gpus_per_training`. Set it to {gpus}, "
                "so that each GPU has a batch.",
            )
