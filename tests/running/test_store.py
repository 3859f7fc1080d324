"""Equal work is done once, and no result outlives what it was made from."""

from pathlib import Path

import pytest

from stillhouse.commands.check import open_experiment
from stillhouse.files import read_json, write_lines
from stillhouse.model.training import resolved
from stillhouse.plan import steps
from stillhouse.running import store
from tests.running.in_process import GREEDY, SMALL, run_here

pytestmark = pytest.mark.usefixtures("project")

CONFIG = f"""{SMALL}{GREEDY}
corpora:
  small: {{languages: [de, en], train: small, dev: dev, test: test}}
  large: {{languages: [de, en], train: large}}
  # more corpora
systems:
  teacher: {{data: small, helper: large, domain_tags: true}}
  # more systems
"""
STUDENT = CONFIG.replace("# more systems", "student: {data: {distilled_by: teacher}}")
EXPENSIVE = {"tokenise", "bpe", "encode", "train"}


def test_a_new_test_set_trains_nothing_again():
    run_here(STUDENT)
    for language in ("de", "en"):
        write_lines(Path(f"news.{language}"), [f"Nothing like it in {language}."])
    more = STUDENT.replace("# more corpora", "news: {languages: [de, en], test: news}")
    worked = run_here(
        more.replace("true}", "true, test_sets: news}").replace(
            "{metrics", "{rows: [test_set, system], metrics"
        )
    )
    assert EXPENSIVE.isdisjoint(worked)
    assert worked.count("translate") == 1


def test_the_reverse_direction_is_another_training_and_leaves_the_first_alone():
    alone = CONFIG.replace(", helper: large, domain_tags: true", "").replace(
        ", dev: dev, test: test", ""
    )
    run_here(alone)
    both = alone.replace("# more corpora", "back: {languages: [en, de], train: small}")
    both = both.replace("{metrics", "{rows: [test_set, system], metrics")
    assert run_here(both.replace("# more systems", "back: {data: back}")).count("train") == 1
    assert read_json(Path("results/models/back/seed1/settings.json"))["directions"][0][
        "languages"
    ] == ["en", "de"]


def test_a_first_student_does_not_change_its_teacher_nor_shards_the_student():
    run_here(CONFIG)
    assert run_here(STUDENT).count("train") == 1
    Path("my.yaml").write_text(STUDENT + "compute: {shards: 3}")
    folder = open_experiment("my.yaml")
    assert all(map(folder.store.is_finished, folder.plan.lasting_steps))
    assert all(folder.is_current(o) for o in folder.outputs.values() if o.name != "report.html")


def test_translations_of_old_weights_never_stand_beside_those_of_new(monkeypatch):
    both = CONFIG.replace("{greedy: {beam: 1}}", "{greedy: {beam: 1}, beam: {beam: 2}}")
    run_here(both)
    monkeypatch.setattr("stillhouse.model.training.optimizers.MUON_MOMENTUM", 0.1)
    assert run_here(CONFIG, force=["train"]) == ["train", "translate", "score"]
    assert run_here(both) == ["translate", "score"]


def test_seeds_never_differ_in_the_defaults_that_follow_the_corpus(monkeypatch):
    run_here(CONFIG)
    monkeypatch.setattr(store, "rules_digest", lambda: "edited")
    assert run_here() == []
    monkeypatch.setattr(store, "rules_digest", lambda: "edited again")
    monkeypatch.setattr(resolved, "MUON_RATE", 0.025)
    assert run_here(CONFIG + "seeds: [1, 2]").count("train") == 2
    histories = Path("results/models/teacher").glob("*/history.json")
    assert [read_json(path)["settings"]["learning_rate"] for path in histories] == [0.05, 0.05]


def test_a_new_version_of_a_step_runs_it_and_no_training_whose_data_stays(monkeypatch):
    run_here(CONFIG)
    monkeypatch.setattr(steps.Tokenise, "version", 99)
    assert open_experiment("my.yaml").upgraded_kinds() == ["tokenise"]
    assert run_here() == ["tokenise", "tokenise", "score"]
    assert open_experiment("my.yaml").upgraded_kinds() == []
    records = [read_json(path) for path in Path("results/work").glob("t*/*/step.json")]
    assert {each["version"] for each in records if each["kind"] == "tokenise"} >= {99}
    assert all("torch" in each["software"] for each in records if each["kind"] == "train")


def test_a_damaged_result_is_not_reused():
    run_here(CONFIG)
    (weights,) = Path("results/work/train").glob("*/model.safetensors")
    weights.write_bytes(b"cut")
    assert "train" in run_here(CONFIG.replace("updates: 2", "updates: 2, dropout: 0.3"))
