from pathlib import Path

from stillhouse.corpora.cleaning import dropped_pairs, dropped_table
from stillhouse.plan.plan import Plan


def dropped(plan: Plan, path: str, out: Path) -> None:
    step = plan.cleaned[Path(path).parent.name]
    with dropped_table(out / path) as table:
        table.writerows(dropped_pairs(plan.folder(step), step.corpus.file_names))
