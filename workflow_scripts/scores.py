from pathlib import Path

from stillhouse.plan.plan import Plan
from stillhouse.report.tables.scores import write_scores
from stillhouse.running.publish import publish_translations


def scores(plan: Plan, path: str, out: Path) -> None:
    write_scores(plan, out / path)
    publish_translations(plan, out)
