"""The step in which a system translates a set, with a decoding and some of its seeds."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace

from stillhouse.backends.pretrained.languages import choose_direction
from stillhouse.config.load import suggest
from stillhouse.config.system import DEFAULT_DECODINGS, Decoding, narrow
from stillhouse.corpora.datasets import splits_of
from stillhouse.errors import error_context
from stillhouse.model.settings import Search
from stillhouse.plan.corpora import Corpora
from stillhouse.plan.grids import Point
from stillhouse.plan.start import ModelSpec
from stillhouse.plan.steps import Clean, Languages, Read, Translate, Tune


class Translations:
    def __init__(self, corpora: Corpora, spec: Callable[[Point, int], ModelSpec]) -> None:
        self.config, self.corpora, self.spec = corpora.config, corpora, spec
        self.decodings = self.config.decodings or DEFAULT_DECODINGS

    def seeds(self, point: Point) -> tuple[int, ...]:
        if point.system.folder:
            with error_context(f"systems.{point.family}.folder"):
                if self.corpora.metadata.is_pretrained(point.system.folder):
                    self.corpora.metadata.pretrained(point.system.folder)
                    return (1,)
                return (self.corpora.metadata.model(point.system.folder)[0].seed,)
        return point.system.seeds or self.config.seeds

    def matching_seed(self, point: Point, seed: int) -> int:
        seeds = self.seeds(point)
        return seed if seed in seeds else seeds[0]

    def decoding(self, point: Point, key: str, name: str) -> Decoding:
        if name not in self.decodings:
            hint = suggest(name, self.decodings)
            raise point.error(key, f"no decoding is called `{name}`. {hint}")
        return self.decodings[name]

    def why_inapplicable(self, point: Point, decoding: Decoding) -> str | None:
        """Why the decoding does not apply to the system, if it does not."""
        seeds, name = self.seeds(point), point.id.name
        if decoding.seeds > len(seeds):
            return f"it joins {decoding.seeds} seeds, and `{name}` has {len(seeds)}. Add seeds."
        if decoding.variations > 1 and self.spec(point, seeds[0]).variations == 1:
            return f"it needs variations, and `{name}` has none. Train that with `permute`."
        return None

    def translator(self, point: Point, seed: int, corpus: str, backward: bool) -> ModelSpec:
        spec = self.spec(point, seed)
        return spec.back_translator(self.languages(corpus, backward)) if backward else spec

    def languages(self, corpus: str, backward: bool) -> Languages:
        source, target = self.config.corpora[corpus].languages
        return (target, source) if backward else (source, target)

    def translation(
        self,
        point: Point,
        seeds: Sequence[int],
        decoding: Decoding,
        corpus: str,
        split: str,
        backward: bool = False,
    ) -> Translate:
        specs = [self.translator(point, seed, corpus, backward) for seed in seeds]
        if decoding.variations > specs[0].variations:
            raise point.error(
                "permute",
                f"this gives {specs[0].variations} variations, and a decoding asks for "
                f"{decoding.variations}. Use larger pools, or ask for fewer.",
            )
        languages = self.languages(corpus, backward)
        directions = [d for d in specs[0].directions if d.languages == languages]
        if specs[0].pretrained and not specs[0].directions:
            with error_context(f"systems.{point.family}"):
                choose_direction(specs[0].pretrained, languages)
        elif not directions:
            raise point.error(
                "data", f"it never learns {'-'.join(languages)}, so it cannot translate `{corpus}`."
            )
        source: Read | Clean
        source = self.corpora.clean(corpus) if split == "train" else self.corpora.sets[corpus]
        return Translate(
            f"{corpus} {split} with {point.id.name}, seed {'+'.join(map(str, seeds))}, "
            f"{'tuned' if decoding.tune else decoding}",
            tuple(model for each in specs for model in each.models),
            narrow(decoding, Search),
            tuple(range(decoding.variations)),
            source,
            split,
            corpus if any(d.domain == corpus for d in directions) else None,
            backward=backward or None,
            raw=decoding.raw or None,
            tuned=self._tuning(point, seeds, decoding, languages) if decoding.tune else None,
        )

    def _tuning(
        self, point: Point, seeds: Sequence[int], decoding: Decoding, languages: Languages
    ) -> Tune:
        system, name = point.system, (point.system.data and point.system.data.corpus) or ""
        sets = self.corpora.sets.get(name)
        if not sets or "dev" not in (*splits_of(sets.origin), *sets.draws):
            raise point.error(
                "data",
                "a decoding with `tune` needs a dev set. Name a corpus that has one, or add `dev` "
                "to `score_on` to have one split from `train`.",
            )
        backward = languages == sets.languages[::-1]
        dev = self.translation(point, seeds, replace(decoding, tune=False), name, "dev", backward)
        # BLEU alone says little where it is low, and chrF alone gives much BLEU for a little gain.
        by = system.training.select_by
        metrics = ("bleu", "chrf") if by in ("auto", "loss") else (by,)
        return Tune(**{f.name: getattr(dev, f.name) for f in fields(dev)}, metrics=metrics)
