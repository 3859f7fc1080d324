"""What a system's first stage starts from: a parent, or a new vocabulary."""

from dataclasses import dataclass, replace

from stillhouse.backends.folder import Direction
from stillhouse.backends.pretrained.languages import translates
from stillhouse.backends.pretrained.record import Record
from stillhouse.config.merge import with_preset
from stillhouse.config.system import narrow
from stillhouse.errors import error_context
from stillhouse.model import permutation as orders
from stillhouse.model.settings import Architecture
from stillhouse.plan import tags
from stillhouse.plan.corpora import Corpora
from stillhouse.plan.grids import Point
from stillhouse.plan.plan import Plan
from stillhouse.plan.steps import Bpe, Clean, Distil, Import, Languages, Model, Tokenise, Train
from stillhouse.text.settings import Text


@dataclass(frozen=True)
class ModelSpec:
    """What a system translates with, at one seed."""

    models: tuple[Model, ...]
    variations: int  # how many each of the models has
    directions: tuple[Direction, ...]
    vocabulary: Bpe | Import | None  # None where it depends on a choice
    architecture: Architecture | None  # None, like the vocabulary, for a pretrained model
    text: Text
    both_ways: tuple[Train, ...] = ()  # the two-way stage behind each of the models
    pretrained: Record | None = None

    def after(self, *stages: Train) -> "ModelSpec":
        count = min(
            orders.count_variations(each.permutation, each.architecture)
            for each in stages
            if each.architecture
        )
        return replace(self, models=stages, variations=count, directions=stages[0].directions)

    def knows(self, languages: Languages) -> bool:
        if self.pretrained and not self.directions:
            return translates(self.pretrained, languages)
        return any(direction.languages == languages for direction in self.directions)

    def back_translator(self, languages: Languages) -> "ModelSpec":
        """Its two-way stage stands in only for a direction that its last stage lacks."""
        return self.after(*self.both_ways) if self.both_ways and not self.knows(languages) else self


@dataclass(frozen=True)
class Start:
    spec: ModelSpec  # without a model, unless there is a parent
    forward: dict[str, Direction]  # by corpus
    backward: dict[str, Direction]  # only if there is a two-way stage


def plan_start(point: Point, parent: ModelSpec | None, names: list[str], corpora: Corpora) -> Start:
    uses = {name: corpora.read[name].languages for name in names}
    if point.system.domain_tags and len(uses) < len(names):
        raise point.error(
            "domain_tags",
            "a tag names a corpus, and one is used twice. Declare it under two names.",
        )
    return _inherit(point, parent, uses) if parent else _begin(point, uses, corpora)


def tokenised(corpus: Clean | Distil, text: Text) -> Tokenise:
    return Tokenise(corpus.label, corpus, text.style, text.lowercase)


def _begin(point: Point, uses: dict[str, Languages], corpora: Corpora) -> Start:
    system, two_way = point.system, bool(point.system.two_way)
    with error_context(f"systems.{point.family}.model"):
        architecture = narrow(system.model, Architecture)
    if system.text.vocabulary != "joint":
        if architecture.tie == "all":
            raise point.error("model.tie", "`all` needs `text.vocabulary: joint`. Use `output`.")
        if two_way:
            raise point.error("two_way", "this needs `text.vocabulary: joint`.")
    tokens = {
        name: tokenised(corpora.clean(name), system.text)
        for name in [*uses, *system.vocabulary_corpora]
    }
    ordered = dict(sorted(tokens.items(), key=lambda item: item[1].key))
    # A corpus's key moves with every new test set, and its tag must not: it keeps the one that it
    # has in this output folder, or else goes by name.
    known = corpora.metadata.tag_orders(Plan(corpora.config).work) if system.domain_tags else []
    names = next((order for order in known if set(order) == set(tokens)), sorted(tokens))
    slots = tags.tag_slots({name: tokens[name].languages for name in names}, two_way)
    parallel = [name for name in tokens if not corpora.origins[name].monolingual]
    learned_on = tuple(step for name, step in ordered.items() if name in parallel)
    vocabulary = Bpe(" + ".join(parallel), learned_on, system.text, len(slots))
    forward = tags.fresh_directions(uses, slots, system.domain_tags)
    backward = {name: tags.backward(each, slots) for name, each in forward.items() if two_way}
    return Start(ModelSpec((), 1, (), vocabulary, architecture, system.text), forward, backward)


def _inherit(point: Point, parent: ModelSpec, uses: dict[str, Languages]) -> Start:
    if len(parent.models) > 1 or parent.vocabulary is None or parent.architecture is None:
        raise point.error("parent", "name one model, not an ensemble or a `best_of`.")
    own = with_preset(point.own)
    for name in own.get("text", ()):
        if getattr(point.system.text, name) != getattr(parent.text, name):
            raise _unlike_parent(point, "text", name, getattr(parent.text, name))
    shape = [name for name in own.get("model", ()) if hasattr(parent.architecture, name)]
    chosen = {name: getattr(point.system.model, name) for name in shape}
    for name, value in chosen.items():
        if not parent.architecture.allows(name, value):
            raise _unlike_parent(point, "model", name, getattr(parent.architecture, name))
    with error_context(f"systems.{point.family}.model"):
        architecture = replace(parent.architecture, **chosen)
    with error_context(f"systems.{point.family}.parent"):
        forward = tags.inherited_directions(uses, parent.directions, point.system.domain_tags)
    return Start(replace(parent, architecture=architecture), forward, {})


def _unlike_parent(point: Point, key: str, name: str, value: object) -> Exception:
    has = f"leaves `{name}` unset" if value is None else f"has `{name}: {value}`"
    return point.error(
        key, f"the parent {has}. Leave it out here: a child may only be shallower or narrower."
    )
