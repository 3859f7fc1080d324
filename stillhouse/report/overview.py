"""What `stillhouse check` prints: the data as it is read, and what would be trained."""

from collections.abc import Callable

from stillhouse.corpora.datasets import is_url
from stillhouse.corpora.distilled import from_outside
from stillhouse.corpora.readers import read_pairs
from stillhouse.corpora.settings import SPLITS
from stillhouse.errors import error_context
from stillhouse.plan.plan import Plan
from stillhouse.plan.steps import LocalFile, Step, Train, Translate


def print_overview(plan: Plan, is_finished: Callable[[Step], bool]) -> None:
    print("Corpora")
    for name in plan.config.corpora:
        print(f"  {name}: {_describe_corpus(plan, name)}")
    _check_outside_translations(plan)
    print("Trainings")
    stages = [step for step in plan.steps.values() if isinstance(step, Train)]
    for stage in stages:
        print(f"  {stage.label}: {_describe_stage(stage)}")
    finished = sum(map(is_finished, stages))
    translations = sum(isinstance(step, Translate) for step in plan.steps.values())
    print(f"Tables: {', '.join(plan.tables)}")
    print(
        f"The config is valid. It costs {len(stages)} training{'s' * (len(stages) != 1)} "
        f"({finished} finished) and {translations} translation jobs."
    )


def _describe_corpus(plan: Plan, name: str) -> str:
    corpus = plan.config.corpora[name]
    parts = ["-".join(corpus.languages), *([corpus.dataset] if corpus.dataset else [])]
    for split in SPLITS:
        if (path := getattr(corpus, split)) and is_url(path):
            parts.append(f"{split} is downloaded")
        elif path:
            with error_context(f"corpora.{name}.{split}"):
                unit = f"lines of {corpus.monolingual}" if corpus.monolingual else f"{split} pairs"
                parts.append(f"{sum(1 for _ in read_pairs(path, corpus)):,} {unit}")
    if name in plan.read and (draws := plan.read[name].draws):
        parts.append(f"{' and '.join(draws)} split from train")
    if corpus.sample:
        parts.append(f"a sample of {corpus.sample:,}")
    return ", ".join(parts)


def _check_outside_translations(plan: Plan) -> None:
    for distilled in plan.distilled:
        step, origin = distilled.step, plan.config.corpora[distilled.corpus]
        if isinstance(step.translations, LocalFile) and origin.train and not is_url(origin.train):
            from_outside(
                step.translations.path, step.encoding, read_pairs(origin.train, origin), ()
            )


def _describe_stage(stage: Train) -> str:
    model = stage.architecture
    parts = [f"{model.encoder_layers}+{model.decoder_layers} layers of width {model.width}"]
    if stage.permutation:
        parts.append(f"{stage.permutation.order} order")
    corpora = (
        part.corpus.label + " (oversampled)" * part.oversample + " (backward)" * bool(part.backward)
        for part in stage.mix
    )
    return ", ".join([*parts, f"on {' + '.join(corpora)}"])
