import pytest

from stillhouse.backends.pretrained.record import Record
from stillhouse.config.experiment import Config
from stillhouse.config.load import load_config
from stillhouse.plan.build import build_plan
from stillhouse.plan.outputs import outputs_of
from stillhouse.plan.steps import Train
from stillhouse.running.installed import find_config
from stillhouse.running.plan_index import part_of_plan, write_index


def indexed(name, path):
    plan = build_plan(load_config(find_config(name)))
    write_index(plan, path)
    return plan


@pytest.mark.parametrize("name", ["default", "low-resource"])
def test_every_step_and_output_comes_back_the_same(name, tmp_path):
    plan = indexed(name, path := tmp_path / "odd ?#% name")
    for key, step in plan.steps.items():
        found = part_of_plan(path, key).steps[key]
        assert (found.key, found.label, type(found)) == (key, step.label, type(step))
    for name, output in outputs_of(plan).items():
        part = part_of_plan(path, name)
        assert bool(part) == (output.script in ("publish", "sets", "dropped"))
        assert not part or outputs_of(part)[name].version == output.version


def test_a_job_reads_only_what_its_step_follows_from(tmp_path):
    plan = indexed("iwslt14-de-en", tmp_path / "index")
    last = [step for step in plan.steps.values() if isinstance(step, Train)][-1]
    steps = part_of_plan(tmp_path / "index", last.key).steps
    assert steps[last.key].seed == 5
    assert len(steps) < 12 < 100 < len(plan.steps)


def test_equal_steps_keep_their_own_names(tmp_path):
    town = {"dataset": "generated", "languages": ["de", "en"]}
    corpora = {"a": town | {"terms": "A's"}, "b": town | {"terms": "B's"}}
    plan = build_plan(Config(corpora=corpora, systems={"x": {"data": "a"}, "y": {"data": "b"}}))
    write_index(plan, tmp_path / "index")
    for name in plan.published:
        part = part_of_plan(tmp_path / "index", name)
        assert outputs_of(part)[name].version == outputs_of(plan)[name].version


def test_a_job_knows_the_pretrained_models(tmp_path):
    plan = build_plan(load_config(find_config("default")))
    fields = {"licence": None, "family": "t5", "language_codes": (), "directions": (("en", "de"),)}
    plan.pretrained = {"key": Record(name="hf:a/b", revision="1", **fields)}
    write_index(plan, tmp_path / "index")
    assert part_of_plan(tmp_path / "index").pretrained == plan.pretrained
