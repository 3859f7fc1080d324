import pytest

from stillhouse.config.experiment import Config
from stillhouse.errors import UserError
from stillhouse.plan.build import build_plan
from stillhouse.plan.steps import Train
from tests.stored.test_stored import FORMAT_1

CORPORA = {
    "there": {"dataset": "generated", "languages": ["de", "en"]},
    "back": {"dataset": "generated", "name": "country", "languages": ["en", "de"]},
}


def plan_of(corpora=CORPORA, **settings):
    config = {"corpora": corpora, "decodings": {"best": {"tune": True}}, **settings}
    return build_plan(Config.model_validate(config))


@pytest.mark.parametrize("teacher", [{"data": "back"}, {"data": "there", "two_way": True}])
def test_a_back_translator_is_tuned_in_the_direction_that_it_translates(teacher):
    helper = {"corpus": "there", "back_translated_by": "teacher", "decoding": "best"}
    plan = plan_of(systems={"teacher": teacher, "student": {"data": "there", "helper": helper}})
    shard = plan.distilled[0].step.translations[0]
    assert shard.tuned.languages == shard.languages == ("en", "de")
    assert shard.tuned.models[0].key == shard.models[0].key


def test_it_needs_a_dev_set(tmp_path):
    (tmp_path / "test.tsv").write_text("eins\tone\n")
    corpora = {"a": {"languages": ["de", "en"], "test": str(tmp_path / "test.tsv")}}
    with pytest.raises(UserError, match="needs a dev set"):
        plan_of(corpora, systems={"x": {"folder": str(FORMAT_1), "data": "a"}})


def test_default_soft_targets_apply_only_to_systems_with_a_parent():
    systems = {"a": {"two_way": True}, "b": {"parent": "a"}}
    plan = plan_of(defaults={"data": "there", "training": {"soft_targets": 1}}, systems=systems)
    stages = [step for step in plan.steps.values() if isinstance(step, Train)]
    assert [stage.training.soft_targets for stage in stages] == [None, None, 1]
