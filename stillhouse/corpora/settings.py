"""A corpus's settings."""

from collections.abc import Callable, Mapping
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    field_validator,
    model_serializer,
    model_validator,
)

from stillhouse.settings import Language, Many, Settings

SPLITS = ("train", "dev", "test")


def _two_columns(columns: tuple[str, str]) -> tuple[str, str]:
    if columns[0] == columns[1]:
        raise ValueError("the source and the target must be different columns")
    if any(column.isdecimal() and not int(column) for column in columns):
        raise ValueError("columns are numbered from 1")
    return columns


def _known_encoding(encoding: str) -> str:
    try:
        "a".encode(encoding).decode(encoding, "ignore")
    except (LookupError, ValueError):
        raise ValueError(
            f"{encoding!r} is not an encoding; common ones are cp1252, cp1251 and gb18030"
        ) from None
    return encoding


Columns = Annotated[tuple[str, str], AfterValidator(_two_columns)]
Encoding = Annotated[str, AfterValidator(_known_encoding)]


class Part(Settings):
    """One file with both languages, or two aligned ones. A path alone stands for `path`."""

    path: str | None = None
    """Path or URL of one file with both languages, or the prefix of two."""
    source: str | None = None
    """In place of `path`: the source language's file, under any name."""
    target: str | None = None
    """With `source`: the target language's file."""
    columns: Columns | None = None
    """In place of the corpus's `columns`."""
    sheet: str | None = None
    """In place of the corpus's `sheet`."""
    encoding: Many[Encoding] = Field((), max_length=2)
    """In place of the corpus's `encoding`. For two files, it may be a list of two."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: object) -> object:
        return value if isinstance(value, Mapping | Part) else {"path": value}

    @model_validator(mode="after")
    def _one_or_two(self) -> Self:
        if not bool(self.source) == bool(self.target) != bool(self.path):
            raise ValueError("give either `path`, or both `source` and `target`")
        if self.source and self.target and ("://" in self.source) != ("://" in self.target):
            raise ValueError("`source` and `target` must both be files, or both URLs")
        return self

    @model_serializer(mode="wrap")
    def _as_written(self, serialise: Callable[[Self], dict[str, object]]) -> object:
        given = {key: value for key, value in serialise(self).items() if value}
        return self.path if set(given) == {"path"} else given

    def __str__(self) -> str:
        return self.path or f"{self.source} and {self.target}"


Parts = Annotated[Many[Part], BeforeValidator(lambda value: value or ())]


class Cleaning(Settings):
    """Which training pairs are dropped. A pair with an empty side always is."""

    max_length: int | None = Field(250, ge=1)
    """Most words on a side. In scripts without spaces, words are estimated from characters."""
    max_ratio: float | None = Field(3.0, gt=1)
    """Drop a pair if one side has this many times more words, and characters, than the other."""
    repair: bool = True
    """Undo HTML entities and mojibake. With `max_ratio: null` and `repeated: false`, as for a
    published preparation, this and the next two are off unless you set them."""
    copies: bool = True
    """Drop a pair whose target is a copy of a source of three or more words."""
    misaligned: bool = True
    """Drop pairs that do not translate each other, or whose languages are swapped or foreign."""
    encoder: str | None = None
    """A sentence-transformers model, by name or folder, that also looks for misaligned pairs."""
    repeated: bool = True
    """Drop a pair that has been seen before."""
    held_out: bool | Literal["own"] = True
    """Drop a pair that shares a sentence with any dev or test set of the experiment. With `own`,
    only with this corpus's, unless it is monolingual."""

    @model_validator(mode="before")
    @classmethod
    def _published_preparation(cls, given: object) -> object:
        if (
            isinstance(given, Mapping)
            and {"max_ratio": None, "repeated": False}.items() <= given.items()
        ):
            return {"repair": False, "copies": False, "misaligned": False, **given}
        return given

    @model_validator(mode="after")
    def _encoder_is_used(self) -> Self:
        if self.encoder and not self.misaligned:
            raise ValueError("`encoder` needs `misaligned: true`, and does nothing without")
        return self


class Origin(Settings):
    """Where a corpus's pairs come from, and how they are read."""

    languages: tuple[Language, Language]
    """Source and target language codes."""
    monolingual: Language | None = None
    """The one of the two that it has text in. `train` is then plain text, a sentence a line."""
    dataset: (
        Literal["generated", "multi30k", "alt", "americasnlp", "iwslt14", "iwslt15", "iitb", "opus"]
        | None
    ) = None
    """A data set that Stillhouse knows."""
    name: str | None = None
    """For `opus`, the corpus's name. For `generated`, the domain."""
    version: str | None = None
    """For `opus`, the corpus's version."""
    train: Parts = ()
    """Path or URL of one file with both languages, or the prefix of two; or a list of them."""
    dev: Parts = ()
    """The same for the dev set. Unset, it is drawn from the first file of `train`."""
    test: Parts = ()
    """The same for the test set. Unset, it is drawn from the first file of `train`."""
    copies: dict[str, str] = Field(default_factory=dict)
    """Your own copies of files that would be downloaded: file name to path."""
    checksums: dict[str, str] = Field(default_factory=dict)
    """SHA-256 of downloads, by file name. They replace the built-in ones."""
    columns: Columns | None = None
    """Source and target column, by header or by number from 1. Unset, found by language."""
    sheet: str | None = None
    """The one sheet of a workbook to read. Unset, every sheet that has both columns is read."""
    encoding: Encoding | None = None
    """Encoding of the text files that are not Unicode, such as `cp1252`."""

    @field_validator("languages", mode="before")
    @classmethod
    def _not_one_language(cls, languages: object) -> object:
        if isinstance(languages, list) and len(languages) == 1:
            raise ValueError(
                "give the source and the target language. For text in one of them, "
                f"add `monolingual: {languages[0]}`"
            )
        return languages

    @field_validator("languages")
    @classmethod
    def _two_languages(cls, languages: tuple[str, str]) -> tuple[str, str]:
        if (code := languages[0].lower()) == languages[1].lower():
            raise ValueError(
                f"the two codes must differ; for one language write [{code}-a, {code}-b]"
            )
        return languages

    @model_validator(mode="after")
    def _monolingual_fits(self) -> Self:
        if self.monolingual not in (None, *self.languages):
            raise ValueError(f"`monolingual` must be {' or '.join(self.languages)}")
        if self.monolingual and any(part.source for part in self.train):
            raise ValueError("monolingual text is one file. Give it as `path`")
        for key in ("dev", "test", "columns", "sheet") if self.monolingual else ():
            if getattr(self, key):
                raise ValueError(f"monolingual text has no `{key}`. Remove one of the two keys")
        return self

    def for_part(self, part: Part) -> Self:
        """With the part's own ways of reading."""
        own = {
            "columns": part.columns,
            "sheet": part.sheet,
            "encoding": next(iter(part.encoding), 0),
        }
        return self.model_copy(update={key: value for key, value in own.items() if value})


class Corpus(Origin):
    both_directions: bool = False
    """Give each system on this corpus a twin, `NAME-reverse`, from the target to the source."""
    terms: str | None = None
    """Who made it, and its licence, for model cards. Unset, those of its `dataset`."""
    references: Many[str] = ()
    """More references for the test set: text files with a line for each of its lines."""
    sample: int | None = Field(None, ge=1)
    """Keep this many training pairs, at random. A larger sample holds every smaller one."""
    skip: int = Field(0, ge=0)
    """Leave out the pairs that a `sample` of this size holds."""
    cleaning: Cleaning = Cleaning()
    """Which training pairs are dropped."""
