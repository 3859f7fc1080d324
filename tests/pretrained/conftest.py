from functools import cache

import pytest


@pytest.fixture(scope="session")
def miniature(tmp_path_factory):
    import torch

    from tests.pretrained.miniatures import make_miniature

    torch.set_num_threads(1)
    return cache(lambda family: make_miniature(family, tmp_path_factory.mktemp(family)))


@pytest.fixture
def fine_tuned(tmp_path):
    """Fine-tunes a folder, and gives the new folder and its history."""
    from stillhouse.backends.pretrained.hub import locate
    from stillhouse.backends.pretrained.record import Pretrained
    from stillhouse.model.settings import Training
    from stillhouse.model.training.loop import Session
    from stillhouse.training.fine_tuning import Corpus, fine_tune

    def run(parent, pairs, languages=("de", "en"), own=None, name="tuned", report=id, **settings):
        usual = {"updates": 2, "learning_rate": 0.02, "validate_every": 1000, "select_by": "loss"}
        training = Training(**usual | {"precision": "float32"} | settings)
        session = Session("cpu", tmp_path / f"{name}-state", "", 1e9)
        mix, own = [Corpus(pairs, languages)], Pretrained(**own or {})
        model, history = fine_tune(
            locate(parent), own, training, mix, pairs[:2], 1, session, report
        )
        (out := tmp_path / name).mkdir()
        model.save(out)
        return out, history

    return run
