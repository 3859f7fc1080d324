"""The words of the generated corpus, from `lexicon.yaml`."""

from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml import YAML


@dataclass(frozen=True)
class Phrase:
    german: str
    english: str


@dataclass(frozen=True)
class Noun:
    article: str
    singular: str
    plural: str
    english: str
    english_plural: str


@dataclass(frozen=True)
class Verb:
    frame: str
    objects: str
    infinitive: str
    third: str
    participle: str
    english: str
    english_third: str
    english_past: str


@dataclass(frozen=True)
class Modal:
    singular: str
    plural: str
    english_third: str
    english: str


@dataclass(frozen=True)
class Lexicon:
    nouns: dict[str, list[Noun]]  # by kind
    adjectives: dict[str, list[Phrase]]  # by the kind of noun that they describe
    verbs: list[Verb]
    reports: list[Verb]
    modals: list[Modal]
    places: list[Phrase]
    past_times: list[Phrase]
    present_times: list[Phrase]
    conjunctions: list[Phrase]
    numbers: list[Phrase]


def load_lexicon() -> Lexicon:
    lists = YAML(typ="safe").load(Path(__file__).with_suffix(".yaml"))
    nouns, adjectives = lists.pop("nouns"), lists.pop("adjectives")
    return Lexicon(
        nouns={kind: [Noun(*row) for row in rows] for kind, rows in nouns.items()},
        adjectives={
            kind: [Phrase(*forms) for kinds, *forms in adjectives if kind in kinds.split()]
            for kind in nouns
        },
        verbs=[Verb(*row) for row in lists.pop("verbs")],
        reports=[Verb(*row) for row in lists.pop("reports")],
        modals=[Modal(*row) for row in lists.pop("modals")],
        **{name: [Phrase(*row) for row in rows] for name, rows in lists.items()},
    )
