from pathlib import Path

from stillhouse.plan.plan import Plan
from stillhouse.report.html.page import write_report


def html_report(plan: Plan, path: str, out: Path) -> None:
    write_report(plan, out / path)
