"""The steps that make each system's models: training, distillation, ensembles and choice."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from stillhouse.config.load import suggest
from stillhouse.config.system import DEFAULT_DECODINGS, Data, Decoding, narrow
from stillhouse.errors import blaming
from stillhouse.model import permutation as orders
from stillhouse.model.settings import Search
from stillhouse.plan.corpora import Corpora
from stillhouse.plan.grids import Point
from stillhouse.plan.plan import Choice, Distilled, Plan, Trained
from stillhouse.plan.stages import Built, plan_stages
from stillhouse.plan.steps import (
    Adopt,
    Bpe,
    Choose,
    Clean,
    Distil,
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
        self,
        point: Point,
        seeds: Sequence[int],
        decoding: Decoding,
        corpus: str,
        split: str,
        backward: bool = False,
    ) -> Translate:
        built = [self.built(point, seed) for seed in seeds]
        if backward:
            built = [each.after(each.two_way) if each.two_way else each for each in built]
        if decoding.variations > built[0].variations:
            raise point.error(
                "permute",
                f"this gives {built[0].variations} variations, and a decoding asks for "
                f"{decoding.variations}. Use larger pools, or ask for fewer.",
            )
        languages = self.config.corpora[corpus].languages[:: -1 if backward else 1]
        directions = [d for d in built[0].directions if d.languages == languages]
        if not directions:
            mend = " Train it with `two_way`." if backward else ""
            raise point.error(
                "data",
                f"it never learns {'-'.join(languages)}, so it cannot translate `{corpus}`.{mend}",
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
                "its members have different vocabularies. Give them the same `text`, and the "
                "same corpora through `vocabulary_corpora`.",
            )
        models = tuple(model for member in members for model in member.models)
        variations = min(member.variations for member in members)
        return replace(members[0], models=models, variations=variations, two_way=None)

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
            two_way=None,
        )

    def _train(self, point: Point, seed: int) -> Built:
        system = point.system
        parent = self._linked(point, system.parent, seed) if system.parent else None
        pairs = [self._pairs(point, use, seed) for use in system.uses]
        teaches = point.family in self.teachers
        built, stages = plan_stages(point, seed, parent, pairs, teaches, self.corpora)
        self.plan.trained.append(Trained(point.variant, seed, stages))
        return built

    def _pairs(self, point: Point, use: Data, seed: int) -> Clean | Distil:
        assert use.corpus
        self._check_monolingual(point, use)
        if use.translations:
            with blaming(f"systems.{point.family}: `translations`"):
                file = self.survey.file(use.translations)
            label = f"{use.corpus} from {file.path}"
            step = Distil(label, self.corpora.clean(use.corpus), file, use.encoding)
            if all(step.key != other.step.key for other in self.plan.distilled):
                self.plan.distilled.append(Distilled(use.corpus, file.path, seed, step))
            return step
        if not use.translator:
            return self.corpora.clean(use.corpus)
        teacher = point.links[use.translator]
        seed = self.matching_seed(teacher, seed)
        if use.decoding and (
            why := self.misfit(teacher, self.decoding(point, "data", use.decoding))
        ):
            raise point.error("data.decoding", why)
        if use.pick == "chrf" and use.decoding and self.decodings[use.decoding].beam == 1:
            raise point.error("data.pick", "greedy search leaves no choice. Use a wider beam.")
        return self.distilled(use, teacher, seed)

    def _check_monolingual(self, point: Point, use: Data) -> None:
        corpus = self.config.corpora[use.corpus or ""]
        sources = corpus.monolingual == corpus.languages[0]
        key = "distilled_by" if sources else "back_translated_by"
        if corpus.monolingual and not (getattr(use, key) or (sources and use.translations)):
            raise point.error(
                "helper", f"`{use.corpus}` has only {corpus.monolingual} text. Set `{key}` for it."
            )
        if corpus.monolingual and use.pick == "chrf":
            raise point.error("helper.pick", f"`{use.corpus}` has no references to pick by.")

    def _distil(self, use: Data, teacher: Point, seed: int) -> Distil:
        corpus, name, backward = use.corpus or "", use.decoding, bool(use.back_translated_by)
        variations = min(
            DEFAULT_DECODINGS["ensemble"].variations, self.built(teacher, seed).variations
        )
        decoding = self.decodings[name] if name else Decoding(4, variations=variations)
        seeds = self.seeds(teacher)[: decoding.seeds] if decoding.seeds > 1 else [seed]
        whole = self.translation(teacher, seeds, decoding, corpus, "train", backward)
        whole, count = (
            replace(whole, closest=use.pick == "chrf" or None),
            self.config.compute.shards,
        )
        shards = tuple(
            replace(whole, label=f"{whole.label}, shard {n + 1} of {count}", shard=n, shards=count)
            for n in range(count)
        )
        by = teacher.variant.name + (f".{name}" if name else "")
        by += "+backward" * backward + "+chrf" * bool(whole.closest)
        step = Distil(f"{corpus} by {by}, seed {seed}", self.corpora.clean(corpus), shards)
        self.plan.distilled.append(Distilled(corpus, teacher.variant.name, seed, step))
        self.plan.published[f"distilled/{by}/seed{seed}/{corpus}"] = step
        return step


def _members(point: Point) -> list[Point]:
    inner = [_members(point.links[name]) for name in point.system.ensemble]
    return [point, *(member for members in inner for member in members)]
