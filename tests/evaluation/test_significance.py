from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.significance import PairedTest

from stillhouse.config.tables import Table
from stillhouse.evaluation import metrics, significance
from tests.report.experiments import garbled, sentences

METRICS = {"bleu": BLEU, "chrf": CHRF, "chrf++": partial(CHRF, word_order=2), "ter": TER}
REFERENCES = sentences(150)
LINES = st.lists(st.sampled_from(["a", "b", "cd", "e."]), max_size=7).map(" ".join)


def statistics(name, hypotheses, references=REFERENCES):
    return np.array(METRICS[name]()._extract_corpus_statistics(hypotheses, [references]))


def compare(name, ours, theirs):
    scores = [metrics.METRICS[name].scores(s.sum(0, keepdims=True))[0] for s in (ours, theirs)]
    resampled = [significance.resample_sentences(metrics.METRICS[name], s) for s in (ours, theirs)]
    return significance.p_value(*map(significance.Sample, scores, resampled))


@pytest.mark.parametrize("name", METRICS)
@given(pairs=st.lists(st.tuples(LINES, LINES), min_size=1, max_size=3))
def test_the_vectorised_formulas_equal_sacrebleus(name, pairs):
    hypotheses, references = map(list, zip(*pairs, strict=True))
    counts = statistics(name, hypotheses, references).sum(0, keepdims=True)
    expected = METRICS[name]().corpus_score(hypotheses, [references]).score
    assert metrics.METRICS[name].scores(counts)[0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", METRICS)
def test_one_runs_interval_equals_sacrebleus_whatever_the_environment(name, monkeypatch):
    hypotheses = garbled(REFERENCES, 0.2, 1)
    monkeypatch.delenv("SACREBLEU_SEED", raising=False)
    theirs = METRICS[name]().corpus_score(hypotheses, [REFERENCES], n_bootstrap=1000)
    monkeypatch.setenv("SACREBLEU_SEED", "0")
    significance._draws.cache_clear()
    resampled = significance.resample_sentences(metrics.METRICS[name], statistics(name, hypotheses))
    low, high = significance.interval(resampled)
    assert (resampled.mean(), (high - low) / 2) == pytest.approx(
        (theirs._mean, theirs._ci), abs=1e-3
    )


@pytest.mark.parametrize("name", METRICS)
def test_identical_systems_have_p_1(name):
    same = statistics(name, garbled(REFERENCES, 0.2, 1))
    assert compare(name, same, same.copy()) == 1


def test_one_better_sentence_is_not_significant():
    worse = garbled(REFERENCES, 0.3, 1)
    better = [REFERENCES[0], *worse[1:]]
    assert better != worse
    assert compare("bleu", statistics("bleu", better), statistics("bleu", worse)) > 0.3


def test_p_values_agree_with_sacrebleus_randomisation_test():
    systems = [(str(n), garbled(REFERENCES, 0.2 + n / 50, n)) for n in range(5)]
    test = PairedTest(systems, {"BLEU": BLEU()}, [REFERENCES], test_type="ar", n_samples=2000)
    theirs = [result.p_value for result in test()[1]["BLEU"][1:]]
    baseline, *others = (statistics("bleu", lines) for _, lines in systems)
    assert min(theirs) < 0.01 < 0.2 < max(theirs)
    assert [compare("bleu", other, baseline) for other in others] == pytest.approx(theirs, abs=0.05)


def marked(seeds, deviation, sentence_error, gain=0, trials=2000):
    """The share of simulated experiments in which two trained systems are told apart."""
    generator = np.random.default_rng(0)
    moves = sentence_error * significance._normal_quantiles()
    count = 0
    for _ in range(trials):
        samples = []
        for name, runs, luck in zip("ab", seeds, (1, 0), strict=True):
            mean = luck * generator.normal(gain, sentence_error)
            scores = generator.normal(mean, deviation, runs)
            spread = scores.std(ddof=1) if runs > 1 else Table().seed_deviation
            value = scores.mean()
            samples.append(significance.Sample(value, value + luck * moves, {name}, runs, spread))
        count += significance.p_value(*samples) < significance.LEVEL
    return count / trials


@pytest.mark.parametrize("seeds", [(1, 1), (2, 2), (3, 3), (5, 5), (1, 3), (2, 5)])
def test_at_most_6_percent_of_equal_systems_are_marked(seeds):
    noises = [(0, 0.4), (0.3, 0.4), (1, 0.4), (1, 0.05)]
    shares = [marked(seeds, deviation, error) for deviation, error in noises]
    assert max(shares) <= 0.06
    assert max(shares) > 0.04 or seeds[0] != seeds[1]  # and the test is no stricter than it says


@pytest.mark.parametrize(("seeds", "gain"), [(1, 4), (2, 3), (3, 2), (5, 1.5)])
def test_real_differences_are_marked(seeds, gain):
    assert marked((seeds, seeds), 0.3, 0.4, gain, trials=200) > 0.85


def test_without_different_trainings_only_the_sentences_count():
    moves = 0.2 * significance._normal_quantiles()

    def p_value(ours, theirs):
        return significance.p_value(
            significance.Sample(31, 31 + moves, frozenset(ours), 1, 1),
            significance.Sample(30, 30 + 0 * moves, frozenset(theirs), 1, 1),
        )

    assert p_value("", "") == p_value("a", "a") < 0.01
    # The normal distribution's tails beyond 1 / sqrt(0.04 + 1), and 1 / sqrt(0.04 + 2).
    assert (p_value("a", ""), p_value("a", "b")) == pytest.approx((0.327, 0.484), abs=0.005)
