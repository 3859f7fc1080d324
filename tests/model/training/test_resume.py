import os
import resource
import signal
import time

import pytest
import torch

from stillhouse.model.training import loop
from stillhouse.model.training.checkpoints import FILE
from stillhouse.model.training.loop import Interrupted, TrainingFailed
from tests.model.training.reversal import run, scores, stop_at, weights


@pytest.fixture(autouse=True)
def report_every_update(monkeypatch):
    monkeypatch.setattr(loop, "REPORT_SECONDS", 0)


def first_update(state, **options):
    reports = []
    run(state, report=reports.append, **options)
    return reports[0].update


def interrupted(state, update, **options):
    with pytest.raises(Interrupted, match=f"update {update}"):
        run(state, report=stop_at(update), **options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"optimizer": "adam", "warmup_updates": 2, "accumulate": 2, "precision": "auto"},
        {"average": 3},
        {"consistency": 2},
        {"patience": 2, "min_gain": 100},
        {"dev_bleu": lambda model: -weights(model).norm().item()},
    ],
)
def test_a_stopped_run_ends_as_an_undisturbed_one(tmp_path, options):
    expected, expected_history = run(tmp_path, **options)
    handler = signal.getsignal(signal.SIGINT)
    for update, number in (3, signal.SIGTERM), (4, signal.SIGINT):
        with pytest.raises(Interrupted):
            run(tmp_path, report=stop_at(update, number), **options)
    reports = []
    model, history = run(tmp_path, report=reports.append, **options)
    assert reports[0].update == 4
    assert torch.equal(weights(model), weights(expected))
    assert scores(history) == scores(expected_history)
    assert history.chosen_updates == expected_history.chosen_updates
    assert history.losses == expected_history.losses
    assert signal.getsignal(signal.SIGINT) is handler


def test_a_signal_does_not_wait_for_a_validation(tmp_path):
    def slow_bleu(model):
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(5)
        pytest.fail("the validation went on")

    with pytest.raises(Interrupted, match="update 2"):
        run(tmp_path, dev_bleu=slow_bleu)
    assert scores(run(tmp_path)[1]) == scores(run(tmp_path / "undisturbed")[1])


def test_the_timer_saves_before_a_crash(tmp_path):
    with pytest.raises(ZeroDivisionError):
        run(tmp_path, save_seconds=0, report=lambda progress: 1 / (progress.update - 5))
    assert first_update(tmp_path) == 5


@pytest.mark.parametrize("change", [{"fingerprint": "other"}, {"dropout": 0.4}, {"seed": 2}])
def test_a_checkpoint_of_other_settings_or_data_is_not_resumed(tmp_path, change):
    interrupted(tmp_path, 3)
    assert first_update(tmp_path, **change) == 1


def test_a_damaged_checkpoint_is_not_resumed(tmp_path):
    interrupted(tmp_path, 3)
    os.truncate(tmp_path / FILE, 5000)
    assert first_update(tmp_path) == 1


def test_a_full_disk_fails_and_keeps_the_previous_checkpoint(tmp_path):
    interrupted(tmp_path, 3)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(TrainingFailed, match="disk space"):
            run(tmp_path, report=stop_at(5))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.name for path in tmp_path.iterdir()] == [FILE]
    assert first_update(tmp_path) == 4


def test_nan_fails_and_keeps_the_last_good_checkpoint(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(loop, "learning_rate", lambda _, n: 0.01 if n < 3 else float("nan"))
        with pytest.raises(TrainingFailed, match="NaN"):
            run(tmp_path, save_seconds=0)
    assert first_update(tmp_path) == 3


def test_a_diverging_run_gives_no_model(tmp_path):
    with pytest.raises(TrainingFailed, match="learning_rate"):
        run(tmp_path, learning_rate=1e30)
