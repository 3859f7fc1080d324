"""A corpus's settings."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from stillhouse.settings import Language, Many, Settings

SPLITS = ("train", "dev", "test")


class Cleaning(Settings):
    """Which training pairs are dropped. A pair with an empty side always is."""

    max_length: int | None = Field(250, ge=1)
    """Most words on a side. In scripts without spaces, words are estimated from characters."""
    max_ratio: float | None = Field(3.0, gt=1)
    """Drop a pair if one side has this many times more words, and characters, than the other."""
    repeated: bool = True
    """Drop a pair that has been seen before."""
    held_out: bool | Literal["own"] = True
    """Drop a pair that shares a sentence with any dev or test set of the experiment. With `own`,
    only with this corpus's, unless it is monolingual."""


class Origin(Settings):
    """Where a corpus's pairs come from, and how they are read."""

    languages: tuple[Language, Language]
    """Source and target language codes."""
    monolingual: Language | None = None
    """The one of the two that it has text in. `train` is then plain text, a sentence a line."""
    dataset: (
        Literal["generated", "multi30k", "alt", "iwslt14", "iwslt15", "iitb", "opus"] | None
    ) = None
    """A data set that Stillhouse knows."""
    name: str | None = None
    """For `opus`, the corpus's name. For `generated`, the domain."""
    version: str | None = None
    """For `opus`, the corpus's version."""
    train: str | None = None
    """Path or URL of one file with both languages, or the prefix of two."""
    dev: str | None = None
    """The same for the dev set. Unset, it is split from `train`."""
    test: str | None = None
    """The same for the test set. Unset, it is split from `train`."""
    copies: dict[str, str] = Field(default_factory=dict)
    """Your own copies of files that would be downloaded: file name to path."""
    checksums: dict[str, str] = Field(default_factory=dict)
    """SHA-256 of downloads, by file name. They replace the built-in ones."""
    columns: tuple[str, str] | None = None
    """Source and target column, by header or by number from 1. Unset, found by language."""
    sheet: str | None = None
    """The one sheet of a workbook to read. Unset, every sheet that has both columns is read."""
    encoding: str | None = None
    """Encoding of the text files that have no byte-order mark, such as `cp1252`. Unset, UTF-8."""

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

    @field_validator("columns")
    @classmethod
    def _two_columns(cls, columns: tuple[str, str] | None) -> tuple[str, str] | None:
        if columns and columns[0] == columns[1]:
            raise ValueError("the source and the target must be different columns")
        if columns and any(column.isdecimal() and not int(column) for column in columns):
            raise ValueError("columns are numbered from 1")
        return columns

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(encoding or "utf-8")
        except (LookupError, ValueError):
            raise ValueError(
                f"{encoding!r} is not an encoding; common ones are cp1252, cp1251 and gb18030"
            ) from None
        return encoding

    @model_validator(mode="after")
    def _monolingual_fits(self) -> Self:
        if self.monolingual not in (None, *self.languages):
            raise ValueError(f"`monolingual` must be {' or '.join(self.languages)}")
        for key in ("dev", "test", "columns", "sheet") if self.monolingual else ():
            if getattr(self, key):
                raise ValueError(f"monolingual text has no `{key}`. Remove one of the two keys")
        return self


class Corpus(Origin):
    references: Many[str] = ()
    """More references for the test set: text files with a line for each of its lines."""
    sample: int | None = Field(None, ge=1)
    """Keep this many training pairs, at random. A larger sample holds every smaller one."""
    skip: int = Field(0, ge=0)
    """Leave out the pairs that a `sample` of this size holds."""
    cleaning: Cleaning = Cleaning()
    """Which training pairs are dropped."""
