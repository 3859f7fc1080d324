import math

import pytest
import torch
from torch.nn.functional import cross_entropy

from stillhouse.model.sequences import END, START
from stillhouse.model.settings import Architecture, Permutation, Variation
from stillhouse.model.training.loop import TrainingFailed
from tests.model.training.reversal import RANDOM_ORDER, reversal_pairs, run, weights


def scripted(*bleus, seen=None):
    """A `dev_bleu` that gives these scores in turn, and notes the weights that it was shown."""
    remaining = iter(bleus)

    def dev_bleu(model):
        if seen is not None:
            seen.append(weights(model))
        return next(remaining)

    return dev_bleu


def test_a_model_learns_to_reverse(tmp_path):
    model, _ = run(
        tmp_path,
        architecture=Architecture(1, 1, 32, 64, 4),
        permutation=None,
        pairs=3000,
        updates=300,
        batch_tokens=256,
        dropout=0,
        validate_every=None,
    )
    unseen, right = reversal_pairs(50, 2), 0
    for line in range(50):
        source, target = unseen.source[line], unseen.target[line]
        logits = model(torch.tensor([[*source, END]]), torch.tensor([[START, *target]]))
        right += logits[0].argmax(1).tolist() == [*target, END]
    assert right >= 48


def test_a_run_shorter_than_its_validation_interval_finishes(tmp_path):
    _, history = run(tmp_path, updates=30, validate_every=100)
    assert (history.updates, history.chosen_updates) == (30, [30])


def test_the_nearer_limit_holds(tmp_path):
    assert run(tmp_path, epochs=2, updates=99)[1].validations[-1].epoch == 2
    assert run(tmp_path, epochs=2, updates=3)[1].updates == 3


def test_the_best_checkpoint_is_kept_and_small_gains_use_up_patience(tmp_path):
    seen = []
    dev_bleu = scripted(1, 5, 5.05, 4, 9, seen=seen)
    model, history = run(tmp_path, updates=20, patience=2, min_gain=0.1, dev_bleu=dev_bleu)
    assert (history.updates, history.chosen_updates) == (8, [6])
    assert torch.equal(weights(model), seen[2])


def test_dev_loss_is_the_plain_cross_entropy_of_the_first_variation(tmp_path):
    first = Variation((1, 0), (1, 0))
    permutation = Permutation("set", variations=(first, Variation((0, 1), (0, 1))))
    model, history = run(tmp_path, permutation=permutation, updates=2)
    dev, losses = reversal_pairs(8, 1), []
    for line in range(8):
        source, target = dev.source[line], dev.target[line]
        logits = model(torch.tensor([[*source, END]]), torch.tensor([[START, *target]]), first)
        losses += cross_entropy(logits[0], torch.tensor([*target, END]), reduction="none").tolist()
    assert history.validations[0].dev_loss == pytest.approx(sum(losses) / len(losses), rel=1e-5)


def test_dev_loss_can_select(tmp_path):
    _, history = run(tmp_path, select_by="loss", dev_bleu=scripted(9, 1, 1, 1))
    best = min(history.validations, key=lambda scored: scored.dev_loss)
    assert history.chosen_updates == [best.update] != [2]


def test_averaging_takes_the_mean_of_the_last_checkpoints_tied_weights_included(tmp_path):
    seen = []
    model, history = run(tmp_path, average=2, dev_bleu=scripted(4, 3, 2, 1, seen=seen))
    assert history.chosen_updates == [6, 8]
    assert model.source_embedding is model.output_embedding
    torch.testing.assert_close(weights(model), (seen[2] + seen[3]) / 2)


@pytest.mark.parametrize("average", [1, 3])
def test_a_parent_is_scored_first_and_can_win(tmp_path, average):
    parent, _ = run(tmp_path, seed=2)
    before = weights(parent)
    model, history = run(tmp_path, parent=parent, average=average, dev_bleu=scripted(9, 4, 3, 2, 1))
    assert (history.validations[0].update, history.validations[0].train_loss) == (0, None)
    assert history.chosen_updates == [0]
    assert torch.equal(weights(model), before)
    assert torch.equal(weights(parent), before)
    _, history = run(tmp_path, parent=parent, average=average, dev_bleu=scripted(1, 2, 3, 4, 5))
    assert history.chosen_updates == [4, 6, 8][-average:]


@pytest.mark.parametrize("shape", [(3, 2, 16, 24, 2), (1, 1, 16, 24, 4)])
def test_a_parent_of_another_shape_is_refused(tmp_path, shape):
    parent, _ = run(tmp_path, updates=1)
    with pytest.raises(ValueError, match="parent"):
        run(tmp_path, parent=parent, architecture=Architecture(*shape))


