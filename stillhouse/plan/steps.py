"""The kinds of step. Each is a rule, a script, and a folder `work/<kind>/<key>/`.

A step's key is a hash of its settings and its inputs' keys. Equal steps therefore run once, and a
changed setting or data file renames exactly the steps that depend on it. Each docstring lists the
step's files; `S` and `T` stand for the two language codes.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, dataclass_transform

from pydantic import BaseModel

from stillhouse.backends.folder import Direction
from stillhouse.backends.pretrained.record import Pretrained
from stillhouse.corpora.settings import Cleaning, Origin
from stillhouse.evaluation.metrics import STANDARD
from stillhouse.files import digest, user_path
from stillhouse.model.settings import Architecture, Permutation, Search, Training, stored
from stillhouse.text.settings import Text

Languages = tuple[str, str]
UNKEYED = {"keyed": False}


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
class _Frozen:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)


class Step(_Frozen):
    label: str = field(metadata=UNKEYED)  # for people; the first user of a shared step names it
    # Raise a kind's version when it comes to write other files for the same settings and inputs.
    version: ClassVar[int] = 1
    is_corpus: ClassVar[bool] = False  # its files are `<split>.<language>`

    @classmethod
    def kind(cls) -> str:
        return cls.__name__.lower()

    @cached_property
    def definition(self) -> dict[str, Any]:
        """All that the step's result depends on."""
        version = {"version": self.version} if self.version > 1 else {}
        return {"kind": self.kind(), **version, **_plain_fields(self)}

    @cached_property
    def key(self) -> str:
        return digest(self.definition)

    @property
    def reference(self) -> str:
        return f"{self.kind()}/{self.key}"

    @property
    def sources(self) -> list["Step"]:
        """The steps whose files its result follows from."""
        return self.inputs

    @cached_property
    def inputs(self) -> list["Step"]:
        return [step for step, _ in self._inputs.values()]

    def inputs_in(self, name: str) -> list["Step"]:
        return [step for step, named in self._inputs.values() if named == name]

    def inputs_among(self, names: Container[str]) -> list["Step"]:
        values = tuple(value for name, value in _keyed_values(self).items() if name in names)
        return list(_find(Step, values))

    @cached_property
    def _inputs(self) -> dict[str, tuple["Step", str]]:
        """Each once, with a field that names it."""
        named = _keyed_values(self).items()
        return {step.key: (step, name) for name, value in named for step in _find(Step, value)}

    @property
    def local_files(self) -> list["LocalFile"]:
        return list(_find(LocalFile, _keyed_values(self)))


@dataclass(frozen=True)
class LocalFile:
    """A user's file or folder. It counts by content, whatever its name or date."""

    path: str = field(metadata=UNKEYED)
    sha256: str


class Download(Step):
    """The file, under its `name`."""

    dataset: str
    name: str
    url: str | None
    sha256: str | None


class Read(Step):
    """`train`, `dev` and `test` `.S` and `.T` as read. `train` keeps the pairs drawn from it.

    `places.tsv` has each training pair's file, row and fault, and `notes.json` its runs of them.
    """

    origin: Origin = field(metadata=UNKEYED)
    reading: dict[str, Any]  # the origin without its paths
    downloads: tuple[Download, ...]
    local: tuple[LocalFile, ...]
    draws: tuple[str, ...]  # the sets that are split from `train`: only those that some step needs
    cleaning: Cleaning
    learned: tuple[LocalFile, ...] | None = None  # fingerprints of sentences that are not drawn
    similarity: "Similarity | None" = None
    reverses: "Read | None" = None  # it is a copy of that one, with the languages the other way
    version = 2
    is_corpus = True

    @property
    def languages(self) -> Languages:
        return self.origin.languages

    @property
    def file_names(self) -> list[str]:
        return [str(user_path(file.path)) for file in self.local]


class Similarity(Step):
    """`ranks.npy`: how a sentence encoder ranks each training pair among decoys."""

    corpus: Read
    encoder: str
    weights: LocalFile | None  # if the encoder is a folder


class FromCorpus(Step):
    is_corpus = True
    corpus: Any

    @property
    def languages(self) -> Languages:
        return self.corpus.languages


class Clean(FromCorpus):
    """`train.S`, `train.T`, `dropped.tsv`, and `cleaning.json`: {read, kept, dropped, ...}.

    Like a distilled corpus, it also has the fingerprints of its sentences.
    """

    corpus: Read
    cleaning: Cleaning
    sample: int | None
    skip: int
    held_out: tuple[Read, ...]
    version = 2


class Tokenise(FromCorpus):
    """`train.S` and `train.T`, as tokens between spaces."""

    corpus: "Clean | Distil"
    style: str
    lowercase: bool


class Bpe(Step):
    """A vocabulary's files."""

    corpora: tuple[Tokenise, ...]
    text: Text
    tags: int


class Encode(Step):
    """`source` and `target`, as `Sequences`."""

    corpus: Tokenise
    vocabulary: "Bpe | Import"


@dataclass(frozen=True)
class Part:
    """One corpus of a training mix."""

    corpus: "Encode | Clean | Distil"  # text for a pretrained model, which has its own subwords
    direction: Direction
    oversample: bool
    backward: Literal[True] | None = None  # its targets are the sources


