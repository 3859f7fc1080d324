"""Which tags start the sources of each corpus."""

from collections.abc import Mapping, Sequence

from stillhouse.backends.folder import Direction
from stillhouse.errors import UserError
from stillhouse.plan.steps import Languages


def tag_slots(corpora: Mapping[str, Languages], two_way: bool) -> list[tuple[str, str]]:
    """The tags that a vocabulary reserves, used or not, so that a grid over tags shares it."""
    targets = list(dict.fromkeys(target for _, target in corpora.values()))
    domains = [("domain", name) for name in corpora] if len(corpora) > 1 else []
    sources = [source for source, _ in corpora.values()] if two_way else []
    tagged = (targets if len(targets) > 1 else []) + sources
    return domains + [("target", language) for language in dict.fromkeys(tagged)]


def fresh_directions(
    uses: Mapping[str, Languages], slots: Sequence[tuple[str, str]], domain_tags: bool
) -> dict[str, Direction]:
    by_domain = domain_tags and len(uses) > 1
    by_target = len({target for _, target in uses.values()}) > 1
    directions = {}
    for name, languages in uses.items():
        tags = [("domain", name)] * by_domain + [("target", languages[1])] * by_target
        slots_of = tuple(slots.index(tag) for tag in tags)
        directions[name] = Direction(languages, name if by_domain else None, slots_of)
    return directions


def backward(direction: Direction, slots: Sequence[tuple[str, str]]) -> Direction:
    """The reverse direction. It always has a target tag, so the forward one needs no new tag."""
    source, target = direction.languages
    domain = [slot for slot in direction.tags if slots[slot][0] == "domain"]
    return Direction((target, source), direction.domain, (*domain, slots.index(("target", source))))


def inherited_directions(
    uses: Mapping[str, Languages], parents: Sequence[Direction], domain_tags: bool
) -> dict[str, Direction]:
    """A parent's vocabulary is fixed, so each corpus takes the tags of its nearest direction."""
    directions = {}
    for name, languages in uses.items():
        nearest = max(
            parents,
            key=lambda d: (
                d.languages[1] == languages[1],
                d.domain == name,
                d.languages == languages,
            ),
        )
        directions[name] = Direction(languages, nearest.domain and name, nearest.tags)
    owners: dict[tuple[int, ...], str] = {}
    for name, direction in directions.items():
        other = owners.setdefault(direction.tags, name)
        if other != name and (domain_tags or uses[other][1] != uses[name][1]):
            raise UserError(
                f"the parent has no tags that tell `{other}` from `{name}`. Train it on both, "
                "or use one target language and no `domain_tags`."
            )
    return directions
