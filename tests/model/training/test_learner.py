import copy
from dataclasses import replace

import pytest
import torch
from torch.nn.functional import cross_entropy, kl_div

from stillhouse.model.sequences import PAD
from stillhouse.model.settings import Architecture, Variation
from stillhouse.model.training import learner, loss
from stillhouse.model.training.batching import Batches
from stillhouse.model.training.dropout import SeededDropout
from stillhouse.model.training.flat_weights import FlatWeights
from stillhouse.model.training.optimizers import Optimizer, learning_rate
from stillhouse.model.training.resolved import ResolvedTraining
from stillhouse.model.transformer import Transformer
from tests.model.training.reversal import SIZE, SMALL, reversal_pairs, weights

CPU = torch.device("cpu")
PLAIN = ResolvedTraining(
    learning_rate=0.01, weight_decay=0.5, updates=1000, batch_tokens=1536, dropout=0
)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_fused_loss_and_gradients_equal_cross_entropy(monkeypatch, smoothing):
    monkeypatch.setitem(loss.CHUNK_LOGITS, "cpu", 1)
    inputs = torch.randn(150, 8, requires_grad=True), torch.randn(11, 8, requires_grad=True)
    labels = torch.randint(11, (150,))
    ours = loss.output_loss([inputs[0]], inputs[1], labels, smoothing)
    logits = inputs[0] @ inputs[1].T
    oracle = cross_entropy(
        logits, labels, ignore_index=PAD, label_smoothing=smoothing, reduction="sum"
    )
    torch.testing.assert_close(ours, oracle)
    torch.testing.assert_close(*(torch.autograd.grad(x / 3, inputs) for x in (ours, oracle)))


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.1)])
@pytest.mark.parametrize(("norm", "tie"), [("pre", "all"), ("post", "none")])
def test_gradients_reach_the_layers_that_earned_them(monkeypatch, dtype, tolerance, norm, tie):
    monkeypatch.setattr(learner, "compute_dtype", lambda device, precision: dtype)
    model = Transformer(Architecture(3, 3, 16, 24, 2, norm, tie), SIZE, SIZE)
    oracle, variation = copy.deepcopy(model), Variation((1, 2, 0), (2, 0, 1))
    source = Batches([reversal_pairs(900, 0)], 1536, 1)
    batches = {number: source.batch(number) for number in range(2)}
    ours = learner.Learner(model, PLAIN, 1, 1536, CPU)
    ours.accumulate({0: batches[0]}, [Variation((0, 1, 2), (0, 1, 2))])
    ours.accumulate(batches, [variation])
    for batch in batches.values():
        target = torch.from_numpy(batch.target)
        logits = oracle(torch.from_numpy(batch.source), target[:, :-1], variation)
        cross_entropy(
            logits.mT, target[:, 1:], ignore_index=PAD, label_smoothing=0.1, reduction="sum"
        ).backward()
    for (name, weight), expected in zip(model.named_parameters(), oracle.parameters(), strict=True):
        assert (weight.grad - expected.grad).norm() < tolerance * expected.grad.norm(), name


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.1)])
def test_two_orders_learn_each_others_probabilities(monkeypatch, dtype, tolerance):
    monkeypatch.setattr(learner, "compute_dtype", lambda device, precision: dtype)
    monkeypatch.setitem(loss.CHUNK_LOGITS, "cpu", 1)
    model = Transformer(Architecture(3, 3, 16, 24, 2), SIZE, SIZE)
    oracle = copy.deepcopy(model)
    orders = [Variation((1, 2, 0), (2, 0, 1)), Variation((0, 2, 1), (1, 0, 2))]
    source = Batches([reversal_pairs(900, 0)], 1536, 1)
    batches = {number: source.batch(number) for number in range(2)}
    ours = learner.Learner(model, replace(PLAIN, consistency=3), 1, 1536, CPU)
    ours.accumulate({0: batches[0]}, orders[::-1])
    reported, entropy = ours.accumulate(batches, orders), 0
    for batch in batches.values():
        target = torch.from_numpy(batch.target)
        real = target[:, 1:] != PAD
        passes = [oracle(torch.from_numpy(batch.source), target[:, :-1], o)[real] for o in orders]
        for own, other in passes, passes[::-1]:
            plain = cross_entropy(own, target[:, 1:][real], label_smoothing=0.1, reduction="sum")
            apart = kl_div(own.log_softmax(1), other.detach().softmax(1), reduction="sum")
            ((plain + 3 * apart) / 2).backward()
            entropy += plain.item() / 2
    assert reported.item() == pytest.approx(entropy, rel=tolerance / 10)
    for (name, weight), expected in zip(model.named_parameters(), oracle.parameters(), strict=True):
        assert (weight.grad - expected.grad).norm() < tolerance * expected.grad.norm(), name


