"""Plans a whole experiment: every system, each of its scores, and the tables."""

from collections.abc import Iterator
from dataclasses import replace
from os.path import realpath, relpath
from pathlib import Path

from stillhouse.config.experiment import Config
from stillhouse.config.system import DEFAULT_DECODINGS, Decoding
from stillhouse.errors import UserError, error_context
from stillhouse.files import user_path
from stillhouse.plan import robustness, scores, tables
from stillhouse.plan.corpora import Corpora
from stillhouse.plan.grids import Grids, Point
from stillhouse.plan.leakage import without_seen_sentences
from stillhouse.plan.metadata import FileMetadata
from stillhouse.plan.outputs import outputs_of
from stillhouse.plan.plan import Plan, Result
from stillhouse.plan.reverses import Reverses
from stillhouse.plan.steps import Clean, Encode, Export, Import, Score, Train, Translate
from stillhouse.plan.systems import Systems
from stillhouse.plan.translations import Translations


def build_plan(config: Config, metadata: FileMetadata | None = None) -> Plan:
    metadata = metadata or FileMetadata()
    plan = Plan(config)
    metadata.work = plan.work
    points = Grids(config, metadata).points()
    reverses = Reverses(config, points)
    config = plan.config = reverses.config
    points += reverses.points
    corpora = Corpora(config, metadata, points, reverses.originals)
    scores.find_programs(plan, corpora)
    systems = Systems(plan, corpora)
    translations = systems.translations
    for point in points:
        if point.system.outputs:
            plan.results += scores.given_results(point, corpora)
        else:
            _publish(plan, translations, point)
            plan.results += _results(systems, point)
    for name, decoding in config.decodings.items():
        if decoding.seeds > max(len(translations.seeds(point)) for point in points):
            raise UserError(f"decodings.{name}.seeds: no system has that many. Add to `seeds`.")
    if not plan.results:
        raise UserError("systems: none is scored. Give one `data`, and a decoding that applies.")
    plan.results = without_seen_sentences(plan, plan.results)
    plan.results = [scores.with_references(result, corpora) for result in plan.results]
    plan.studies = list(_studies(plan.results))
    declared = {name: tables.laid_out(table, plan.results) for name, table in config.tables.items()}
    plan.tables = declared or tables.default_tables(plan.results, list(config.metrics))
    for name, table in plan.tables.items():
        with error_context(f"tables.{name}"):
            if name == "scores":
                raise UserError("`scores.csv` has that name. Choose another.")
            if name == robustness.NAME and config.robustness:
                raise UserError("`robustness: true` makes a table of that name. Choose another.")
            scores.check_metrics(table, plan)
            tables.check(table, plan.results)
    studied = (score for study in plan.studies for score in study.scores)
    tried = (step for trial in robustness.trials(plan) for step in trial.steps)
    for step in [*plan.published.values(), *plan.scores(plan.results), *studied, *tried]:
        plan.add(step)
    plan.sets = {name: read for name, read in corpora.sets.items() if read.key in plan.steps}
    _check_places(plan, metadata)
    plan.pretrained = {
        key: metadata.pretrained(step.label)
        for key, step in plan.steps.items()
        if isinstance(step, Import) and metadata.is_pretrained(step.label)
    }
    cleaned = {step.key for step in plan.steps.values() if isinstance(step, Clean)}
    plan.cleaned = {n: corpora.clean(n) for n in config.corpora if corpora.clean(n).key in cleaned}
    plan.read = {name: read for name, read in corpora.read.items() if read.key in plan.steps}
    return plan


def _check_places(plan: Plan, metadata: FileMetadata) -> None:
    if metadata.has_file(plan.config.output):
        raise UserError(f"output: {plan.config.output} is a file. Name a folder.")
    root = realpath(plan.output)
    paths = {file.path: realpath(user_path(file.path)) for file in plan.local_files}
    inside = {given: Path(relpath(path, root)) for given, path in paths.items()}
    if inside := {given: path for given, path in inside.items() if ".." not in path.parts}:
        written = {Path(n) for o in outputs_of(plan).values() for n in (o.name, *o.other_files)}
        for given, path in inside.items():
            if not written.isdisjoint([path, *path.parents]):
                raise UserError(
                    f"{given} is read, but this experiment writes it too. Name its system "
                    "instead, use a copy, or set another `output`."
                )


