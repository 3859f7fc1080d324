"""The recipes through `stillhouse run`: the full ones dry, and miniatures to their last table."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from stillhouse.config.experiment import Config
from stillhouse.plan import tables as selection
from stillhouse.plan.build import build_plan
from tests.corpora.datasets.server import running_site
from tests.recipes.cutting import RECIPES, miniature

pytestmark = pytest.mark.recipes


@pytest.fixture
def run(tmp_path):
    """Any request goes to a loopback proxy that refuses it, and fails the test."""
    with running_site() as proxy:
        environment = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        environment |= {"http_proxy": proxy.url, "https_proxy": proxy.url}
        environment["STILLHOUSE_MIRROR"] = str(tmp_path / "mirror")

        def run(*arguments):
            command = [Path(sys.executable).with_name("stillhouse"), "run", *arguments]
            done = subprocess.run(
                command, cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert proxy.requests == []
            assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
            return done.stdout + done.stderr

        yield run


@pytest.mark.parametrize(("name", "trainings"), list(zip(RECIPES, (25, 15, 409), strict=True)))
def test_the_full_recipe_dry_runs(run, name, trainings):
    assert re.search(rf"^train +{trainings}$", run(name, "--dry-run"), re.MULTILINE)


@pytest.mark.parametrize("name", RECIPES)
def test_a_miniature_runs_to_its_last_table(run, tmp_path, name):
    config = miniature(name, tmp_path / "mirror")
    (tmp_path / "miniature.yaml").write_text(json.dumps(config))
    plan = build_plan(Config.model_validate(config))
    folder = plan.output / "tables"
    run("miniature.yaml", *(folder / f"{table}.md" for table in plan.tables), "--cores", "2")

    for table_name, table in plan.tables.items():
        with (tmp_path / folder / f"{table_name}.csv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        assert len(rows) == len(selection.arrange(table, plan.results)) * len(table.metrics)
        assert all(float(row["value"]) >= 0 for row in rows)
        # Even in a smaller grid, each table keeps a cell with its published figure.
        figures = [row["published"] for row in rows if row["published"]]
        assert figures
        assert figures[0] in (tmp_path / folder / f"{table_name}.md").read_text(encoding="utf-8")
