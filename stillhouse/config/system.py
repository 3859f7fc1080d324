"""The settings of a system and of a decoding."""

from collections.abc import Callable
from dataclasses import astuple, dataclass, fields
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from stillhouse.backends.pretrained.record import Pretrained
from stillhouse.config.merge import STAGES
from stillhouse.model.settings import PRESETS, Architecture, Permutation, Search, Training, setting
from stillhouse.settings import Label, Labels, Many, Seeds, Settings
from stillhouse.text.settings import Text


@dataclass(frozen=True)
class Model(Architecture):
    preset: Literal[*PRESETS] = setting(  # type: ignore[valid-type]
        "tiny",
        "Sets depth, width, feed-forward size and heads: "
        + ", ".join(
            "`{}` ({}+{}, {}, {}, {})".format(name, *astuple(each))
            for name, each in PRESETS.items()
        )
        + ".",
    )
    layers: int | None = setting(None, "Sets the depth of both stacks.", ge=1)

    def __post_init__(self) -> None:
        """Width and heads are checked in the plan, since a parent may give either."""


@dataclass(frozen=True)
class Permute(Permutation):
    pools: tuple[int, ...] | None = setting(None, "Sets the pools of both stacks, as `[1, 4, 1]`.")


@dataclass(frozen=True)
class Decoding(Search):
    variations: int = setting(
        1,
        "Variations of each model in the ensemble. Above 1, for permuted systems only.",
        ge=1,
        le=1000,
    )
    seeds: int = setting(1, "Join this many of a system's seeds in one ensemble.", ge=1)
    separately: bool = setting(False, "Score each variation alone, and report their mean.")
    raw: bool = setting(False, "Give the model each line as it is, and protect nothing in it.")
    tune: bool = setting(
        False,
        "Choose `alpha`, or minimum Bayes risk search, on dev, by the system's "
        "`training.select_by`. Its model folder and export store the choice.",
    )


DEFAULT_DECODINGS = {
    "greedy": Decoding(1),
    "beam": Decoding(5),
    "ensemble": Decoding(5, variations=5),
}


def narrow[T](settings: Any, base: type[T]) -> T:
    """The part of `settings` that the model package knows."""
    return base(**{f.name: getattr(settings, f.name) for f in fields(base)})  # type: ignore[arg-type]


def _corpus_by_name(value: Any) -> Any:
    return {"corpus": value} if isinstance(value, str | int) else value


def _at_most_one(settings: Settings, *keys: str) -> None:
    given = [key for key in keys if getattr(settings, key)]
    if len(given) > 1:
        raise ValueError(f"set `{given[0]}` or `{given[1]}`, not both")


class Data(Settings):
    """A corpus as a system trains on it. A name alone stands for `{corpus: name}`."""

    corpus: str | None = None
    """The corpus. With `distilled_by`, unset means the teacher's own data or helper."""
    distilled_by: str | None = None
    """A system or model folder whose translations replace the corpus's target side."""
    back_translated_by: str | None = None
    """One whose translations replace the source side. It must know the reverse direction, as any
    system with `two_way` does."""
    decoding: str | None = None
    """The decoding that the teacher uses. Unset, beam 4, with 5 variations if it is permuted;
    for a pretrained model, beam 2."""
    translations: str | None = None
    """A file that replaces the target side: a line for each pair that `stillhouse pairs` prints."""
    encoding: str | None = None
    """Of that file, if it is neither UTF-8 nor UTF-16 with its mark."""

    @model_validator(mode="after")
    def _has_one_source(self) -> "Data":
        _at_most_one(self, "distilled_by", "back_translated_by", "translations")
        if self.decoding and not self.teacher:
            raise ValueError("`decoding` needs `distilled_by`, and does nothing without")
        if self.encoding and not self.translations:
            raise ValueError("`encoding` needs `translations`, and does nothing without")
        if not self.corpus and not self.distilled_by:
            raise ValueError("name a `corpus`")
        return self

    @property
    def teacher(self) -> str | None:
        return self.distilled_by or self.back_translated_by


DataOrName = Annotated[Data, BeforeValidator(_corpus_by_name)]


class Exporting(Settings):
    shortlist: bool = False
    """Consider only target words that go with the source's words in training. Faster."""


