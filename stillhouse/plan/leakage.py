"""What each model has learned from, and which of that a test set must be checked against."""

from collections.abc import Iterable
from dataclasses import replace

from stillhouse.plan.plan import Plan, Result
from stillhouse.plan.steps import Clean, Distil, Import, Overlap, Read, Step

# Inputs that measure a model, or that give it subwords, and teach it no sentence.
_NOT_LEARNED = {"dev", "student_scores", "vocabulary", "shortlist"}


def learned_from(models: Iterable[Step]) -> list[Clean | Distil | Import]:
    """The corpora and imported models behind these models, their parents and their teachers."""
    found: dict[str, Step] = {}
    waiting = list(models)
    while waiting:
        if (step := waiting.pop()).key not in found:
            found[step.key] = step
            fields = () if isinstance(step, Clean | Import) else vars(step).keys() - _NOT_LEARNED
            waiting += step.inputs_among(fields)
    ordered = (found[key] for key in sorted(found))
    return [step for step in ordered if isinstance(step, Clean | Distil | Import)]


def without_seen_sentences(plan: Plan, results: list[Result]) -> list[Result]:
    """All systems on one test set lose the same lines."""
    models: dict[tuple[str, str], list[Step]] = {}
    sets: dict[tuple[str, str], tuple[Read, str]] = {}
    for translation in (score.translation for result in results for score in result.scores):
        assert isinstance(translation.corpus, Read)
        place = translation.corpus.label, translation.split
        sets[place] = translation.corpus, translation.split
        models.setdefault(place, []).extend(translation.models)
    overlaps = {place: overlap_of(plan, *sets[place], models[place]) for place in sets}

    def checked(result: Result) -> Result:
        first = result.scores[0].translation
        if overlap := overlaps[first.corpus.label, first.split]:
            return replace(result, scores=tuple(replace(s, overlap=overlap) for s in result.scores))
        return result

    return list(map(checked, results))


def overlap_of(plan: Plan, corpus: Read, split: str, models: list[Step]) -> Overlap | None:
    def may_hold_it(step: Clean | Distil | Import) -> bool:
        if isinstance(step, Import):
            return True
        cleaned = step if isinstance(step, Clean) else step.corpus
        was_removed = any(each.key == corpus.key for each in cleaned.held_out)
        return bool(cleaned.cleaning.held_out) and not was_removed

    learned = tuple(filter(may_hold_it, learned_from(models)))
    if not learned or plan.keeps_procedure(corpus):
        return None
    return Overlap(f"{corpus.label} {split}", corpus, split, learned)
