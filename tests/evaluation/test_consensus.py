import random
from statistics import fmean

import pytest
from sacrebleu.metrics import CHRF

from stillhouse.evaluation.consensus import expected_chrf


@pytest.mark.parametrize("seed", range(30))
def test_it_equals_sacrebleus_mean_over_all_pairs(seed):
    numbers = random.Random(seed)
    lengths = numbers.choices([0, 1, 2, 5, 6, 40], k=numbers.randint(1, 6))
    texts = ["".join(numbers.choices("aab +ñ語😀", k=length)) for length in lengths]
    expected = [fmean(CHRF().sentence_score(a, [b]).score / 100 for b in texts) for a in texts]
    assert list(expected_chrf(texts)) == pytest.approx(expected, abs=1e-6)
