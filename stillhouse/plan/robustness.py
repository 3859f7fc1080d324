"""The translations behind the robustness table."""

from dataclasses import dataclass, replace

from stillhouse.plan.plan import Plan, Result
from stillhouse.plan.steps import Export, Step, Translate
from stillhouse.text.perturbations import CLEAN, PERTURBATIONS

NAME = "robustness"


@dataclass(frozen=True)
class Trial:
    """One system on one test set."""

    result: Result
    translations: dict[str, Translate]  # by perturbation

    @property
    def steps(self) -> list[Step]:
        overlap = self.result.scores[0].overlap
        return [*self.translations.values(), *([overlap] if overlap else [])]


def trials(plan: Plan) -> list[Trial]:
    """With each system's first seed, and the first of its decodings that has the widest beam."""
    chosen: dict[tuple[str, str], tuple[Result, Translate]] = {}
    for result in plan.results if plan.config.robustness else ():
        step, place = result.scores[0].translation, (result.test_set, result.system.name)
        if isinstance(step, Translate) and (
            place not in chosen or _rank(step) > _rank(chosen[place][1])
        ):
            chosen[place] = result, step
    return [
        Trial(result, {name: _perturbed(step, name) for name in PERTURBATIONS})
        for result, step in chosen.values()
    ]


def _rank(step: Translate) -> tuple[bool, int]:
    return not isinstance(step.models[0], Export), step.search.beam


def _perturbed(step: Translate, name: str) -> Translate:
    return (
        step if name == CLEAN else replace(step, label=f"{step.label}, {name}", perturbation=name)
    )
