import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from stillhouse.evaluation import metrics, significance
from tests.report.experiments import garbled, sentences

METRICS = {"bleu": BLEU, "chrf": CHRF}
REFERENCES = sentences(150)
LINES = st.lists(st.sampled_from(["a", "b", "cd", "e."]), max_size=7).map(" ".join)


def statistics(name, hypotheses, references=REFERENCES):
    return np.array(METRICS[name]()._extract_corpus_statistics(hypotheses, [references]))


def compare(name, ours, theirs):
    scores = [metrics.METRICS[name].scores(s.sum(0, keepdims=True))[0] for s in (ours, theirs)]
    resampled = [significance.resample_sentences(metrics.METRICS[name], s) for s in (ours, theirs)]
    return significance.p_value(scores[0] - scores[1], resampled[0] - resampled[1])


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
    run = significance.resample_sentences(metrics.METRICS[name], statistics(name, hypotheses))
    resampled = significance.resample_seeds({(1,): run})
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


def test_resampled_seeds_have_the_standard_error_of_their_mean():
    scores = [30.0, 31.0, 35.0]
    runs = {(seed,): np.full(significance.RESAMPLES, x) for seed, x in enumerate(scores)}
    resampled = significance.resample_seeds(runs)
    assert resampled.mean() == pytest.approx(32, abs=0.15)
    assert resampled.std() == pytest.approx(np.std(scores, ddof=1) / np.sqrt(3), rel=0.06)
