"""The steps that make each system's models: vocabulary, stages, distillation and choice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from stillhouse.config.load import suggest
from stillhouse.config.merge import with_preset
from stillhouse.config.system import DEFAULT_DECODINGS, Data, Decoding, narrow
from stillhouse.errors import blaming
from stillhouse.folder import Direction
from stillhouse.model import permutation as orders
from stillhouse.model.settings import Architecture, Permutation, Search
from stillhouse.plan import tags
from stillhouse.plan.corpora import Corpora
from stillhouse.plan.grids import Point
from stillhouse.plan.plan import Choice, Distilled, Plan, Trained
from stillhouse.plan.steps import (
    Adopt,
    Bpe,
    Choose,
    Clean,
    Distil,
    Encode,
    Model,
    Part,
    Read,
    Score,
    Tokenise,
    Train,
    Translate,
)
from stillhouse.plan.survey import Survey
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


class Systems:
    def __init__(self, plan: Plan, survey: Survey, corpora: Corpora, points: Sequence[Point]):
        self.plan, self.config, self.survey, self.corpora = plan, plan.config, survey, corpora
        taught = [(p, use.distilled_by) for p in points for use in p.system.uses]
        self.teachers = {
            member.family for p, name in taught if name for member in _members(p.links[name])
        }
        self.decodings = self.config.decodings or DEFAULT_DECODINGS
        self.choices: dict[tuple[Point, int], Choice] = {}
        self.built = cache(self._build)
        self.distilled = cache(self._distil)

    def seeds(self, point: Point) -> tuple[int, ...]:
        if point.system.folder:
            with blaming(f"systems.{point.family}.folder"):
                return (self.survey.model(point.system.folder)[0].seed,)
        return point.system.seeds or self.config.seeds

    def matching_seed(self, point: Point, seed: int) -> int:
        seeds = self.seeds(point)
        return seed if seed in seeds else seeds[0]

    def decoding(self, point: Point, key: str, name: str) -> Decoding:
        if name not in self.decodings:
            hint = suggest(name, self.decodings)
            raise point.error(key, f"no decoding is called `{name}`. {hint}")
        return self.decodings[name]

    def misfit(self, point: Point, decoding: Decoding) -> str | None:
        """Why the decoding does not apply to the system, if it does not."""
        seeds, name = self.seeds(point), point.variant.name
        if decoding.seeds > len(seeds):
            return f"it joins {decoding.seeds} seeds, and `{name}` has {len(seeds)}. Add seeds."
        if decoding.variations > 1 and self.built(point, seeds[0]).variations == 1:
            return f"it needs variations, and `{name}` has none. Train that with `permute`."
        return None

    def translation(
        self, point: Point, seeds: Sequence[int], decoding: Decoding, corpus: str, split: str
    ) -> Translate:
        built = [self.built(point, seed) for seed in seeds]
        if decoding.variations > built[0].variations:
            raise point.error(
                "permute",
                f"this gives {built[0].variations} variations, and a decoding asks for "
                f"{decoding.variations}. Use larger pools, or ask for fewer.",
            )
        languages = self.config.corpora[corpus].languages
        directions = [d for d in built[0].directions if d.languages == languages]
        if not directions:
            raise point.error(
                "data", f"it never learns {'-'.join(languages)}, so it cannot translate `{corpus}`."
            )
        source: Read | Clean
        source = self.corpora.clean(corpus) if split == "train" else self.corpora.sets[corpus]
        return Translate(
            f"{corpus} {split} with {point.variant.name}, seed {'+'.join(map(str, seeds))}, "
            f"beam {decoding.beam}",
            tuple(model for each in built for model in each.models),
            narrow(decoding, Search),
            tuple(range(decoding.variations)),
            source,
            split,
            corpus if any(d.domain == corpus for d in directions) else None,
        )

    def _linked(self, point: Point, name: str, seed: int) -> Built:
        other = point.links[name]
        return self.built(other, self.matching_seed(other, seed))

    def _build(self, point: Point, seed: int) -> Built:
        if point.system.folder:
            return self._adopt(point, point.system.folder)
        if point.system.ensemble:
            return self._ensemble(point, seed)
        return self._choose(point, seed) if point.system.best_of else self._train(point, seed)

    def _adopt(self, point: Point, folder: str) -> Built:
        settings, text = self.survey.model(folder)
        step = Adopt(folder, self.survey.file(folder))
        count = orders.count_variations(settings.permutation, settings.architecture)
        variations = 1 if settings.export else count
        return Built((step,), variations, settings.directions, step, settings.architecture, text)

    def _ensemble(self, point: Point, seed: int) -> Built:
        members = [self._linked(point, name, seed) for name in point.system.ensemble]
        if len({m.vocabulary.key for m in members if isinstance(m.vocabulary, Bpe)}) > 1:
            raise point.error(
                "ensemble",
                "its members have different vocabularies. Give them the same `text`, and the "
                "same corpora through `vocabulary_corpora`.",
            )
        models = tuple(model for member in members for model in member.models)
        return replace(members[0], models=models, variations=min(m.variations for m in members))

    def _choose(self, point: Point, seed: int) -> Built:
        teachers, built, scores = [], [], []
        for student in point.rivals:
            assert student.teacher and student.system.data and student.system.data.corpus
            at, corpus = self.matching_seed(student, seed), student.system.data.corpus
            greedy = self.translation(student, [at], Decoding(beam=1), corpus, "dev")
            scores.append(Score(greedy.label, greedy))
            teachers.append(student.teacher.variant)
            built.append(self.built(student.teacher, self.matching_seed(student.teacher, at)))
        models = tuple(m for each in built for m in each.models if isinstance(m, Train | Adopt))
        if len(models) != len(built):
            raise point.error("best_of", "each student's teacher must be a single model.")
        step = Choose(f"{point.variant.name}, seed {seed}", models, tuple(scores))
        axes = dict.fromkeys(axis for teacher in teachers for axis in teacher.axes)
        over = tuple(axis for axis in axes if len({t.axes.get(axis) for t in teachers}) > 1)
        self.choices[point, seed] = Choice(point.variant, seed, step, tuple(teachers), over)
        self.plan.choices.append(self.choices[point, seed])
        return replace(
            built[0],
            models=(step,),
            variations=min(each.variations for each in built),
            directions=tuple(dict.fromkeys(d for each in built for d in each.directions)),
            vocabulary=None,
        )

    def _train(self, point: Point, seed: int) -> Built:
        system = point.system
        names = [use.corpus or "" for use in system.uses]
        start, directions = self._start(point, seed, names)
        assert start.vocabulary
        permutation = system.permute and narrow(system.permute, Permutation)
        if permutation:
            with blaming(f"systems.{point.family}.permute"):
                orders.check(permutation, start.architecture)
        parts = []
        for name, use in zip(names, system.uses, strict=True):
            tokens = _tokenise(self._pairs(point, use, seed), start.text)
            parts.append(
                Part(Encode(tokens.label, tokens, start.vocabulary), directions[name], False)
            )
        self._check_compute(point)
        stages: list[Train] = []
        mixes = self._mixes(point, parts)
        for number, mix in enumerate(mixes, 1):
            parent = stages[-1] if stages else next(iter(start.models), None)
            assert parent is None or isinstance(parent, Train | Adopt)
            stage = f", stage {number} of {len(mixes)}" if len(mixes) > 1 else ""
            stages.append(
                Train(
                    f"{point.variant.name}, seed {seed}{stage}",
                    start.vocabulary,
                    start.architecture,
                    permutation,
                    system.fine_tuning if stages else system.training,
                    tuple(mix),
                    self.corpora.sets[names[0] if number == len(mixes) else names[1]],
                    parent,
                    seed,
                )
            )
        self.plan.trained.append(Trained(point.variant, seed, tuple(stages)))
        return replace(
            start,
            models=(stages[-1],),
            variations=orders.count_variations(permutation, start.architecture),
            directions=stages[-1].directions,
        )

    def _check_compute(self, point: Point) -> None:
        gpus = self.config.compute.gpus_per_training
        for key in ("training", "fine_tuning"):
            if (batches := getattr(point.system, key).accumulate) % gpus:
                raise point.error(
                    f"{key}.accumulate",
                    f"{batches} is not a multiple of `compute.gpus_per_training`. Set it to "
                    f"{gpus}, so that each GPU has a batch.",
                )

    def _mixes(self, point: Point, parts: list[Part]) -> list[list[Part]]:
        """The corpora of each stage."""
        data, *helpers = parts
        if not helpers:
            return [[data]]
        oversample = point.system.oversample
        if oversample is None:
            oversample = point.family not in self.teachers
        both = [replace(data, oversample=oversample), *helpers]
        by_transfer = {"ft": [helpers, [data]], "mxt": [both], "mxft": [helpers, both]}
        return by_transfer[point.system.transfer]

    def _start(
        self, point: Point, seed: int, names: list[str]
    ) -> tuple[Built, dict[str, Direction]]:
        """The parent, or a new vocabulary without a model, and each corpus's direction."""
        system = point.system
        uses = {name: self.config.corpora[name].languages for name in names}
        architecture = narrow(system.model, Architecture)
        if system.parent:
            parent = self._linked(point, system.parent, seed)
            _check_parent(point, parent)
            with blaming(f"systems.{point.family}.parent"):
                return parent, tags.inherited_directions(
                    uses, parent.directions, system.domain_tags
                )
        if architecture.tie == "all" and system.text.vocabulary != "joint":
            raise point.error("model.tie", "`all` needs `text.vocabulary: joint`. Use `output`.")
        corpora = {
            name: _tokenise(self.corpora.clean(name), system.text)
            for name in [*names, *system.vocabulary_corpora]
        }
        ordered = sorted(corpora, key=lambda name: corpora[name].key)
        slots = tags.tag_slots({name: self.config.corpora[name].languages for name in ordered})
        tokens = tuple(corpora[name] for name in ordered)
        vocabulary = Bpe(" + ".join(corpora), tokens, system.text, len(slots))
        fresh = Built((), 1, (), vocabulary, architecture, system.text)
        return fresh, tags.fresh_directions(uses, slots, system.domain_tags)

    def _pairs(self, point: Point, use: Data, seed: int) -> Clean | Distil:
        assert use.corpus
        if use.translations:
            with blaming(f"systems.{point.family}: `translations`"):
                file = self.survey.file(use.translations)
            label = f"{use.corpus} from {file.path}"
            step = Distil(label, self.corpora.clean(use.corpus), file, use.encoding)
            if all(step.key != other.step.key for other in self.plan.distilled):
                self.plan.distilled.append(Distilled(use.corpus, file.path, seed, step))
            return step
        if not use.distilled_by:
            return self.corpora.clean(use.corpus)
        teacher = point.links[use.distilled_by]
        seed = self.matching_seed(teacher, seed)
        if use.decoding and (
            why := self.misfit(teacher, self.decoding(point, "data", use.decoding))
        ):
            raise point.error("data.decoding", why)
        return self.distilled(use.corpus, teacher, seed, use.decoding)

    def _distil(self, corpus: str, teacher: Point, seed: int, name: str | None) -> Distil:
        variations = min(
            DEFAULT_DECODINGS["ensemble"].variations, self.built(teacher, seed).variations
        )
        decoding = self.decodings[name] if name else Decoding(4, variations=variations)
        seeds = self.seeds(teacher)[: decoding.seeds] if decoding.seeds > 1 else [seed]
        whole, count = (
            self.translation(teacher, seeds, decoding, corpus, "train"),
            self.config.compute.shards,
        )
        shards = tuple(
            replace(whole, label=f"{whole.label}, shard {n + 1} of {count}", shard=n, shards=count)
            for n in range(count)
        )
        by = teacher.variant.name + (f".{name}" if name else "")
        step = Distil(f"{corpus} by {by}, seed {seed}", self.corpora.clean(corpus), shards)
        self.plan.distilled.append(Distilled(corpus, teacher.variant.name, seed, step))
        self.plan.published[f"distilled/{by}/seed{seed}/{corpus}"] = step
        return step


def _tokenise(corpus: Clean | Distil, text: Text) -> Tokenise:
    return Tokenise(corpus.label, corpus, text.style, text.lowercase)


def _members(point: Point) -> list[Point]:
    inner = [_members(point.links[name]) for name in point.system.ensemble]
    return [point, *(member for members in inner for member in members)]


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
