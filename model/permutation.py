"""Which layer orders are valid, and drawing them. Draws are hashes, so no library can move them."""

import hashlib
from math import factorial, prod

from .settings import Architecture, Permutation, Variation


def natural_order(architecture: Architecture) -> Variation:
    return Variation(
        tuple(range(architecture.encoder_layers)), tuple(range(architecture.decoder_layers))
    )


def check(permutation: Permutation, architecture: Architecture) -> None:
    """Raises ValueError, with the fix, if the permutation does not fit the architecture."""
    natural = natural_order(architecture)
    for stack, pools in zip(("encoder", "decoder"), _pools(permutation, architecture), strict=True):
        depth = len(getattr(natural, stack))
        if sum(pools) != depth or min(pools) < 1:
            raise ValueError(
                f"the {stack}'s pools {list(pools)} must be positive sizes that add up to its "
                f"{depth} layers, such as [{depth}]"
            )
        for variation in permutation.variations or ():
            _check_order(stack, getattr(variation, stack), pools)
    if permutation.variations is not None:
        if permutation.order != "set":
            raise ValueError("a list of variations needs `order: set`")
        if not 0 < len(permutation.variations) == len(set(permutation.variations)):
            raise ValueError("list at least one variation, and each only once")
    elif permutation.order == "set":
        valid = _count_valid(permutation, architecture)
        if permutation.set_size > valid:
            raise ValueError(
                f"set_size is {permutation.set_size}, but these pools allow only {valid} "
                "variations: lower it, or use larger pools"
            )


def count_variations(permutation: Permutation | None, architecture: Architecture) -> int:
    """How many variations a model trained this way can translate with."""
    if permutation is None:
        return 1
    if permutation.order == "set":
        return len(permutation.variations) if permutation.variations else permutation.set_size
    return _count_valid(permutation, architecture)


def variations(
    permutation: Permutation | None, architecture: Architecture, seed: int, count: int
) -> list[Variation]:
    """The model's first `count` variations. Unless the user lists them, the natural order leads."""
    if permutation is None:
        if count > 1:
            raise ValueError(
                f"{count} variations were asked of a model trained without layer permutation: "
                "ask for 1, or train it with `permute`"
            )
        return [natural_order(architecture)][:count]
    available = count_variations(permutation, architecture)
    if count > available:
        raise ValueError(f"{count} variations were asked of a model that has only {available}")
    if permutation.variations:
        return list(permutation.variations[:count])
    valid = _count_valid(permutation, architecture)
    moved: dict[int, int] = {}  # a Fisher-Yates shuffle of range(valid), without the list
    for place in range(1, count):
        other = place + _uniform(valid - place, f"ensemble {seed} {place}")
        moved[place], moved[other] = moved.get(other, other), moved.get(place, place)
    return [_numbered(moved.get(place, 0), permutation, architecture) for place in range(count)]


def draw(
    permutation: Permutation | None, architecture: Architecture, seed: int, turn: int
) -> Variation:
    """The variation of a run's n-th pass: the same in every process, and after a resume."""
    if permutation is None:
        return natural_order(architecture)
    number = _uniform(count_variations(permutation, architecture), f"update {seed} {turn}")
    if permutation.order == "set":
        return variations(permutation, architecture, seed, number + 1)[number]
    return _numbered(number, permutation, architecture)


def _pools(permutation: Permutation, architecture: Architecture) -> list[tuple[int, ...]]:
    return [
        permutation.encoder_pools or (architecture.encoder_layers,),
        permutation.decoder_pools or (architecture.decoder_layers,),
    ]


def _count_valid(permutation: Permutation, architecture: Architecture) -> int:
    return prod(factorial(size) for pools in _pools(permutation, architecture) for size in pools)


def _check_order(stack: str, order: tuple[int, ...], pools: tuple[int, ...]) -> None:
    pool_of = [pool for pool, size in enumerate(pools) for _ in range(size)]
    if sorted(order) != list(range(len(pool_of))):
        raise ValueError(
            f"the {stack} order {list(order)} must name each of 0 to {len(pool_of) - 1} once"
        )
    if [pool_of[layer] for layer in order] != pool_of:
        raise ValueError(
            f"the {stack} order {list(order)} moves a layer out of its pool: "
            f"shuffle only within the pools {list(pools)}"
        )


def _uniform(limit: int, key: str) -> int:
    digest = hashlib.shake_256(key.encode()).digest(limit.bit_length() // 8 + 16)
    return int.from_bytes(digest) % limit


def _numbered(number: int, permutation: Permutation, architecture: Architecture) -> Variation:
    """Reads `number` as one choice of layer per place, so that 0 is the natural order."""
    orders = []
    for pools in _pools(permutation, architecture):
        order: list[int] = []
        for size in pools:
            left = list(range(len(order), len(order) + size))
            while left:
                number, choice = divmod(number, len(left))
                order.append(left.pop(choice))
        orders.append(tuple(order))
    return Variation(*orders)
