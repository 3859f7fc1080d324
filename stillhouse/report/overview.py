"""What `stillhouse check` prints: the data as it is read, and what would be trained."""

from collections.abc import Callable
from itertools import chain

from stillhouse.corpora.aligned import read_aligned
from stillhouse.corpora.datasets import is_url
from stillhouse.corpora.distilled import from_outside
from stillhouse.corpora.readers import read_pairs, read_rows
from stillhouse.corpora.screening import preview
from stillhouse.corpora.settings import SPLITS
from stillhouse.errors import error_context
from stillhouse.plan.plan import Plan
from stillhouse.plan.steps import ImportText, LocalFile, Step, Train, Translate


def print_overview(plan: Plan, is_finished: Callable[[Step], bool]) -> None:
    print("Corpora")
    for name in plan.config.corpora:
        print(f"  {name}: {_describe_corpus(plan, name)}")
    _check_outside_translations(plan)
    _check_line_counts(plan)
    if plan.pretrained:
        print("Pretrained models")
    for record in plan.pretrained.values():
        print(f"  {record.name}: {record.terms}")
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
    corpus, findings = plan.config.corpora[name], list[str]()
    parts = ["-".join(corpus.languages), *([corpus.dataset] if corpus.dataset else [])]
    if name in plan.read and (original := plan.read[name].reverses):
        return f"{parts[0]}, the pairs of {original.label}"
    for split in SPLITS:
        given = getattr(corpus, split)
        if any(is_url(str(part)) for part in given):
            parts.append(f"{split} is downloaded")
        elif given:
            with error_context(f"corpora.{name}.{split}"):
                rows = (read_rows(part, corpus) for part in given)
                if split == "train" and name in plan.read:
                    count, findings = preview(rows, corpus.languages, plan.read[name].cleaning)
                else:
                    count = sum(1 for _ in chain.from_iterable(rows))
            unit = f"lines of {corpus.monolingual}" if corpus.monolingual else f"{split} pairs"
            parts.append(f"{count:,} {unit}")
    if name in plan.read and (draws := plan.read[name].draws):
        parts.append(f"{' and '.join(draws)} split from train")
    if corpus.sample:
        parts.append(f"a sample of {corpus.sample:,}")
    return "\n    ".join([", ".join(parts), *findings])


def _check_outside_translations(plan: Plan) -> None:
    for distilled in plan.distilled:
        step, origin = distilled.step, plan.config.corpora[distilled.corpus]
        local = origin.train and not any(is_url(str(part)) for part in origin.train)
        if isinstance(step.translations, LocalFile) and local:
            pairs = chain.from_iterable(read_pairs(part, origin) for part in origin.train)
            from_outside(step.translations.path, step.encoding, pairs, ())


def _check_line_counts(plan: Plan) -> None:
    """Of `outputs` and `references`, where their set is a local file. A run checks the others."""
    for step in (step for step in plan.steps.values() if isinstance(step, ImportText)):
        origin = step.corpus.origin
        parts = getattr(origin, step.split)
        local = parts and not any(is_url(str(part)) for part in parts)
        if local and isinstance(step.file, LocalFile):
            count = sum(1 for part in parts for _ in read_pairs(part, origin))
            name = f"the {step.split} set of {step.corpus.label}"
            read_aligned(step.file.path, origin.encoding, count, name)


def _describe_stage(stage: Train) -> str:
    parts = ["a pretrained model"]
    if model := stage.architecture:
        parts = [f"{model.encoder_layers}+{model.decoder_layers} layers of width {model.width}"]
    if stage.permutation:
        parts.append(f"{stage.permutation.order} order")
    corpora = (
        part.corpus.label + " (oversampled)" * part.oversample + " (backward)" * bool(part.backward)
        for part in stage.mix
    )
    return ", ".join([*parts, f"on {' + '.join(corpora)}"])
