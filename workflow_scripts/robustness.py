from pathlib import Path

from stillhouse.plan.plan import Plan
from stillhouse.report.tables.robustness import write_robustness


def robustness(plan: Plan, path: str, out: Path) -> None:
    write_robustness(plan, out / "tables")
