from collections import Counter
from itertools import permutations

import pytest

from stillhouse.model.permutation import check, count_variations, draw, variations
from stillhouse.model.settings import PRESETS, Architecture, Permutation, Variation

ARCHITECTURE = Architecture(encoder_layers=5, decoder_layers=2)
POOLED = Permutation(encoder_pools=(1, 3, 1))
VALID = {
    Variation((0, *middle, 4), decoder)
    for middle in permutations((1, 2, 3))
    for decoder in permutations((0, 1))
}
NATURAL = Variation((0, 1, 2, 3, 4), (0, 1))


def test_draws_are_uniform_and_stay_within_pools():
    counts = Counter(draw(POOLED, ARCHITECTURE, 1, update) for update in range(6000))
    assert counts.keys() == VALID
    chi_square = sum((count - 500) ** 2 / 500 for count in counts.values())
    assert chi_square < 31.3  # p = 0.001 at 11 degrees of freedom


def test_variations_are_distinct_nested_and_begin_with_the_natural_order():
    everything = variations(POOLED, ARCHITECTURE, 1, 12)
    assert set(everything) == VALID
    assert everything[0] == NATURAL
    assert all(variations(POOLED, ARCHITECTURE, 1, n) == everything[:n] for n in range(12))
    assert variations(POOLED, ARCHITECTURE, 2, 12) != everything
    assert count_variations(Permutation(), PRESETS["iwslt"]) == 518_400


def test_saved_models_keep_their_variations():
    assert variations(Permutation(), PRESETS["tiny"], 1, 2)[1] == Variation(
        (3, 1, 0, 2), (3, 1, 2, 0)
    )


@pytest.mark.parametrize("listed", [None, (Variation((4, 3, 2, 1, 0), (1, 0)), NATURAL)])
def test_set_order_trains_and_translates_with_its_list_alone(listed):
    permutation = Permutation("set", variations=listed)
    count = len(listed) if listed else 5
    members = variations(permutation, ARCHITECTURE, 1, count)
    assert {draw(permutation, ARCHITECTURE, 1, update) for update in range(99)} == set(members)
    assert listed is None or members == list(listed)
    with pytest.raises(ValueError, match=f"only {count}"):
        variations(permutation, ARCHITECTURE, 1, count + 1)


def test_a_plain_model_has_one_variation():
    assert variations(None, ARCHITECTURE, 1, 1) == [NATURAL]
    with pytest.raises(ValueError, match="without layer permutation"):
        variations(None, ARCHITECTURE, 1, 2)


@pytest.mark.parametrize(
    ("permutation", "message"),
    [
        (Permutation(encoder_pools=(2, 2)), "add up to its 5 layers"),
        (Permutation(decoder_pools=(3, -1)), "positive"),
        (Permutation("set", (1, 3, 1), set_size=13), "only 12"),
        (Permutation("random", variations=(NATURAL,)), "order: set"),
        (Permutation("set", variations=(NATURAL, NATURAL)), "only once"),
        (Permutation("set", variations=(Variation((1, 2, 3, 4, 5), (0, 1)),)), "0 to 4"),
        (Permutation("set", (1, 4), variations=(Variation((1, 0, 2, 3, 4), (0, 1)),)), "its pool"),
    ],
)
def test_mistakes_are_named(permutation, message):
    with pytest.raises(ValueError, match=message):
        check(permutation, ARCHITECTURE)
