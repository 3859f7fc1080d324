from stillhouse.files import staged_folder
from stillhouse.plan.plan import Plan
from stillhouse.running.publish import copy_files


def publish(plan: Plan, path: str) -> None:
    with staged_folder(plan.output / path) as out:
        copy_files(plan.folder(plan.published[path]), out)