class Train(Step):
    """One stage: a model folder, with `history.json` beside the model's own files.

    The history is {hardware, threads, seconds, updates, chosen_updates: [..], validations:
    [{update, epoch, seconds, train_loss, dev_loss, dev_bleu, dev_scores}], settings, losses}. A
    stage with a parent has a validation at update 0, whose `train_loss` is null.
    """

    vocabulary: "Bpe | Import | None"  # None, like the architecture, for a pretrained model
    architecture: Architecture | None
    permutation: Permutation | None
    training: Training
    mix: tuple[Part, ...]  # the dev set is translated in the first part's direction
    dev: Read
    parent: "Train | Import | None"
    seed: int
    pretrained: Pretrained | None = None  # set if the parent is a pretrained model
    version = 2

    @property
    def directions(self) -> tuple[Direction, ...]:
        return tuple(dict.fromkeys(part.direction for part in self.mix))


class Import(Step):
    """A copy of a model folder from outside the experiment, or of a pretrained model."""

    folder: LocalFile  # or `hf:NAME@COMMIT`
    pretrained: Pretrained | None = None

    @classmethod
    def kind(cls) -> str:
        return "adopt"  # no rule can be called `import`


class Choose(Step):
    """The winning teacher's model folder, with `choice.json`.

    That is {winner: index, metric, dev_<metric>: [..], why}. `why` says why it is not BLEU.
    """

    teachers: tuple["Train | Import", ...]
    student_scores: tuple["Score", ...]  # on dev, one for each teacher
    metric: str | None = None  # None for BLEU, or chrF where that means little
    lowest: Literal[True] | None = None  # the lowest score wins


class Export(Step):
    """An int8 CTranslate2 model folder."""

    model: "Train | Import | Choose"
    shortlist: tuple[Encode, ...]  # the pairs that a shortlist is learned from, if it has one
    version = 3


Model = Train | Import | Choose | Export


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
    raw: Literal[True] | None = None  # gives the model each line as it is
    perturbation: str | None = None  # of the lines, for the robustness table
    tuned: "Tune | None" = None  # its choice takes the place of `search`
    version = 3

    @property
    def languages(self) -> Languages:
        source, target = self.corpus.languages
        return (target, source) if self.backward else (source, target)


class Tune(Translate):
    """In place of those files: `search.json`, the best search on dev, and `tuning.json`.

    That is {lines, metrics, scores: {search: the mean of the metrics}}.
    """

    metrics: tuple[str, ...] = ()
    version = 2


class ImportText(Step):
    """`translations.txt`: a user's translations of a set, to be scored or as a reference."""

    file: LocalFile | Download
    corpus: Read
    split: str
    models: ClassVar[tuple[Model, ...]] = ()
    variations: ClassVar[tuple[int, ...]] = (0,)

    @classmethod
    def kind(cls) -> str:
        return "import_text"


class Distil(FromCorpus):
    """`train.S`, `train.T`, `cleaning.json`, and `closeness.json`: {pairs, bleu, identical}.

    Closeness is to the original references, where translations replace some. `identical` is a
    share from 0 to 1.
    """

    corpus: Clean
    translations: tuple[Translate, ...] | LocalFile
    encoding: str | None = None  # of the file
    filtered: Literal[True] | None = None  # without bad translations, which the papers keep
    version = 2

    @cached_property
    def definition(self) -> dict[str, Any]:
        """How the translation is cut into shards is no part of it."""
        if isinstance(self.translations, LocalFile):
            return super().definition
        whole = replace(self.translations[0], shard=0, shards=1)
        return {**super().definition, "translations": whole.key}

    @property
    def sources(self) -> list[Step]:
        return (
            self.inputs if isinstance(self.translations, LocalFile) else self.translations[0].inputs
        )

    @property
    def backward(self) -> bool:
        return isinstance(self.translations, tuple) and bool(self.translations[0].backward)

    @property
    def replaces_references(self) -> bool:
        return not (self.backward or self.corpus.corpus.origin.monolingual)


class Overlap(Step):
    """`overlap.json`: {lines, excluded, unknown}.

    `excluded` numbers, from 0, the lines of a set that one of the models scored on it has learned
    from. `unknown` names the imported models that lack fingerprints.
    """

    corpus: Read
    split: str
    learned: tuple[Clean | Distil | Import, ...]


class Score(Step):
    """`score.json`, and the sentence statistics that intervals and paired tests need."""

    translation: Translate | ImportText
    metric: str | None = None  # None for the standard ones, which share a step
    overlap: Overlap | None = None
    references: tuple[ImportText, ...] | None = None  # beside the set's own
    version = 2

    @property
    def metrics(self) -> tuple[str, ...]:
        return (self.metric,) if self.metric else STANDARD


class CommandScore(Score):
    """The same files, for a metric of the user's own."""

    command: str = ""
    programs: tuple[LocalFile, ...] = ()  # the command's own files

    @classmethod
    def kind(cls) -> str:
        return "command_score"


def _keyed_values(record: Any) -> dict[str, Any]:
    if isinstance(record, BaseModel):
        return dict(record)
    return {f.name: getattr(record, f.name) for f in fields(record) if f.metadata != UNKEYED}


def _plain_fields(record: Any) -> dict[str, Any]:
    # Unset values are left out, so that a new optional setting renames no finished step.
    values = _keyed_values(record).items()
    return {name: stored(name, _plain(value)) for name, value in values if value is not None}


def _plain(value: Any) -> Any:
    if isinstance(value, Step):
        return value.reference
    if isinstance(value, BaseModel) or is_dataclass(value):
        return _plain_fields(value)
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


def _find[T](kind: type[T], value: Any) -> Iterator[T]:
    if isinstance(value, kind):
        yield value
    elif isinstance(value, Part):
        yield from _find(kind, value.corpus)
    elif isinstance(value, dict | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _find(kind, item)
