from pathlib import Path

import numpy as np

from stillhouse.corpora.fingerprints import FINGERPRINTS, read_fingerprints
from stillhouse.plan.leakage import learned_from
from stillhouse.plan.plan import Plan
from stillhouse.running.publish import copy_files


def publish(plan: Plan, path: str, out: Path) -> None:
    step, folder = plan.published[path], out / path
    folder.mkdir()
    copy_files(plan.folder(step), folder)
    (folder / FINGERPRINTS).unlink(missing_ok=True)
    if path.startswith("models/"):
        np.save(folder / FINGERPRINTS, read_fingerprints(map(plan.folder, learned_from([step]))))
