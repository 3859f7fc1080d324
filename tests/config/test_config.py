import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from stillhouse.config.load import load_config, read_config
from stillhouse.config.reference import reference, schema
from stillhouse.errors import UserError
from stillhouse.model.settings import Architecture
from stillhouse.plan.build import build_plan
from stillhouse.running.installed import WORKFLOW, recipes
from tests.plan.planning import CORPORA, plan_of, stages_of

MISTAKES = YAML(typ="safe").load(Path(__file__).with_name("mistakes.yaml"))


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_refused_with_its_key_and_mend(mistake):
    with pytest.raises(UserError) as refusal:
        plan_of(mistake["config"])
    assert mistake["message"] in str(refusal.value)
    assert "\n" not in str(refusal.value) or "YAML" in str(refusal.value)  # said once


def test_norwegian_and_exponents_are_what_people_mean():
    Path("x.tsv").write_text("hei\thello\n")
    corpora = "corpora: {no: {languages: [no, en], train: x.tsv}}\n"
    plan = plan_of("systems: {a: {data: no, training: {learning_rate: 5e-4}}}", corpora)
    (stage,) = stages_of(plan, "a")
    assert stage.directions[0].languages == ("no", "en")
    assert stage.training.learning_rate == 0.0005


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_is_the_same_config(encoding):
    text = "systems: {größe: {data: town}}\ndecodings:\n  # none yet\n"
    Path("windows.yaml").write_text(CORPORA + text, encoding=encoding, newline="\r\n")
    assert load_config(Path("windows.yaml")) == plan_of(text).config


def test_a_system_beats_the_defaults_however_either_is_spelled():
    plan = plan_of("""
defaults:
  {model: {encoder_layers: 3, width: 64}, permute: true, training: {epochs: 3, dropout: 0.3}}
systems:
  short: {data: town, model.layers: 1, permute: false}
  large: {data: town, model: {preset: base, decoder_layers: 2}}
  tuned: {data: town, helper: country, transfer: ft, fine_tuning: {epochs: 1}}
""")
    (short,), (large,) = stages_of(plan, "short"), stages_of(plan, "large")
    assert (short.architecture, short.permutation) == (Architecture(1, 1, 64, 256, 4), None)
    assert large.architecture == Architecture(6, 2, 512, 2048, 8)
    assert large.permutation.order == "random"
    tuned = [(stage.training.epochs, stage.training.dropout) for stage in stages_of(plan, "tuned")]
    assert tuned == [(3, 0.3), (1, 0.3)]


def test_a_grid_keeps_the_systems_own_sizes_and_can_leave_the_helper_out():
    plan = plan_of("""
output: 2027-13-45
systems:
  a:
    data: town
    training:
    model: {decoder_layers: 1}
    grid: {model.preset: [base], helper: [null, country]}
""")
    stages = [trained.stages[0] for trained in plan.trained]
    assert {stage.architecture for stage in stages} == {Architecture(6, 1, 512, 2048, 8)}
    assert [len(stage.mix) for stage in stages] == [1, 2]
    assert plan.output == Path("2027-13-45")


@pytest.mark.parametrize(
    "name",
    # Planning this one looks its model up.
    [pytest.param(n, marks=pytest.mark.pretrained) if n == "pretrained" else n for n in recipes()],
)
def test_each_recipe_plans_and_fits_the_schema(name):
    jsonschema.validate(json.loads(json.dumps(read_config(recipes()[name]))), schema())
    Path("vlsp20").mkdir()  # the user's own copy, for alt-compact
    for file in ("news.vi", "news.en", "basic.vi", "basic.en"):
        Path("vlsp20", file).write_text(file)
    assert build_plan(load_config(recipes()[name])).results


def test_the_schema_refuses_a_typo():
    config = read_config(recipes()["default"])
    config["systems"]["baseline"]["trainig"] = {}
    with pytest.raises(jsonschema.ValidationError, match="trainig"):
        jsonschema.validate(config, schema())


def test_the_reference_page_is_current():
    assert (WORKFLOW / "docs/config.md").read_text(encoding="utf-8") == reference(), "make docs"


@pytest.mark.parametrize("module", ["stillhouse.commands.main", "stillhouse.running.experiment"])
def test_the_command_line_and_the_snakefile_import_nothing_heavy(module):
    code = f"import sys, {module}; print({{'torch', 'pandas', 'sacremoses'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
