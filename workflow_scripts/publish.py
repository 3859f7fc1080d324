from pathlib import Path

import numpy as np

from stillhouse.backends.stored_search import SEARCH, TUNING
from stillhouse.corpora.fingerprints import FINGERPRINTS, read_fingerprints
from stillhouse.plan.leakage import learned_from
from stillhouse.plan.outputs import export_results
from stillhouse.plan.plan import Plan
from stillhouse.report.card.sources import sources_of, write_sources
from stillhouse.report.card.writing import scores_of, write_card
from stillhouse.running.publish import copy_files


def publish(plan: Plan, path: str, out: Path) -> None:
    step, folder = plan.published[path], out / path
    folder.mkdir()
    copy_files(plan.folder(step), folder)
    for name in FINGERPRINTS, SEARCH, TUNING:  # an imported folder's are of another experiment
        (folder / name).unlink(missing_ok=True)
    if path in plan.tuned:
        copy_files(plan.folder(plan.tuned[path]), folder)
    if path.startswith("models/"):
        np.save(folder / FINGERPRINTS, read_fingerprints(map(plan.folder, learned_from([step]))))
        write_sources(folder, sources_of(plan, step))
    elif path.startswith("exports/"):
        write_card(folder, sources_of(plan, step), scores_of(plan, export_results(plan)[path]))
