"""What cleaning removed from each training corpus, with examples."""

from dataclasses import dataclass

from stillhouse.corpora.cleaning import COUNTS, Dropped, dropped_pairs
from stillhouse.files import read_json
from stillhouse.plan.plan import Plan
from stillhouse.plan.steps import Clean, Distil

EXAMPLES_OF_A_REASON, MOST_CHARACTERS = 3, 300


@dataclass(frozen=True)
class Cleaned:
    name: str
    read: int
    kept: int
    dropped: dict[str, int]  # by reason
    repaired: int
    notes: list[str]
    examples: list[Dropped]


def read_cleaning(plan: Plan) -> list[Cleaned]:
    steps: dict[str, Clean | Distil] = dict(plan.cleaned)
    steps |= {f"distilled: {each.step.label}": each.step for each in plan.distilled}
    return [_cleaned(plan, name, step) for name, step in steps.items()]


def _cleaned(plan: Plan, name: str, step: Clean | Distil) -> Cleaned:
    counts = read_json(plan.folder(step) / COUNTS)
    examples = _examples(plan, step, counts["dropped"]) if isinstance(step, Clean) else []
    repairs = counts.get("repaired", 0), counts.get("notes", [])
    return Cleaned(name, counts["read"], counts["kept"], counts["dropped"], *repairs, examples)


def _examples(plan: Plan, step: Clean, counts: dict[str, int]) -> list[Dropped]:
    """Spread over the corpus, since its first faults are often all of one kind."""
    examples, seen = [], dict.fromkeys(counts, 0)
    for pair in dropped_pairs(plan.folder(step), step.corpus.file_names):
        if seen[pair.reason] % -(-counts[pair.reason] // EXAMPLES_OF_A_REASON) == 0:
            examples.append(pair._replace(source=_cut(pair.source), target=_cut(pair.target)))
        seen[pair.reason] += 1
    return sorted(examples, key=lambda pair: list(counts).index(pair.reason))


def _cut(text: str) -> str:
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…"
