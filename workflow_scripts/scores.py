from stillhouse.plan.plan import Plan
from stillhouse.running.job import run_output
from stillhouse.running.publish import publish_translations
from stillhouse.tables.scores import write_scores


def scores(plan: Plan, name: str) -> None:
    write_scores(plan, plan.output / "tables" / f"{name}.csv")
    publish_translations(plan, plan.output / "translations")


if __name__ == "__main__":
    run_output(scores)
