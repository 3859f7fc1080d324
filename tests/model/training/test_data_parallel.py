import sys
from pathlib import Path
from subprocess import Popen

import pytest
import torch
from torch import distributed

from stillhouse.model.training.loop import Interrupted
from stillhouse.model.weights import load_weights, save_weights
from tests.model.training.reversal import SIZE, SMALL, run, stop_at, weights

SETTINGS = {"accumulate": 3, "updates": 20, "patience": 3, "min_gain": 100}


def train_as_rank(folder, rank):
    """Only rank 0 is signalled, and only it knows when patience ends. Both ranks must stop."""
    distributed.init_process_group("gloo", f"file://{folder}/ranks", rank=rank, world_size=2)
    with pytest.raises(Interrupted, match="update 4"):
        run(folder / "state", report=stop_at(4), **SETTINGS)
    model, history = run(folder / "state", **SETTINGS)
    assert history.updates == 8
    save_weights(model, folder / f"rank{rank}")
    distributed.destroy_process_group()


def test_two_ranks_equal_one_rank_with_accumulation(tmp_path, pytestconfig):
    command = [sys.executable, "-m", "tests.model.training.test_data_parallel", tmp_path]
    ranks = [Popen([*command, rank], cwd=pytestconfig.rootpath) for rank in "01"]
    try:
        assert [rank.wait(timeout=120) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    expected, _ = run(tmp_path / "alone", **SETTINGS)
    shared = load_weights(SMALL, SIZE, SIZE, tmp_path / "rank0")
    source = torch.tensor([[4, 5, 6, 2]])
    torch.testing.assert_close(shared(source, source), expected(source, source), atol=1e-3, rtol=0)
    assert (weights(shared) - weights(expected)).abs().median() < 1e-6


if __name__ == "__main__":
    train_as_rank(Path(sys.argv[1]), int(sys.argv[2]))
