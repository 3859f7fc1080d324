from stillhouse.plan.plan import Plan
from stillhouse.report.tables.scores import write_scores
from stillhouse.running.publish import publish_translations


def scores(plan: Plan, path: str) -> None:
    write_scores(plan, plan.output / path)
    publish_translations(plan, plan.output / "translations")
