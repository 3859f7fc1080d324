from pathlib import Path

from stillhouse.corpora.cleaning import dropped_pairs, dropped_table
from stillhouse.plan.plan import Plan


def dropped(plan: Plan, path: str, out: Path) -> None:
    step = plan.cleaned[Path(path).parent.name]
    with dropped_table(out / path) as table:
        for row in dropped_pairs(plan.folder(step), step.corpus.file_names):
            # A spreadsheet would run a cell that begins like a formula.
            table.writerow("'" * cell.startswith(tuple("=+-@")) + cell for cell in row)
