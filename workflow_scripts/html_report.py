from stillhouse.plan.plan import Plan
from stillhouse.report.page import write_report
from stillhouse.running.job import run_output


def html_report(plan: Plan, name: str) -> None:
    write_report(plan, plan.output / f"{name}.html")


if __name__ == "__main__":
    run_output(html_report)