def test_the_gpus_way_of_adding_gradients_mixes_no_dtypes_and_changes_no_bit(monkeypatch):
    monkeypatch.setattr(learner, "compute_dtype", lambda device, precision: torch.bfloat16)
    model = Transformer(Architecture(3, 3, 16, 24, 2), SIZE, SIZE)
    orders = [Variation((1, 2, 0), (2, 0, 1)), Variation((0, 2, 1), (1, 0, 2))]
    source = Batches([reversal_pairs(900, 0)], 1536, 1)
    add, added = torch._foreach_add_, set()

    def recording_add(sums, addends):
        added.update(tensor.dtype for tensor in [*sums, *addends])
        add(sums, addends)

    def gradient():
        added.clear()
        settings = replace(PLAIN, consistency=3, dropout=0.1)
        ours = learner.Learner(copy.deepcopy(model), settings, 1, 1536, CPU)
        ours.accumulate({number: source.batch(number) for number in range(2)}, orders)
        return ours.weights.gradient

    monkeypatch.setattr(torch, "_foreach_add_", recording_add)
    direct = gradient()
    assert added == {torch.float32, torch.bfloat16}
    monkeypatch.setattr(learner, "STAGING_DEVICES", {"cpu"})
    assert torch.equal(gradient(), direct)
    assert added == {torch.float32}


@pytest.mark.parametrize(("name", "tolerance"), [("adam", 1e-4), ("muon", 0.03)])
def test_optimizers_equal_torchs(name, tolerance):
    model = Transformer(SMALL, SIZE, SIZE)
    oracle, start = copy.deepcopy(model), weights(model)
    settings = replace(PLAIN, optimizer=name)
    ours = Optimizer(FlatWeights(model, CPU), settings, torch.bfloat16)
    adam = {"betas": (0.9, 0.98), "eps": 1e-9}
    if name == "adam":
        theirs = [torch.optim.AdamW(oracle.parameters(), 0.01, weight_decay=0.5, **adam)]
    else:
        matrices = [w for key, w in oracle.named_parameters() if w.ndim == 2 and "layers" in key]
        others = [weight for weight in oracle.parameters() if weight not in set(matrices)]
        theirs = [
            torch.optim.Muon(matrices, 0.01, weight_decay=0.5),
            torch.optim.AdamW(others, 0.005, weight_decay=0, **adam),
        ]
    for scale in 1, 0.001, 5:  # clipped, not clipped, clipped
        for weight, twin in zip(model.parameters(), oracle.parameters(), strict=True):
            twin.grad = weight.grad.normal_(std=scale) / 7
        torch.nn.utils.clip_grad_norm_(oracle.parameters(), 1.0)
        ours.step(torch.tensor(0.01), torch.tensor(7.0))
        for optimizer in theirs:
            optimizer.step()
    assert (weights(model) - weights(oracle)).norm() < tolerance * (weights(oracle) - start).norm()


def test_schedules():
    papers = replace(PLAIN, optimizer="adam", learning_rate=5e-4, updates=10**5)
    adam = [learning_rate(papers, n) for n in (400, 4000, 16_000)]
    assert adam == pytest.approx([5e-5, 5e-4, 2.5e-4])
    assert learning_rate(replace(papers, updates=1500), 300) == 5e-4
    muon = [learning_rate(PLAIN, n) for n in (40, 80, 300, 651, 1000)]
    assert muon == pytest.approx([0.005, 0.01, 0.01, 0.005, 0.01 / 700])


def test_dropout_is_unbiased_fresh_each_time_and_repeatable():
    dropout, ones = SeededDropout(0.3, 1, 40_000, CPU, torch.float32), torch.ones(40_000)
    dropout.start_batch(5)
    first, second = dropout(ones), dropout(ones)
    assert first.mean() == pytest.approx(1, abs=0.02)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.09, abs=0.01)
    dropout.start_batch(6)
    assert not torch.equal(dropout(ones), first)
    dropout.start_batch(5)
    assert torch.equal(dropout(ones), first)
