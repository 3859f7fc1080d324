"""What `check` estimates, against what a run then does."""

from pathlib import Path

import pytest

from stillhouse.commands.check import check, open_experiment
from stillhouse.commands.status import size_of
from stillhouse.files import read_json
from stillhouse.model.training.pace import Pace
from stillhouse.training import estimate
from tests.plan.planning import plan_of, write_corpus
from tests.running.in_process import GREEDY, run_here

CONFIG = """
corpora: {town: {dataset: generated, name: town, languages: [de, en], sample: 300}}
systems: {a: {data: town, text: {merges: 200}, training: {epochs: EPOCHS}, export: true}}
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("STILLHOUSE_MIRROR", raising=False)


def estimated(epochs):
    Path("my.yaml").write_text(CONFIG.replace("EPOCHS", str(epochs)) + GREEDY)
    folder = open_experiment("my.yaml")
    return estimate.estimate(folder.plan, folder.steps_to_do())


def test_the_disk_space_is_close_and_a_finished_run_needs_no_estimate(capsys):
    expected = estimated(1).bytes
    run_here(report=True)
    assert 1 / 1.5 < expected / size_of(Path("results").rglob("*")) < 1.5
    assert read_json(Path("results/models/a/seed1/history.json"))["updates"] < 10
    check("my.yaml")
    assert "That takes" not in capsys.readouterr().out


def test_the_time_follows_the_updates_and_the_machines_pace(monkeypatch):
    def added_seconds(pace, epochs):
        monkeypatch.setattr(estimate, "pace_of", lambda *_: Pace(pace, pace))
        return estimated(100 + epochs).seconds - estimated(100).seconds

    assert added_seconds(2e-9, 300) == pytest.approx(6 * added_seconds(1e-9, 100))
    assert added_seconds(1e-9, 100) > 0


def test_repeated_pairs_are_priced_only_if_they_are_kept():
    def seconds(copies, cleaning=""):
        for language in ("de", "en"):
            lines = "".join(f"Haus {language} {number}\n" for number in range(500))
            Path(f"train.{language}").write_text(lines * copies)
        corpus = "languages: [de, en], train: train, dev: dev, test: test"
        plan = plan_of(
            "systems: {a: {data: c, text: {merges: 50}, training: {epochs: 9999}}}",
            f"corpora: {{c: {{{corpus}, cleaning: {{{cleaning}}}}}}}\n",
        )
        return estimate.estimate(plan, plan.steps).seconds

    write_corpus("dev", word="Baum")
    write_corpus("test", word="Hund")
    assert seconds(3) == pytest.approx(seconds(1), rel=0.05)
    assert seconds(3, "repeated: false") > 2 * seconds(3)


def test_it_downloads_nothing(capsys):
    check("low-resource")
    assert "once `mine` has been downloaded" in capsys.readouterr().out
