import copy

import pytest
import torch

from stillhouse.model.search import beam, inference_weights
from stillhouse.model.search.hypothesis import length_limit
from stillhouse.model.search.searcher import Searcher
from stillhouse.model.sequences import END, PAD, START, UNKNOWN
from stillhouse.model.settings import Search, Variation
from tests.model.search import oracle
from tests.model.search.oracle import copying_model, member, random_model, random_sources

SWAPPED = Variation((1, 0), (1, 0))
HALF_SWAPPED = Variation((0, 1), (1, 0))


def exact(**settings):
    return Search(precision="float32", **settings)


def best_ids(found):
    return [hypotheses[0].ids for hypotheses in found]


def mixed_members(size=20):
    """Variations, seeds, architectures and tags, with a model's members apart."""
    first, second = random_model(1, size), random_model(2, size)
    other = random_model(3, size, width=24, heads=3, decoder_layers=1, norm="post", tie="all")
    return [
        member(first),
        member(second, HALF_SWAPPED),
        member(other, tags=(4, 5)),
        member(first, SWAPPED),
        member(second, tags=(4,)),
    ]


def favour(model, token, logit):
    """Makes the model give `token` a logit near `logit` whatever it has read."""
    model.decoder.norm.weight[0], model.decoder.norm.bias[0] = 0, 1
    model.output_embedding[token, 0] = logit
    return model


def assert_same(found, expected, tolerance=1e-4):
    assert [h.ids for h in found] == [ids for _, ids in expected]
    assert [h.score for h in found] == pytest.approx([s for s, _ in expected], abs=tolerance)


@pytest.fixture(params=["packed", "stacked"])
def layout(request, monkeypatch):
    """The stacked layout is a GPU's, and runs here as on a CPU without oneDNN."""
    if request.param == "stacked":
        monkeypatch.setattr(inference_weights.Hardware, "has_onednn", False)
        monkeypatch.setitem(beam._LOOK_EVERY, "cpu", 4)


@pytest.mark.parametrize(
    "shape",
    [{}, {"norm": "post", "tie": "all"}, {"tie": "output", "target_size": 11, "encoder_layers": 3}],
)
def test_cached_greedy_search_equals_uncached(shape, layout):
    members, sources = [member(random_model(**shape))], random_sources(5)
    found = Searcher(members, exact(beam=1)).search(sources)
    for source, (best,) in zip(sources, found, strict=True):
        assert best.ids == oracle.greedy(members, source, length_limit(len(source)))
        assert best.score == pytest.approx(oracle.score(members, source, best.ids, exact()), 1e-4)


@pytest.mark.parametrize(
    ("search", "n_best", "size"),
    [
        (exact(beam=4), 1, 20),
        (exact(beam=2, alpha=0), 1, 20),
        (exact(beam=3, length_penalty="gnmt", alpha=0.6), 3, 20),
        (exact(beam=5), 2, 300),
    ],
)
def test_cached_beam_search_equals_uncached(search, n_best, size, layout, monkeypatch):
    monkeypatch.setitem(beam._CHUNK, "cpu", 2000)
    members = [member(copying_model(size))]
    sources = random_sources(8, size, longest=6)
    found = Searcher(members, search).search(sources, n_best)
    assert len({len(ids) for ids in best_ids(found)}) > 1
    for source, hypotheses in zip(sources, found, strict=True):
        limit = length_limit(len(source))
        assert_same(hypotheses, oracle.beam(members, source, search, limit, n_best))


@pytest.mark.parametrize("n_best", [1, 7, 200])
@pytest.mark.parametrize("penalty", [{"alpha": 1.5}, {"length_penalty": "gnmt", "alpha": 0.6}])
def test_a_wide_beam_equals_exhaustive_search(penalty, n_best, monkeypatch):
    monkeypatch.setattr(beam, "length_limit", lambda _: 4)
    model, search = random_model(size=7), exact(beam=200, **penalty)
    members, sources = [member(model), member(model, SWAPPED)], random_sources(3, 7)
    found = Searcher(members, search).search(sources, n_best)
    for source, hypotheses in zip(sources, found, strict=True):
        assert_same(hypotheses, oracle.exhaustive(members, source, search, 4)[:n_best])


def test_an_ensemble_is_the_mean_of_its_members_probabilities(layout):
    members, sources, search = mixed_members(), random_sources(2, longest=2), exact(beam=3)
    found = Searcher(members, search).search(sources, 3)
    for source, hypotheses in zip(sources, found, strict=True):
        assert_same(hypotheses, oracle.beam(members, source, search, length_limit(len(source)), 3))


def test_a_variation_searches_like_a_model_with_its_layers_moved():
    model, sources = random_model(), random_sources(4)
    moved = copy.deepcopy(model)
    moved.decoder.layers = moved.decoder.layers[::-1]
    found = Searcher([member(model, HALF_SWAPPED)], exact()).search(sources)
    assert found == Searcher([member(moved)], exact()).search(sources)
    assert found != Searcher([member(model)], exact()).search(sources)


def test_default_precision_changes_scores_only_by_rounding(layout):
    members, sources = mixed_members(300), random_sources(4, 300)
    for source, (best,) in zip(sources, Searcher(members, Search()).search(sources), strict=True):
        expected = oracle.score(members, source, best.ids, exact())
        assert best.score == pytest.approx(expected, abs=0.03)


def test_a_sentence_translates_the_same_in_any_batch(layout):
    searcher = Searcher([member(copying_model())], exact(beam=3))
    sources = [*random_sources(20), [5] * 30]
    together = best_ids(searcher.search(sources))
    assert together == best_ids(searcher.search(sources, batch_size=1))
    assert together[::-1] == best_ids(searcher.search(sources[::-1], batch_size=6))


