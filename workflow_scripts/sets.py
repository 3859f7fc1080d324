import shutil
from pathlib import Path

from stillhouse.plan.outputs import set_files
from stillhouse.plan.plan import Plan


def sets(plan: Plan, path: str, out: Path) -> None:
    corpus = Path(path).parent.name
    for name in set_files(plan, corpus):
        shutil.copyfile(plan.folder(plan.sets[corpus]) / Path(name).name, out / name)
