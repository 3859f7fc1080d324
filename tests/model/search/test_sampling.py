import math
from collections import Counter

import pytest
import torch

from stillhouse.model.search.hypothesis import TOP_K, length_limit
from stillhouse.model.search.searcher import Searcher
from stillhouse.model.sequences import END, PAD, START, UNKNOWN
from stillhouse.model.settings import Search
from tests.model.search import oracle
from tests.model.search.oracle import member, random_model, random_sources


def sampler(members, samples):
    return Searcher(members, Search(precision="float32", samples=samples))


def test_samples_have_the_scores_of_an_uncached_ensemble_and_keep_the_limit():
    members, sources = [member(random_model(1)), member(random_model(2))], random_sources(3)
    for source, samples in zip(sources, sampler(members, 6).search(sources), strict=True):
        assert len(samples) == 6
        assert len({tuple(each.ids) for each in samples}) > 1
        for each in samples:
            assert 0 < len(each.ids) <= length_limit(len(source))
            expected = oracle.score(members, source, each.ids, Search())
            assert each.score == pytest.approx(expected, abs=1e-4)


def test_first_tokens_follow_the_models_likeliest_few():
    model, source = random_model(), [5, 6]
    (samples,) = sampler([member(model)], 200).search([source])
    logits = model(torch.tensor([[*source, END]]), torch.tensor([[START]]))[0, 0].detach()
    logits[[PAD, START, END, UNKNOWN]] = -math.inf
    best, ids = logits.topk(TOP_K)
    counts = Counter(each.ids[0] for each in samples)
    assert set(counts) <= set(ids.tolist())
    assert [counts[n] for n in ids.tolist()] == pytest.approx(200 * best.softmax(0).numpy(), abs=2)


def test_a_sentence_gets_the_same_samples_alone():
    searcher, sources = sampler([member(random_model())], 4), random_sources(12)
    together = [[each.ids for each in found] for found in searcher.search(sources)]
    assert [[each.ids for each in searcher.search([ids])[0]] for ids in sources] == together
