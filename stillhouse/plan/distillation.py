"""The steps that make the pairs a system learns from: original, distilled or back-translated."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from stillhouse.config.system import DEFAULT_DECODINGS, Data, Decoding
from stillhouse.errors import blaming
from stillhouse.plan.grids import Point
from stillhouse.plan.plan import Distilled
from stillhouse.plan.steps import Clean, Distil

if TYPE_CHECKING:
    from stillhouse.plan.systems import Systems


class Distillation:
    def __init__(self, systems: "Systems") -> None:
        self.systems, self.plan, self.config = systems, systems.plan, systems.config
        self.clean = systems.corpora.clean
        self.distilled = cache(self._distil)

    def pairs(self, point: Point, key: str, use: Data, seed: int) -> Clean | Distil:
        """`key` is `data` or `helper`."""
        assert use.corpus
        self._check_monolingual(point, use)
        if use.translations:
            return self._from_file(point, use, seed)
        if not use.teacher:
            return self.clean(use.corpus)
        teacher = point.links[use.teacher]
        seed = self.systems.matching_seed(teacher, seed)
        if use.decoding:
            decoding = self.systems.decoding(point, f"{key}.decoding", use.decoding)
            if why := self.systems.misfit(teacher, decoding):
                raise point.error(f"{key}.decoding", why)
        if use.back_translated_by:
            self._check_knows_backward(point, key, use, seed)
        return self.distilled(use, teacher, seed)

    def _from_file(self, point: Point, use: Data, seed: int) -> Distil:
        assert use.corpus and use.translations
        with blaming(f"systems.{point.family}: `translations`"):
            file = self.systems.survey.file(use.translations)
        step = Distil(f"{use.corpus} from {file.path}", self.clean(use.corpus), file, use.encoding)
        if all(step.key != other.step.key for other in self.plan.distilled):
            self.plan.distilled.append(Distilled(use.corpus, file.path, seed, step))
        return step

    def _distil(self, use: Data, teacher: Point, seed: int) -> Distil:
        corpus, backward = use.corpus or "", bool(use.back_translated_by)
        available = self.systems.translator(teacher, seed, corpus, backward).variations
        decoding = Decoding(4, variations=min(DEFAULT_DECODINGS["ensemble"].variations, available))
        decoding = self.systems.decodings[use.decoding] if use.decoding else decoding
        seeds = self.systems.seeds(teacher)[: decoding.seeds] if decoding.seeds > 1 else [seed]
        whole = self.systems.translation(teacher, seeds, decoding, corpus, "train", backward)
        count = self.config.compute.shards
        shards = tuple(
            replace(whole, label=f"{whole.label}, shard {n + 1} of {count}", shard=n, shards=count)
            for n in range(count)
        )
        by = teacher.variant.name + (f".{use.decoding}" if use.decoding else "")
        by += "+backward" * backward
        step = Distil(f"{corpus} by {by}, seed {seed}", self.clean(corpus), shards)
        self.plan.distilled.append(Distilled(corpus, teacher.variant.name, seed, step))
        self.plan.published[f"distilled/{by}/seed{seed}/{corpus}"] = step
        return step

    def _check_monolingual(self, point: Point, use: Data) -> None:
        corpus = self.config.corpora[use.corpus or ""]
        sources = corpus.monolingual == corpus.languages[0]
        needed = "distilled_by" if sources else "back_translated_by"
        if corpus.monolingual and not (getattr(use, needed) or (sources and use.translations)):
            own = self.config.corpora[point.system.uses[0].corpus or ""].languages
            mend = f"Set `{needed}` for it."
            if own == corpus.languages[::-1]:
                mend = f"Give it this system's direction, `languages: [{', '.join(own)}]`."
            raise point.error(
                "helper", f"`{use.corpus}` has only {corpus.monolingual} text. {mend}"
            )

    def _check_knows_backward(self, point: Point, key: str, use: Data, seed: int) -> None:
        assert use.corpus and use.teacher
        source, target = self.config.corpora[use.corpus].languages
        built = self.systems.translator(point.links[use.teacher], seed, use.corpus, backward=True)
        if not built.knows((target, source)):
            raise point.error(
                f"{key}.back_translated_by",
                f"`{use.teacher}` does not translate {target}-{source}. Name a system with "
                "`two_way`, a folder under models/SYSTEM+two-way, or a model of that direction.",
            )