def test_threads_change_no_result_and_are_given_back():
    members, sources = [member(copying_model())], random_sources(12)
    before = torch.get_num_threads()
    one, three = (
        Searcher(members, Search(), threads=threads).search(sources, batch_size=3)
        for threads in (1, 3)
    )
    assert one == three
    assert torch.get_num_threads() == before


@pytest.mark.parametrize("search", [Search(beam=1), Search(beam=4), exact(beam=4)])
@pytest.mark.parametrize("logit", [10, 500])
def test_a_model_that_would_end_at_once_says_something(search, logit):
    members = [member(favour(random_model(), END, logit))]
    for ids in best_ids(Searcher(members, search).search(random_sources(3))):
        assert len(ids) == 1
        assert ids[0] > UNKNOWN


@pytest.mark.parametrize("logit", [-200, 40, 55, 80])
def test_extreme_logits_keep_exact_scores(logit):
    model = favour(random_model(), slice(None), logit)
    members, source = [member(favour(model, [END, 5, 6], abs(logit) * 1.5))], [7, 8]
    ((best,),) = Searcher(members, exact()).search([source])
    assert best.score == pytest.approx(oracle.score(members, source, best.ids, exact()), abs=1e-3)


@pytest.mark.parametrize("token", [PAD, START, UNKNOWN, 4])
def test_special_ids_and_tags_are_never_emitted(token):
    searcher = Searcher([member(favour(random_model(), token, 12))], Search(), banned=[4])
    for hypotheses in searcher.search(random_sources(2), 5):
        assert min(min(hypothesis.ids) for hypothesis in hypotheses) > 4


def test_a_model_that_never_ends_stops_at_each_sentences_own_limit(layout):
    searcher = Searcher([member(favour(random_model(), END, -30))], Search(beam=2))
    assert list(map(len, best_ids(searcher.search([[5], [5] * 6, []])))) == [13, 28, 10]


def test_later_training_does_not_reach_a_searcher(layout):
    model, sources = random_model(), random_sources(2)
    searcher = Searcher([member(model)], exact(beam=1))
    before = searcher.search(sources)
    for weight in model.parameters():
        weight += 1
    assert searcher.search(sources) == before


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError(), RuntimeError("DefaultCPUAllocator: can't allocate memory")]
)
def test_running_out_of_memory_retries_with_smaller_batches(error):
    searcher = Searcher([member(random_model())], exact(beam=2))
    sources, search_batch = random_sources(7), searcher._search
    expected = best_ids(searcher.search(sources))

    def within(most):
        def search(batch, n_best):
            if len(batch) > most:
                raise error
            return search_batch(batch, n_best)

        return search

    searcher._search = within(2)
    assert best_ids(searcher.search(sources)) == expected
    searcher._search = within(0)
    with pytest.raises(ValueError, match=r"too little memory.*smaller beam"):
        searcher.search(sources)


def test_mistakes_are_named():
    model = random_model()
    assert Searcher([member(model)], Search()).search([]) == []
    with pytest.raises(ValueError, match="n-best 3 must be from 1 to the beam, 2"):
        Searcher([member(model)], Search(beam=2)).search([[5]], 3)
    model.decoder.norm.bias[0] = torch.nan
    with pytest.raises(ValueError, match="not numbers"):
        Searcher([member(model)], Search()).search([[5]])


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
class TestOnGpu:
    @pytest.mark.parametrize("width", [1, 4])
    def test_ensemble_search_equals_the_cpus(self, width):
        copying = [member(copying_model(300), order) for order in (None, SWAPPED, HALF_SWAPPED)]
        members, search = [*copying, *mixed_members(300)], exact(beam=width)
        sources = random_sources(40, 300, longest=6)
        on_gpu = Searcher(members, search, "cuda").search(sources, width)
        on_cpu = Searcher(members, search, "cpu").search(sources, width)
        for found, expected in zip(on_gpu, on_cpu, strict=True):
            assert_same(found, [(h.score, h.ids) for h in expected])

    def test_samples_equal_the_cpus(self):
        members, sources = [member(copying_model(300))], random_sources(10, 300, longest=6)
        on_gpu, on_cpu = (
            Searcher(members, exact(samples=4), device).search(sources)
            for device in ("cuda", "cpu")
        )
        for found, expected in zip(on_gpu, on_cpu, strict=True):
            assert sorted(h.ids for h in found) == sorted(h.ids for h in expected)

    def test_bf16_is_repeatable_and_changes_scores_only_by_rounding(self):
        members, sources = mixed_members(300), random_sources(10, 300)
        searcher = Searcher(members, Search(), "cuda")
        found = searcher.search(sources)
        assert found == searcher.search(sources)
        for source, (best,) in zip(sources, found, strict=True):
            expected = oracle.score(members, source, best.ids, exact())
            assert best.score == pytest.approx(expected, abs=0.03)

    def test_a_full_gpu_is_survived(self):
        members = [member(random_model(size=30_000))]
        sources, searcher = (
            random_sources(600, 30_000, longest=1),
            Searcher(members, exact(), "cuda"),
        )
        expected = searcher.search(sources)
        torch.cuda.empty_cache()
        allowed = torch.cuda.memory_reserved() + 2**28
        failures = torch.cuda.memory_stats()["num_ooms"]
        torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
        try:
            found = searcher.search(sources)
        finally:
            torch.cuda.set_per_process_memory_fraction(1.0)
        assert torch.cuda.memory_stats()["num_ooms"] > failures
        assert [h.score for (h,) in found] == pytest.approx(
            [h.score for (h,) in expected], abs=1e-3
        )
