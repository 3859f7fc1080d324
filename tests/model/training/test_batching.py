from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from stillhouse.model.sequences import END, PAD, START, Sequences
from stillhouse.model.training.batching import Batches, Pairs

SENTENCES = st.lists(st.integers(4, 9), max_size=40)
CORPORA = st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1, max_size=12)


def as_pairs(corpus, **options):
    return Pairs(*(Sequences.of(side) for side in zip(*corpus, strict=True)), **options)


def epoch(batches, number):
    return [batches.batch(number * len(batches) + place) for place in range(len(batches))]


def rows(batches):
    return [
        tuple(tuple(np.trim_zeros(side, "b").tolist()) for side in pair)
        for batch in batches
        for pair in zip(batch.source, batch.target, strict=True)
    ]


@settings(max_examples=30)
@given(CORPORA, CORPORA, st.integers(8, 100))
def test_an_epoch_holds_each_pair_once_within_the_token_limit(first, second, limit):
    batches = epoch(Batches([as_pairs(first, tags=(20, 21)), as_pairs(second)], limit, 1), 1)
    expected = [((20, 21, *source, END), (START, *target, END)) for source, target in first]
    expected += [((*source, END), (START, *target, END)) for source, target in second]
    assert sorted(rows(batches)) == sorted(expected)
    assert sum(batch.tokens for batch in batches) == sum(len(row[1]) - 1 for row in expected)
    for batch in batches:
        assert len(batch.source) == 1 or batch.source.size <= limit
        assert (batch.source[:, 0] != PAD).all()


def test_oversampling_repeats_a_corpus_evenly_to_the_largest_size():
    small = as_pairs([([token], [4]) for token in (5, 6, 7)], oversample=True)
    batches = Batches([small, as_pairs([([4], [4])] * 10)], 8, 1)
    counts = Counter(source[0] for source, _ in rows(epoch(batches, 0)))
    assert counts.pop(4) == 10
    assert sorted(counts.values()) == [3, 3, 4]


def test_order_follows_from_seed_and_epoch_alone():
    mix = [as_pairs([([token], [token]) for token in range(4, 60)])]
    batches = Batches(mix, 16, 1)
    first, second = rows(epoch(batches, 0)), rows(epoch(batches, 1))
    assert first != second
    assert rows(epoch(Batches(mix, 16, 1), 1)) == second
    assert rows(epoch(Batches(mix, 16, 2), 1)) != second
