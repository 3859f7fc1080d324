"""The steps that make each system's models: training, ensembles and choice."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from stillhouse.config.load import suggest
from stillhouse.config.system import DEFAULT_DECODINGS, Decoding, narrow
from stillhouse.errors import blaming
from stillhouse.model import permutation as orders
from stillhouse.model.settings import Search
from stillhouse.plan.corpora import Corpora
from stillhouse.plan.distillation import Distillation
from stillhouse.plan.grids import Point
from stillhouse.plan.plan import Choice, Plan, Trained
from stillhouse.plan.stages import plan_stages
from stillhouse.plan.start import Built
from stillhouse.plan.steps import (
    Adopt,
    Bpe,
    Choose,
    Clean,
    Read,
    Score,
    Train,
    Translate,
)
from stillhouse.plan.survey import Survey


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
        self.distillation = Distillation(self)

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

    def translator(self, point: Point, seed: int, corpus: str, backward: bool) -> Built:
        built, (source, target) = self.built(point, seed), self.config.corpora[corpus].languages
        return built.back_translator((target, source)) if backward else built

    def translation(
        self,
        point: Point,
        seeds: Sequence[int],
        decoding: Decoding,
        corpus: str,
        split: str,
        backward: bool = False,
    ) -> Translate:
        built = [self.translator(point, seed, corpus, backward) for seed in seeds]
        if decoding.variations > built[0].variations:
            raise point.error(
                "permute",
                f"this gives {built[0].variations} variations, and a decoding asks for "
                f"{decoding.variations}. Use larger pools, or ask for fewer.",
            )
        languages = self.config.corpora[corpus].languages[:: -1 if backward else 1]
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
            backward=backward or None,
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
                "its members have different vocabularies. Give them the same `text`, `two_way` "
                "for all or none, and the same corpora through `vocabulary_corpora`.",
            )
        models = tuple(model for member in members for model in member.models)
        variations = min(member.variations for member in members)
        both_ways = all(member.both_ways for member in members)
        stages = tuple(stage for member in members for stage in member.both_ways if both_ways)
        return replace(members[0], models=models, variations=variations, both_ways=stages)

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
            both_ways=(),
        )

    def _train(self, point: Point, seed: int) -> Built:
        system = point.system
        parent = self._linked(point, system.parent, seed) if system.parent else None
        pairs = [
            self.distillation.pairs(point, "helper" if index else "data", use, seed)
            for index, use in enumerate(system.uses)
        ]
        teaches = point.family in self.teachers
        built, stages = plan_stages(point, seed, parent, pairs, teaches, self.corpora)
        self.plan.trained.append(Trained(point.variant, seed, stages))
        return built


def _members(point: Point) -> list[Point]:
    inner = [_members(point.links[name]) for name in point.system.ensemble]
    return [point, *(member for members in inner for member in members)]
