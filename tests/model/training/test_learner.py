import copy
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch
from torch.nn.functional import cross_entropy, kl_div

from stillhouse.model.permutation import natural_order
from stillhouse.model.runtime.workers import ALONE, Workers
from stillhouse.model.sequences import PAD
from stillhouse.model.settings import Architecture, Variation
from stillhouse.model.training import learner, loss, optimizers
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
    ours.accumulate({0: batches[0]}, Variation((0, 1, 2), (0, 1, 2)))
    ours.accumulate(batches, variation)
    for batch in batches.values():
        target = torch.from_numpy(batch.target)
        logits = oracle(torch.from_numpy(batch.source), target[:, :-1], variation)
        cross_entropy(
            logits.mT, target[:, 1:], ignore_index=PAD, label_smoothing=0.1, reduction="sum"
        ).backward()
    for (name, weight), expected in zip(model.named_parameters(), oracle.parameters(), strict=True):
        assert (weight.grad - expected.grad).norm() < tolerance * expected.grad.norm(), name


@pytest.mark.parametrize("soft", [None, 0.7])
def test_two_passes_learn_each_others_and_the_teachers_probabilities(monkeypatch, soft):
    monkeypatch.setitem(loss.CHUNK_LOGITS, "cpu", 1)
    first, second, embedding = inputs = [torch.randn(n, 8).requires_grad_() for n in (150, 150, 11)]
    labels, teacher = torch.randint(11, (150,)), (torch.randn(150, 6), torch.randn(11, 6))
    targets = soft and loss.SoftTargets(*teacher, soft)
    ours = loss.output_loss([first, second], embedding, labels, 0.1, 3, targets)
    real, share, total, entropy = labels != PAD, soft or 0, 0, 0
    passes = [(states @ embedding.T)[real] for states in (first, second)]
    for own, other in passes, passes[::-1]:
        plain = cross_entropy(own, labels[real], label_smoothing=0.1, reduction="sum")
        taught = cross_entropy(own, (teacher[0] @ teacher[1].T)[real].softmax(1), reduction="sum")
        apart = kl_div(own.log_softmax(1), other.detach().softmax(1), reduction="sum")
        total += ((1 - share) * plain + share * taught + 3 * apart) / 2
        entropy += plain / 2
    torch.testing.assert_close(ours, entropy)
    gradients = (torch.autograd.grad(each, inputs) for each in (ours, total))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_a_copy_of_its_teacher_has_nothing_to_learn():
    model = Transformer(SMALL, SIZE, SIZE)
    batch = Batches([reversal_pairs(90, 0)], 1536, 1).batch(0)

    def gradient(parent):
        settings = replace(PLAIN, soft_targets=1, precision="float32")
        ours = learner.Learner(copy.deepcopy(model), settings, 1, 1536, CPU, parent=parent)
        ours.accumulate({0: batch}, natural_order(SMALL))
        return ours.weights.gradient.norm()

    assert gradient(model) < 1e-4 * gradient(Transformer(SMALL, SIZE, SIZE))


@pytest.mark.parametrize("rows", [2, 100])
def test_threads_that_share_an_update_change_only_rounding(rows):
    model = Transformer(SMALL, SIZE, SIZE)
    source = Batches([reversal_pairs(900, 0)], 6 * rows, 1)
    settings = replace(PLAIN, consistency=3, dropout=0.3, precision="float32")

    def updated(workers):
        ours = learner.Learner(copy.deepcopy(model), settings, 1, 6 * rows, CPU, workers)
        loss = ours.accumulate({n: source.batch(n) for n in range(2)}, Variation((1, 0), (0, 1)))
        gradient = ours.weights.gradient.clone()
        ours.step(0.01, 100)
        dev = ours.dev_loss(map(source.batch, range(4)), natural_order(SMALL))
        return loss, gradient, ours.weights.values[: ours.weights.matrix_size], torch.tensor(dev)

    with ThreadPoolExecutor(2) as pool:
        torch.testing.assert_close(updated(Workers(3, pool)), updated(ALONE), atol=1e-3, rtol=1e-3)


def test_the_gpus_way_of_adding_gradients_mixes_no_dtypes_and_changes_no_bit(monkeypatch):
    monkeypatch.setattr(learner, "compute_dtype", lambda device, precision: torch.bfloat16)
    model = Transformer(Architecture(3, 3, 16, 24, 2), SIZE, SIZE)
    order = Variation((1, 2, 0), (2, 0, 1))
    source = Batches([reversal_pairs(900, 0)], 1536, 1)
    add, added = torch._foreach_add_, set()

    def recording_add(sums, addends):
        added.update(tensor.dtype for tensor in [*sums, *addends])
        add(sums, addends)

    def gradient():
        added.clear()
        settings = replace(PLAIN, consistency=3, dropout=0.1)
        ours = learner.Learner(copy.deepcopy(model), settings, 1, 1536, CPU)
        ours.accumulate({number: source.batch(number) for number in range(2)}, order)
        return ours.weights.gradient

    monkeypatch.setattr(torch, "_foreach_add_", recording_add)
    direct = gradient()
    assert added == {torch.float32, torch.bfloat16}
    monkeypatch.setattr(learner, "STAGING_DEVICES", {"cpu"})
    assert torch.equal(gradient(), direct)
    assert added == {torch.float32}


def torchs_orthogonalisation(matrices):
    copies = [torch.zeros_like(each, dtype=torch.float32) for each in matrices]
    for each, matrix in zip(copies, matrices, strict=True):
        each.grad = matrix.float()
    torch.optim.Muon(copies, 1, weight_decay=0, momentum=0).step()
    return -torch.stack(copies) / max(1, matrices.shape[1] / matrices.shape[2]) ** 0.5


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("shape", [(48, 128), (128, 48)])
def test_orthogonalising_nears_the_polar_factor(dtype, shape):
    left, _, right = torch.linalg.svd(torch.randn(3, *shape), full_matrices=False)
    matrices = left * torch.logspace(-3, -4.3, 48) @ right
    found = optimizers.orthogonalise(matrices.to(dtype)).float()
    values = torch.linalg.svdvals(found)
    assert 0.7 < values.min() < values.max() < 1.3
    assert torch.cosine_similarity(found.flatten(1), (left @ right).flatten(1)).min() > 0.97
    assert not optimizers.orthogonalise(torch.zeros(1, *shape, dtype=dtype)).any()


@pytest.mark.parametrize(("name", "tolerance"), [("adam", 1e-4), ("muon", 0.03)])
def test_optimizers_equal_torchs(monkeypatch, name, tolerance):
    monkeypatch.setattr(optimizers, "orthogonalise", torchs_orthogonalisation)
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
