"""The kinds of step. Each is a rule, a script, and a folder `work/<kind>/<key>/`.

A step's key is a hash of its settings and its inputs' keys. Equal steps therefore run once, and a
changed setting or data file renames exactly the steps that depend on it. Each docstring lists the
step's files; `S` and `T` stand for the two language codes.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from stillhouse.corpora.settings import Cleaning, Origin
from stillhouse.folder import Direction
from stillhouse.model.settings import Architecture, Permutation, Search, Training
from stillhouse.text.settings import Text

Languages = tuple[str, str]
T = TypeVar("T")
UNKEYED = {"keyed": False}


@dataclass(frozen=True, eq=False)
class Step:
    label: str = field(metadata=UNKEYED)  # for people; the first user of a shared step names it

    @classmethod
    def kind(cls) -> str:
        return cls.__name__.lower()

    @cached_property
    def recipe(self) -> dict[str, Any]:
        """All that the step's result depends on."""
        return {"kind": self.kind(), **_plain_fields(self)}

    @cached_property
    def key(self) -> str:
        return digest(self.recipe)

    @cached_property
    def inputs(self) -> list["Step"]:
        return list({step.key: step for step in _find(Step, _keyed_values(self))}.values())

    @property
    def local_files(self) -> list["LocalFile"]:
        return list(_find(LocalFile, _keyed_values(self)))


@dataclass(frozen=True)
class LocalFile:
    """A user's file or folder. It counts by content, whatever its name or date."""

    path: str = field(metadata=UNKEYED)
    sha256: str


@dataclass(frozen=True, eq=False)
class Download(Step):
    """The file, under its `name`."""

    dataset: str
    name: str
    url: str | None
    sha256: str | None


@dataclass(frozen=True, eq=False)
class Read(Step):
    """`train`, `dev` and `test` `.S` and `.T` as read. `train` keeps the pairs split from it."""

    origin: Origin = field(metadata=UNKEYED)
    reading: dict[str, Any]  # the origin without its paths
    downloads: tuple[Download, ...]
    local: tuple[LocalFile, ...]
    draws: tuple[str, ...]  # the sets that are split from `train`: only those that some step needs

    @property
    def languages(self) -> Languages:
        return self.origin.languages


@dataclass(frozen=True, eq=False)
class Clean(Step):
    """`train.S`, `train.T`, and `cleaning.json`: {read, kept, dropped: {reason: count}}."""

    corpus: Read
    cleaning: Cleaning
    sample: int | None
    skip: int
    held_out: tuple[Read, ...]

    @property
    def languages(self) -> Languages:
        return self.corpus.languages


@dataclass(frozen=True, eq=False)
class Tokenise(Step):
    """`train.S` and `train.T`, as tokens between spaces."""

    corpus: "Clean | Distil"
    style: str
    lowercase: bool

    @property
    def languages(self) -> Languages:
        return self.corpus.languages


@dataclass(frozen=True, eq=False)
class Bpe(Step):
    """A vocabulary's files."""

    corpora: tuple[Tokenise, ...]
    text: Text
    tags: int


@dataclass(frozen=True, eq=False)
class Encode(Step):
    """`source` and `target`, as `Sequences`."""

    corpus: Tokenise
    vocabulary: "Bpe | Adopt"


@dataclass(frozen=True)
class Part:
    """One corpus of a training mix."""

    corpus: Encode
    direction: Direction
    oversample: bool
    backward: Literal[True] | None = None  # its targets are the sources


@dataclass(frozen=True, eq=False)
class Train(Step):
    """One stage: a model folder, with `history.json` beside the model's own files.

    The history is {hardware, threads, seconds, updates, chosen_updates: [..], validations:
    [{update, epoch, seconds, train_loss, dev_loss, dev_bleu}], settings}. A stage with a parent has
    a validation at update 0, whose `train_loss` is null.
    """

    vocabulary: "Bpe | Adopt"
    architecture: Architecture
    permutation: Permutation | None
    training: Training
    mix: tuple[Part, ...]  # the dev set is translated in the first part's direction
    dev: Read
    parent: "Train | Adopt | None"
    seed: int

    @property
    def directions(self) -> tuple[Direction, ...]:
        return tuple(dict.fromkeys(part.direction for part in self.mix))


@dataclass(frozen=True, eq=False)
class Adopt(Step):
    """A copy of a model folder from outside the experiment."""

    folder: LocalFile


@dataclass(frozen=True, eq=False)
class Choose(Step):
    """The winning teacher's model folder, with `choice.json`: {winner: index, dev_bleu: [..]}."""

    teachers: tuple["Train | Adopt", ...]
    student_scores: tuple["Score", ...]  # on dev, one for each teacher


@dataclass(frozen=True, eq=False)
class Export(Step):
    """An int8 CTranslate2 model folder."""

    model: "Train | Adopt | Choose"
    shortlist: tuple[Encode, ...]  # the pairs that a shortlist is learned from, if it has one


Model = Train | Adopt | Choose | Export


@dataclass(frozen=True, eq=False)
class Translate(Step):
    """`translations.txt`, `tokens.txt` (classic models only), and `decoding.json`.

    That is {lines, seconds, hardware, threads, parameters, bytes, variations: [[{encoder,
    decoder}, ..] for each model]}. The seconds leave out loading.
    """

    models: tuple[Model, ...]
    search: Search
    variations: tuple[int, ...]  # positions in each model's list of variations
    corpus: Read | Clean
    split: str
    domain: str | None
    shard: int = 0  # takes lines shard, shard + shards, ..
    shards: int = 1
    backward: Literal[True] | None = None  # translates the corpus's targets

    @property
    def languages(self) -> Languages:
        source, target = self.corpus.languages
        return (target, source) if self.backward else (source, target)


@dataclass(frozen=True, eq=False)
class Distil(Step):
    """`train.S`, `train.T`, `cleaning.json`, and `closeness.json`: {pairs, bleu, identical}.

    Closeness is to the original references, where translations replace some. `identical` is a
    share from 0 to 1.
    """

    corpus: Clean
    translations: tuple[Translate, ...] | LocalFile
    encoding: str | None = None  # of the file

    @property
    def backward(self) -> bool:
        return isinstance(self.translations, tuple) and bool(self.translations[0].backward)

    @property
    def replaces_references(self) -> bool:
        return not (self.backward or self.corpus.corpus.origin.monolingual)

    @property
    def languages(self) -> Languages:
        return self.corpus.languages


@dataclass(frozen=True, eq=False)
class Score(Step):
    """`score.json`, and the sentence statistics that intervals and paired tests need."""

    translation: Translate


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def _keyed_values(record: Any) -> dict[str, Any]:
    if isinstance(record, BaseModel):
        return dict(record)
    return {f.name: getattr(record, f.name) for f in fields(record) if f.metadata != UNKEYED}


def _plain_fields(record: Any) -> dict[str, Any]:
    # Unset values are left out, so that a new optional setting renames no finished step.
    return {name: _plain(v) for name, v in _keyed_values(record).items() if v is not None}


def _plain(value: Any) -> Any:
    if isinstance(value, Step):
        return f"{value.kind()}/{value.key}"
    if isinstance(value, BaseModel) or is_dataclass(value):
        return _plain_fields(value)
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


def _find(kind: type[T], value: Any) -> Iterator[T]:
    if isinstance(value, kind):
        yield value
    elif isinstance(value, Part):
        yield from _find(kind, value.corpus)
    elif isinstance(value, dict | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _find(kind, item)