def test_a_shallower_model_takes_evenly_spaced_layers_of_its_parent(tmp_path):
    parent, _ = run(tmp_path, architecture=Architecture(5, 3, 16, 24, 2), updates=1)
    shallow, worse = Architecture(3, 1, 16, 24, 2), scripted(9, 1)
    model, _ = run(tmp_path, parent=parent, architecture=shallow, updates=1, dev_bleu=worse)
    taken = [*parent.encoder.layers[::2], parent.decoder.layers[0]]
    for ours, theirs in zip([*model.encoder.layers, *model.decoder.layers], taken, strict=True):
        assert torch.equal(weights(ours), weights(theirs))
    assert (model.architecture, len(parent.decoder.layers)) == (shallow, 3)


def test_a_narrower_model_takes_the_same_units_of_each_head_and_layer(tmp_path):
    parent, _ = run(tmp_path, updates=1)
    narrow, worse = Architecture(2, 2, 8, 12, 2), scripted(9, 1)
    model, _ = run(tmp_path, parent=parent, architecture=narrow, updates=1, dev_bleu=worse)
    ours, theirs = (
        each.decoder.layers[1].self_attention.query_key_value for each in (model, parent)
    )
    assert torch.equal(ours.weight, theirs.weight[::2, ::2])
    assert torch.equal(model.output_embedding, parent.output_embedding[:, ::2])


def test_consistency_sets_two_dropout_masks_against_each_other(tmp_path):
    def weight_matters(**settings):
        weak, strong = (run(tmp_path, consistency=k, updates=3, **settings)[0] for k in (1, 5))
        return not torch.equal(weights(weak), weights(strong))

    assert weight_matters(permutation=None, dropout=0.2)
    assert not weight_matters(dropout=0)  # both passes have one order of layers


def test_seed_and_permutation_change_the_result(tmp_path):
    changes = {}, {"seed": 2}, {"permutation": None}, {"dropout": 0.2}
    sums = {weights(run(tmp_path, updates=3, **change)[0]).sum().item() for change in changes}
    assert len(sums) == 4
    assert all(map(math.isfinite, sums))


def test_running_out_of_memory_names_the_setting(tmp_path):
    with pytest.raises(TrainingFailed, match=r"training\.batch_tokens"):
        run(tmp_path, dev_bleu=lambda model: torch.empty(1 << 58))


@pytest.mark.parametrize(
    ("select_by", "bleus", "metric", "update"),
    [
        ("auto", (0, 2, 1, 0), "chrf", 6),
        ("auto", (0, 7, 1, 0), "bleu", 4),
        ("auto", (0, 2, 1, 5), "bleu", 8),
        ("bleu", (0, 2, 1, 0), "bleu", 4),
        ("chrf", (9, 20, 9, 9), "chrf", 6),
        ("ter", (9, 20, 9, 9), "ter", 2),
    ],
)
def test_the_metric_that_picks_the_checkpoint(tmp_path, select_by, bleus, metric, update):
    seen, others = [], iter((10, 12, 14, 13))
    model, history = run(
        tmp_path,
        select_by=select_by,
        dev_bleu=scripted(*bleus, seen=seen),
        dev_scores=lambda model: dict.fromkeys(("chrf", "ter"), next(others)),
    )
    assert (history.selected_by, history.chosen_updates) == (metric, [update])
    assert torch.equal(weights(model), seen[update // 2 - 1])


def test_a_run_with_one_validation_has_a_curve_that_changes_nothing(tmp_path, monkeypatch):
    options = {"updates": 20, "validate_every": 20, "dropout": 0.1}
    model, history = run(tmp_path, **options)
    assert [point.update for point in history.losses if point.dev] == list(range(2, 20, 2))
    total = sum(point.train * point.tokens for point in history.losses)
    mean = total / sum(point.tokens for point in history.losses)
    assert mean == pytest.approx(history.validations[0].train_loss)
    monkeypatch.setattr("stillhouse.model.training.loop.Run._record_loss", lambda run: None)
    assert torch.equal(weights(model), weights(run(tmp_path, **options)[0]))


@pytest.mark.parametrize(("permutation", "most"), [(None, 1.5), (RANDOM_ORDER, 1.9)])
def test_a_deep_post_norm_model_learns_with_adam(tmp_path, permutation, most):
    """With Xavier's sizes for every matrix, these losses stay at 1.86 and 2.36."""
    deep = Architecture(6, 6, 32, 64, 2, "post")
    adam = {"optimizer": "adam", "learning_rate": 0.005, "warmup_updates": 30, "dropout": 0.1}
    length = {"updates": 120, "validate_every": 120, "batch_tokens": 128, "pairs": 400}
    _, history = run(tmp_path, architecture=deep, permutation=permutation, **adam, **length)
    assert history.validations[-1].dev_loss < most
