from stillhouse.plan.plan import Plan
from stillhouse.running.job import run_output
from stillhouse.tables.write import write_table


def table(plan: Plan, name: str) -> None:
    write_table(plan, name, plan.tables[name], plan.output / "tables")


if __name__ == "__main__":
    run_output(table)