class System(Settings):
    data: DataOrName | None = None
    """The corpus to translate. It gives the dev and test sets."""
    helper: Many[DataOrName] = ()
    """A larger corpus to learn from as well, or a list of them."""
    transfer: Literal["ft", "mxt", "mxft"] = "mxt"
    """With a helper: helper then data, both together, or helper then both."""
    oversample: bool | None = None
    """Repeat the data to the helper's size. Unset, only for a student, and never in a two-way
    stage."""
    domain_tags: bool = False
    """With a helper, start each source with a token that names its corpus. A child has the tags
    of its parent, and can get no others."""
    text: Text = Text()
    """How text becomes subwords."""
    vocabulary_corpora: Many[str] = ()
    """More parallel corpora to learn the vocabulary on, so that systems can share one."""
    model: Model = Model()
    """The architecture."""
    permute: Permute | None = None
    """Train with layer permutation. `true` takes the defaults."""
    training: Training = Training()
    """How each stage is trained."""
    fine_tuning: Training = Training()
    """What differs from `training` in the second stage of `ft` and `mxft`."""
    two_way: Training | None = None
    """Begin with a stage that also learns target to source: what differs there from `training`."""
    parent: str | None = None
    """A system or model folder to start from. It gives the vocabulary and the architecture, of
    which `model` may lower the depth, `width`, `feed_forward` and `heads`. `hf:NAME` is a
    pretrained model to fine-tune."""
    pretrained: Pretrained | None = None
    """How a pretrained `parent` or `folder` is prompted and fine-tuned."""
    folder: str | None = None
    """In place of training: a finished model folder, or `hf:NAME` as it is."""
    ensemble: Many[str] = ()
    """In place of training: systems or model folders that translate together."""
    outputs: dict[str, str] = Field(default_factory=dict)
    """In place of a model: files of translations made elsewhere, by set. A key is `test` or `dev`
    for that set of `data`, or the name of another corpus for its test set.
    `dataset:NAME` is a published system's file that the data set provides."""
    best_of: str | None = None
    """In place of training: the teacher of whichever student of this grid is best on dev."""
    select_by: str | None = None
    """The dev metric of `best_of`. Unset, the one that picks its students' checkpoints."""
    over: Many[str] = ()
    """The students' axes that `best_of` chooses over. Unset, all of them."""
    grid: dict[str, Any] = Field(default_factory=dict)
    """Axes: a setting with a list of values, or a name with labelled groups of settings."""
    only: Many[dict[str, Labels]] = ()
    """Keep just the grid's systems that match one of these, such as `[{model.layers: 1}]`."""
    seeds: Seeds | None = None
    """This system's seeds, in place of the experiment's."""
    decodings: Many[Label] | None = None
    """The decodings that score it. Unset, all that apply."""
    test_sets: Many[str] = ()
    """More corpora whose test sets score it."""
    score_on: Many[Literal["dev", "test"]] = ("test",)
    """The sets that score it. Use `dev` while you choose settings."""
    export: Exporting | None = None
    """Also export and score an int8 CTranslate2 model. `true` takes the defaults."""

    @model_validator(mode="after")
    def _is_one_thing(self) -> "System":
        _at_most_one(self, "parent", "folder", "ensemble", "best_of", "outputs")
        if self.data is None and not (self.ensemble or self.best_of or self.folder):
            raise ValueError("set `data` to the name of a corpus")
        if len(self.ensemble) == 1:
            raise ValueError("an `ensemble` lists two or more systems, by their full names")
        return self

    @property
    def trains(self) -> bool:
        return not (self.folder or self.ensemble or self.best_of or self.outputs)

    @property
    def uses(self) -> tuple[Data, ...]:
        return (self.data, *self.helper) if self.data else ()

    @property
    def output_sets(self) -> dict[tuple[str, str], str]:
        """The paths of `outputs`, by corpus and split."""
        own = (self.data and self.data.corpus) or ""
        return {
            (own, key) if key in ("dev", "test") else (key, "test"): path
            for key, path in self.outputs.items()
        }

    @property
    def references(self) -> dict[str, str]:
        """The systems and model folders that it needs, each with the key that names it."""
        named = [(self.parent, "parent"), (self.best_of, "best_of")]
        named += [(name, "ensemble") for name in self.ensemble]
        for key, uses in (("helper", self.helper), ("data", self.uses[:1])):
            named += [(use.distilled_by, f"{key}.distilled_by") for use in uses]
            named += [(use.back_translated_by, f"{key}.back_translated_by") for use in uses]
        return {name: key for name, key in named if name}


def _passes_differ(stage: str, system: System) -> bool:
    """Also true where the stage has no second pass."""
    training: Training = getattr(system, stage)
    return training.dropout != 0 or not training.consistency


# Settings that do something only beside another: when they do, and what they need.
CONDITIONAL: dict[str, tuple[Callable[[System], object], str]] = {
    **dict.fromkeys(
        ("helper", "text", "model", "permute", "training"),
        (lambda system: system.trains, "a system that is trained here"),
    ),
    **dict.fromkeys(
        ("two_way", "vocabulary_corpora"),
        (lambda s: s.trains and not s.parent, "a system that is trained from scratch"),
    ),
    **dict.fromkeys(
        ("transfer", "oversample", "domain_tags"), (lambda system: system.helper, "a `helper`")
    ),
    "fine_tuning": (lambda s: s.helper and s.transfer != "mxt", "`transfer: ft` or `mxft`"),
    **dict.fromkeys(("over", "select_by"), (lambda system: system.best_of, "`best_of`")),
    **dict.fromkeys(
        ("seeds", "decodings", "test_sets", "score_on", "export"),
        (lambda system: not system.outputs, "a system with a model"),
    ),
    **{f"{stage}.consistency": (partial(_passes_differ, stage), "dropout") for stage in STAGES},
    **{f"{stage}.soft_targets": (lambda system: system.parent, "a `parent`") for stage in STAGES},
    "permute.set_size": (lambda s: s.permute and s.permute.order == "set", "`order: set`"),
}
