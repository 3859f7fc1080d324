from dataclasses import replace

import numpy as np
import pytest

from stillhouse.model.sequences import Sequences
from stillhouse.model.settings import Training
from stillhouse.model.training.batching import Pairs
from stillhouse.model.training.resolved import resolve
from tests.model.training.reversal import run


def corpus(pairs, **options):
    """Each pair has 16 tokens with its end mark."""
    side = Sequences(np.empty(0, np.int32), np.arange(pairs + 1) * 15)
    return Pairs(side, side, **options)


def settled(*mix, has_parent=False, **settings):
    found, _ = resolve(Training(**settings), mix, 1, has_parent)
    return found.batch_tokens, found.dropout, found.updates, found.weight_decay


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        (640, (1024, 0.3, 1500, 0.5)),
        (6_400, (1024, 0.3, 3000, 0.4)),
        (51_200, (2048, 0.15, 8000, 0.1)),
        (512_000, (4096, 0.1, 20_000, 0.05)),
    ],
)
def test_unset_settings_follow_the_corpus(pairs, expected):
    assert settled(corpus(pairs)) == expected


def test_set_ones_stay_even_at_zero():
    own = {"batch_tokens": 160, "dropout": 0, "epochs": 2, "weight_decay": 0}
    assert settled(corpus(640), **own) == (160, 0, 128, 0)
    assert settled(corpus(640), updates=7, optimizer="adam")[2:] == (7, 0)


@pytest.mark.parametrize(
    ("short", "expected"),
    [
        ({"epochs": 2}, (1024, 0, 1600, 0.01)),
        ({"epochs": 10}, (2048, 0.06, 4000, 0.01)),
        ({"length": 0.5}, (2048, 0.06, 4000, 0.01)),
        ({"updates": 600}, (2048, 0, 600, 0.0158)),
        ({"epochs": 2, "consistency": 1}, (1024, 0.15, 1600, 0.01)),
    ],
)
def test_they_follow_a_short_run_too(short, expected):
    found, _ = resolve(Training(**short), [corpus(51_200)], 1, False)
    assert (found.batch_tokens, found.dropout, found.updates, found.learning_rate) == expected


@pytest.mark.parametrize(("epochs", "dropout"), [(2, 0.1), (9, 0.2), (15, 0.3), (None, 0.3)])
def test_short_fine_tuning_gets_less_dropout(epochs, dropout):
    assert settled(corpus(6_400), has_parent=True, epochs=epochs)[1] == dropout


def test_repeating_a_corpus_or_reversing_it_does_not_make_it_large():
    assert settled(corpus(12_800), corpus(12_800, backward=True))[:3] == (1024, 0.3, 6000)
    assert settled(corpus(64, oversample=True), corpus(12_800))[:3] == (1024, 0.3, 12_000)


def test_a_model_with_a_parent_trains_half_as_long_and_more_gently():
    fresh, child = (resolve(Training(), [corpus(51_200)], 1, has)[0] for has in (False, True))
    assert [(s.updates, s.learning_rate) for s in (fresh, child)] == [(8000, 0.01), (4000, 0.004)]


def test_the_history_says_what_was_used(tmp_path):
    _, history = run(tmp_path, batch_tokens=None, updates=1)
    used = Training(**history.settings)
    assert replace(used, dropout=0, batch_tokens=1024, learning_rate=0.02) == used
