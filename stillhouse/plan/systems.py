"""The steps that make each system's models: training, ensembles and choice."""

from dataclasses import replace
from functools import cache

from stillhouse.config.load import suggest
from stillhouse.config.system import Decoding
from stillhouse.model import permutation as orders
from stillhouse.plan.corpora import Corpora
from stillhouse.plan.distillation import Distillation
from stillhouse.plan.grids import Point
from stillhouse.plan.leakage import overlap_of
from stillhouse.plan.plan import Choice, Plan, Trained
from stillhouse.plan.pretrained import plan_fine_tuning, plan_import
from stillhouse.plan.stages import plan_stages
from stillhouse.plan.start import ModelSpec
from stillhouse.plan.steps import Bpe, Choose, Import, Score, Train
from stillhouse.plan.translations import Translations


class Systems:
    def __init__(self, plan: Plan, corpora: Corpora):
        self.plan, self.config, self.metadata, self.corpora = (
            plan,
            plan.config,
            corpora.metadata,
            corpora,
        )
        self.choices: dict[tuple[Point, int], Choice] = {}
        self.spec = cache(self._build)
        self.translations = Translations(corpora, self.spec)
        self.distillation = Distillation(plan, self.translations)

    def _linked(self, point: Point, name: str, seed: int) -> ModelSpec:
        other = point.links[name]
        return self.spec(other, self.translations.matching_seed(other, seed))

    def _build(self, point: Point, seed: int) -> ModelSpec:
        if point.system.outputs:
            raise point.error(
                "outputs",
                "another system needs its model, and it has none. To learn from translations "
                "that were made elsewhere, set `translations` in that system's `data`.",
            )
        folder, parent = point.system.folder, point.system.parent
        if folder and self.metadata.is_pretrained(folder):
            return plan_import(point, folder, self.metadata)
        if point.system.pretrained and not (
            parent and self._linked(point, parent, seed).pretrained
        ):
            raise point.error("pretrained", "this needs a pretrained `parent` or `folder`.")
        if folder:
            return self._import(point, folder)
        if point.system.ensemble:
            return self._ensemble(point, seed)
        return self._choose(point, seed) if point.system.best_of else self._train(point, seed)

    def _import(self, point: Point, folder: str) -> ModelSpec:
        settings, text = self.metadata.model(folder)
        step = Import(folder, self.metadata.file(folder))
        count = orders.count_variations(settings.permutation, settings.architecture)
        variations = 1 if settings.export else count
        return ModelSpec(
            (step,), variations, settings.directions, step, settings.architecture, text
        )

    def _ensemble(self, point: Point, seed: int) -> ModelSpec:
        members = [self._linked(point, name, seed) for name in point.system.ensemble]
        if any(member.pretrained for member in members):
            raise point.error("ensemble", "a pretrained model translates alone. Leave it out.")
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

    def _choose(self, point: Point, seed: int) -> ModelSpec:
        teachers, specs, dev = [], [], []
        for student in point.candidates:
            assert student.teacher and student.system.data and student.system.data.corpus
            at, corpus = self.translations.matching_seed(student, seed), student.system.data.corpus
            dev.append(self.translations.translation(student, [at], Decoding(1), corpus, "dev"))
            teachers.append(student.teacher.id)
            specs.append(
                self.spec(student.teacher, self.translations.matching_seed(student.teacher, at))
            )
        models = tuple(m for each in specs for m in each.models if isinstance(m, Train | Import))
        if len(models) != len(specs):
            raise point.error("best_of", "each student's teacher must be a single model.")
        students = [model for translation in dev for model in translation.models]
        overlap = overlap_of(self.plan, self.corpora.sets[corpus], "dev", [*students])
        metric = self._selection_metric(point)
        scores = [self.plan.under(Score(t.label, t, None, overlap), metric or "bleu") for t in dev]
        lowest = bool(metric and not self.plan.known_metrics[metric].higher_is_better)
        step = Choose(
            f"{point.id.name}, seed {seed}", models, tuple(scores), metric, lowest or None
        )
        axes = dict.fromkeys(axis for teacher in teachers for axis in teacher.axes)
        over = tuple(axis for axis in axes if len({t.axes.get(axis) for t in teachers}) > 1)
        self.choices[point, seed] = Choice(point.id, seed, step, tuple(teachers), over)
        self.plan.choices.append(self.choices[point, seed])
        return replace(
            specs[0],
            models=(step,),
            variations=min(each.variations for each in specs),
            directions=tuple(dict.fromkeys(d for each in specs for d in each.directions)),
            vocabulary=None,
            both_ways=(),
        )

    def _selection_metric(self, point: Point) -> str | None:
        known, own = self.plan.known_metrics, point.system.select_by
        if own and own not in ("auto", *known):
            raise point.error("select_by", f"no score is called `{own}`. {suggest(own, known)}")
        name = own or point.candidates[0].system.training.select_by
        return name if name in known else None

    def _train(self, point: Point, seed: int) -> ModelSpec:
        system = point.system
        parent = self._linked(point, system.parent, seed) if system.parent else None
        pairs = [
            self.distillation.pairs(point, "helper" if index else "data", use, seed)
            for index, use in enumerate(system.uses)
        ]
        if parent and parent.pretrained:
            spec, stages = plan_fine_tuning(point, seed, parent, pairs, self.corpora)
        else:
            spec, stages = plan_stages(point, seed, parent, pairs, self.corpora)
        self.plan.trained.append(Trained(point.id, seed, stages))
        return spec
