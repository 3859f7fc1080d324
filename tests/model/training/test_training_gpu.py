import pytest
import torch

from stillhouse.model.settings import Architecture
from stillhouse.model.training import learner
from stillhouse.model.training.loop import Interrupted, TrainingFailed
from stillhouse.model.transformer import FUSED_ATTENTION_WIDTH
from tests.model.training.reversal import run, stop_at, weights

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device"),
]


def losses(history):
    return [loss for scored in history.validations for loss in (scored.train_loss, scored.dev_loss)]


@pytest.mark.parametrize("method", [{}, {"optimizer": "adam"}, {"consistency": 2}])
@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-3), ("auto", 3e-2)])
def test_training_equals_the_cpus(tmp_path, method, precision, tolerance):
    settings = {"updates": 16, "accumulate": 2, "dropout": 0, **method}
    settings |= {"learning_rate": 0.005, "warmup_updates": 4}
    _, expected = run(tmp_path, **settings)
    _, history = run(tmp_path, device="cuda", precision=precision, **settings)
    assert losses(history) == pytest.approx(losses(expected), rel=tolerance)
    assert losses(history)[-2] < 0.9 * losses(history)[0]


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-3), ("auto", 3e-2)])
def test_a_student_learns_soft_targets_as_on_the_cpu(tmp_path, precision, tolerance):
    parent, _ = run(tmp_path, updates=60, validate_every=60)
    settings = {"architecture": Architecture(1, 1, 8, 12, 2), "parent": parent, "soft_targets": 1}
    settings |= {"updates": 16, "dropout": 0, "learning_rate": 0.005}
    _, expected = run(tmp_path, **settings)
    _, history = run(tmp_path, device="cuda", precision=precision, **settings)
    assert losses(history) == pytest.approx(losses(expected), rel=tolerance)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-3), ("auto", 3e-2)])
def test_fused_attention_trains_as_the_cpu_does(tmp_path, precision, tolerance):
    settings = {"architecture": Architecture(1, 1, FUSED_ATTENTION_WIDTH, 32, 4), "dropout": 0}
    settings |= {"updates": 12, "learning_rate": 0.002}
    _, expected = run(tmp_path, **settings)
    _, history = run(tmp_path, device="cuda", precision=precision, **settings)
    assert losses(history) == pytest.approx(losses(expected), rel=tolerance)
    assert losses(history)[-2] < 0.9 * losses(history)[0]


def test_graphs_equal_plain_calls_with_dropout(tmp_path, monkeypatch):
    replayed, _ = run(tmp_path, device="cuda", updates=20, precision="auto")
    monkeypatch.setattr(
        learner,
        "on_device",
        lambda function, device: lambda *tensors: function(*(x.to(device) for x in tensors)),
    )
    plain, _ = run(tmp_path, device="cuda", updates=20, precision="auto")
    torch.testing.assert_close(weights(replayed), weights(plain))


@pytest.mark.parametrize(
    ("first", "second", "dropout"), [("cuda", "cuda", 0.1), ("cpu", "cuda", 0), ("cuda", "cpu", 0)]
)
def test_resume_on_either_device(tmp_path, first, second, dropout):
    _, expected = run(tmp_path, device=first, updates=16, dropout=dropout)
    with pytest.raises(Interrupted):
        run(tmp_path, device=first, updates=16, dropout=dropout, report=stop_at(8))
    reports = []
    _, history = run(tmp_path, device=second, updates=16, dropout=dropout, report=reports.append)
    assert reports[0].update > 8
    assert losses(history) == pytest.approx(losses(expected), rel=1e-3)


def test_a_full_gpu_names_the_setting(tmp_path):
    with pytest.raises(TrainingFailed, match="batch_tokens"):
        run(tmp_path, device="cuda", dev_bleu=lambda model: torch.empty(1 << 40, device="cuda"))
