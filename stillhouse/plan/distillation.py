"""The steps that make the pairs a system learns from: original, distilled or back-translated."""

from dataclasses import replace
from functools import cache
from typing import Literal

from stillhouse.config.system import DEFAULT_DECODINGS, Data, Decoding
from stillhouse.errors import error_context
from stillhouse.plan.grids import Point
from stillhouse.plan.plan import Distilled, Plan
from stillhouse.plan.steps import Clean, Distil
from stillhouse.plan.translations import Translations
from stillhouse.text.settings import Text


class Distillation:
    def __init__(self, plan: Plan, translations: Translations) -> None:
        self.plan, self.config, self.translations = plan, plan.config, translations
        self.clean = translations.corpora.clean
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
        seed = self.translations.matching_seed(teacher, seed)
        if use.decoding:
            decoding = self.translations.decoding(point, f"{key}.decoding", use.decoding)
            if why := self.translations.why_inapplicable(teacher, decoding):
                raise point.error(f"{key}.decoding", why)
        if use.back_translated_by:
            self._check_knows_backward(point, key, use, seed)
        return self.distilled(use, teacher, seed)

    def _from_file(self, point: Point, use: Data, seed: int) -> Distil:
        assert use.corpus and use.translations
        with error_context(f"systems.{point.family}: `translations`"):
            file = self.translations.corpora.metadata.file(use.translations)
        label, filtered = f"{use.corpus} from {file.path}", _filters(point.system.text)
        step = Distil(label, self.clean(use.corpus), file, use.encoding, filtered)
        if all(step.key != other.step.key for other in self.plan.distilled):
            self.plan.distilled.append(Distilled(use.corpus, file.path, seed, step))
        return step

    def _distil(self, use: Data, teacher: Point, seed: int) -> Distil:
        corpus, backward = use.corpus or "", bool(use.back_translated_by)
        spec = self.translations.translator(teacher, seed, corpus, backward)
        variations = min(DEFAULT_DECODINGS["ensemble"].variations, spec.variations)
        decoding = Decoding(2 if spec.pretrained else 4, variations=variations)
        decoding = self.translations.decodings[use.decoding] if use.decoding else decoding
        seeds = self.translations.seeds(teacher)[: decoding.seeds] if decoding.seeds > 1 else [seed]
        whole = self.translations.translation(teacher, seeds, decoding, corpus, "train", backward)
        count = self.config.compute.shards
        shards = tuple(
            replace(whole, label=f"{whole.label}, shard {n + 1} of {count}", shard=n, shards=count)
            for n in range(count)
        )
        by = teacher.id.name + (f".{use.decoding}" if use.decoding else "")
        by += "+backward" * backward
        label = f"{corpus} by {by}, seed {seed}"
        step = Distil(label, self.clean(corpus), shards, filtered=_filters(spec.text))
        self.plan.distilled.append(Distilled(corpus, teacher.id.name, seed, step))
        self.plan.published[f"distilled/{by}/seed{seed}/{corpus}"] = step
        return step

    def _check_monolingual(self, point: Point, use: Data) -> None:
        corpus = self.config.corpora[use.corpus or ""]
        sources = corpus.monolingual == corpus.languages[0]
        needed = "distilled_by" if sources else "back_translated_by"
        if corpus.monolingual and not (getattr(use, needed) or (sources and use.translations)):
            own = self.config.corpora[point.system.uses[0].corpus or ""].languages
            fix = f"Set `{needed}` for it."
            if own == corpus.languages[::-1]:
                fix = f"Give it this system's direction, `languages: [{', '.join(own)}]`."
            raise point.error("helper", f"`{use.corpus}` has only {corpus.monolingual} text. {fix}")

    def _check_knows_backward(self, point: Point, key: str, use: Data, seed: int) -> None:
        assert use.corpus and use.teacher
        languages = self.translations.languages(use.corpus, backward=True)
        spec = self.translations.translator(
            point.links[use.teacher], seed, use.corpus, backward=True
        )
        if not spec.knows(languages):
            raise point.error(
                f"{key}.back_translated_by",
                f"`{use.teacher}` does not translate {'-'.join(languages)}. Name a system with "
                "`two_way`, a folder under models/SYSTEM+two-way, or a model of that direction.",
            )


def _filters(text: Text) -> Literal[True] | None:
    return None if text.style == "classic" else True