def _publish(plan: Plan, translations: Translations, point: Point) -> None:
    for seed in translations.seeds(point):
        spec, name = translations.spec(point, seed), point.id.name
        if not point.system.ensemble:
            plan.published[f"models/{name}/seed{seed}"] = spec.models[0]
            if spec.both_ways and not point.system.parent:  # a child only inherits that stage
                plan.published[f"models/{name}+two-way/seed{seed}"] = spec.both_ways[0]
        if point.system.export:
            plan.published[f"exports/{name}/seed{seed}"] = _export(translations, point, seed)


def _export(translations: Translations, point: Point, seed: int) -> Export:
    assert point.system.export
    model, *others = translations.spec(point, seed).models
    if others or isinstance(model, Export):
        raise point.error("export", "an ensemble cannot be exported. Distil it into a student.")
    label = f"{point.id.name}, seed {seed}"
    if not point.system.export.shortlist:
        return Export(label, model, ())
    if not isinstance(model, Train):
        raise point.error("export.shortlist", "this needs a system that is trained here.")
    if model.pretrained:
        raise point.error("export.shortlist", "a pretrained model has none. Leave it out.")
    corpora = (part.corpus for part in model.mix)
    return Export(label, model, tuple(each for each in corpora if isinstance(each, Encode)))


def _decodings(translations: Translations, point: Point) -> Iterator[tuple[str, Decoding]]:
    asked = point.system.decodings
    for name in translations.decodings if asked is None else asked:
        decoding = translations.decoding(point, "decodings", name)
        if why := translations.why_inapplicable(point, decoding):
            if asked:
                raise point.error("decodings", f"`{name}` does not apply: {why}")
            continue
        if translations.decodings is DEFAULT_DECODINGS:
            available = translations.spec(point, translations.seeds(point)[0]).variations
            decoding = replace(decoding, variations=min(decoding.variations, available))
        yield name, decoding


def _test_sets(point: Point) -> dict[str, tuple[str, str]]:
    system = point.system
    sets = [(use.corpus or "", split) for use in system.uses[:1] for split in system.score_on]
    sets += [(name, "test") for name in system.test_sets]
    return {name if split == "test" else f"{name}.{split}": (name, split) for name, split in sets}


def _results(systems: Systems, point: Point) -> Iterator[Result]:
    translations = systems.translations
    all_seeds = translations.seeds(point)
    for test_set, (corpus, split) in _test_sets(point).items():
        for name, decoding in _decodings(translations, point):
            joined = decoding.seeds > 1
            for seeds in [all_seeds[: decoding.seeds]] if joined else [(s,) for s in all_seeds]:
                whole = translations.translation(point, seeds, decoding, corpus, split)
                parts = _singly(whole) if decoding.separately else (_score(whole),)
                result = Result(point.id, seeds, name, test_set, parts)
                if teacher := point.teacher:
                    choice = systems.choices.get(
                        (teacher, translations.matching_seed(teacher, seeds[0]))
                    )
                    result = replace(result, teacher=teacher.id.name, choice=choice)
                yield result
                if whole.tuned and len(whole.models) == len(whole.variations) == 1:
                    for kind in ("models", "exports"):
                        systems.plan.tuned.setdefault(f"{kind}/{result.place}", whole.tuned)
                if point.system.export and not joined and decoding.variations == 1:
                    export = _export(translations, point, seeds[0])
                    int8 = replace(whole, label=f"{whole.label}, int8", models=(export,))
                    yield replace(result, decoding=f"{name}-int8", scores=(_score(int8),))


def _studies(results: list[Result]) -> Iterator[Result]:
    """For each system's first ensemble: each variation alone, and the first 2, 3, .. together."""
    seen = set()
    for result in results:
        whole = result.scores[0].translation
        joined = len(whole.variations) > 1 and len(whole.models) == 1
        if isinstance(whole, Translate) and joined and result.system.name not in seen:
            seen.add(result.system.name)
            sizes = range(2, len(whole.variations) + 1)
            nested = [_score(replace(whole, variations=whole.variations[:n])) for n in sizes]
            for score in (*_singly(whole), *nested):
                alike = replace(result.scores[0], label=score.label, translation=score.translation)
                yield replace(result, scores=(alike,))


def _singly(whole: Translate) -> tuple[Score, ...]:
    return tuple(_score(replace(whole, variations=(place,))) for place in whole.variations)


def _score(translation: Translate) -> Score:
    places = translation.variations
    if places != (0,):
        which = f"{len(places)} variations" if len(places) > 1 else f"variation {places[0] + 1}"
        translation = replace(translation, label=f"{translation.label}, {which}")
    return Score(translation.label, translation)
