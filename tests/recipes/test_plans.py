"""The full recipes, planned but not run."""

import re
from functools import cache

import pytest

from stillhouse.config.load import load_config
from stillhouse.plan import tables as selection
from stillhouse.plan.build import build_plan
from stillhouse.plan.plan import Plan
from stillhouse.plan.steps import Distil, Download, Train
from tests.conftest import ROOT
from tests.recipes.cutting import RECIPES, recipe_path


@cache
def plan_of(name):
    return build_plan(load_config(recipe_path(name)))


def behind(plan, tables, kind):
    """The steps of one kind that these tables need."""
    part = Plan(plan.config)
    for name in tables:
        for result in selection.select(plan.tables[name], plan.results):
            for score in result.scores:
                part.add(score)
    return [step for step in part.steps.values() if isinstance(step, kind)]


@pytest.mark.parametrize("name", RECIPES)
def test_every_training_serves_a_table(name):
    plan = plan_of(name)
    planned = {key for key, step in plan.steps.items() if isinstance(step, Train)}
    assert {step.key for step in behind(plan, plan.tables, Train)} == planned


@pytest.mark.parametrize("name", RECIPES)
def test_every_published_figure_has_its_cell(name):
    plan = plan_of(name)
    for table in plan.tables.values():
        assert table.published
        assert selection.unplaced_figures(table, plan.results) == []


@pytest.mark.parametrize("name", RECIPES)
def test_the_docs_give_the_cost_of_each_table(name):
    plan = plan_of(name)
    docs = (ROOT / "docs/papers.md").read_text(encoding="utf-8")
    row = rf"^\| `{name}` \| `?([\w-]+)`? \|.*\| (\d+) \|$"
    costs = {table: len(behind(plan, [table], Train)) for table in plan.tables}
    costs["all"] = len(behind(plan, plan.tables, Train))
    assert {table: int(cost) for table, cost in re.findall(row, docs, re.MULTILINE)} == costs


def test_alts_first_table_needs_no_helper():
    assert {step.dataset for step in behind(plan_of("alt"), ["table1"], Download)} == {"alt"}


def test_alt_oversamples_for_students_and_never_for_teachers():
    oversampled = {
        (trained.system.family, trained.stages[-1].mix[0].oversample)
        for trained in plan_of("alt").trained
        if len(trained.stages[-1].mix) > 1
    }
    assert oversampled == {("teacher", False), ("subset-teacher", False), ("helped", True)}


def test_alt_distils_the_corpora_that_each_row_of_table_6_names():
    rows = {
        (
            trained.system.axes["distilled"],
            *(isinstance(p.corpus.corpus.corpus, Distil) for p in mix),
        )
        for trained in plan_of("alt").trained
        if trained.system.family == "helped" and len(mix := trained.stages[-1].mix) == 2
    }
    assert rows == {
        ("neither", False, False),
        ("helper", False, True),
        ("alt", True, False),
        ("both", True, True),
    }


def test_alts_smaller_helpers_keep_the_published_winners_of_table_2():
    plan = plan_of("alt")
    figures = selection.published_figures(plan.tables["table2"])
    teachers = [t.system.axes for t in plan.trained if t.system.family == "subset-teacher"]
    assert len(teachers) == 4 * 2 * 4
    for axes in teachers:
        column = f"{axes['task']}/{axes['subset'][:2]}"
        assert all(
            axes[axis] == figures["bleu", axis, column] for axis in ("transfer", "domain_tags")
        )


def test_alts_published_means_follow_from_its_second_table():
    """The paper derives table 5 from table 2, which guards both against a slip in copying."""
    tables = plan_of("alt").tables
    cells, means = (selection.published_figures(tables[name]) for name in ("table2", "table5"))
    own = ["vi-en/VE", "en-vi/EV", "hi-en/HE", "en-hi/EH"]
    # The paper's two narrower students do not add up; see docs/papers.md.
    for row in ("L=1 H=512", "L=2 H=512", "L=3 H=512", "L=6 undistilled"):
        mean = sum(cells["bleu", row, column] for column in own) / 4
        assert mean == pytest.approx(means["bleu", row, ""], abs=0.051)


@pytest.mark.parametrize(
    ("name", "trainings"), [("permutation", 6), ("permutation-gpu", 6), ("americasnlp", 10)]
)
def test_the_small_studies_plan_their_trainings_and_place_their_figures(name, trainings):
    plan = plan_of(name)
    assert sum(isinstance(step, Train) for step in plan.steps.values()) == trainings
    assert not any(selection.unplaced_figures(t, plan.results) for t in plan.tables.values())
