from pathlib import Path

from stillhouse.plan.plan import Plan
from stillhouse.report.tables.write import write_table


def table(plan: Plan, path: str, out: Path) -> None:
    name = Path(path).stem
    write_table(plan, name, plan.tables[name], out / "tables")
