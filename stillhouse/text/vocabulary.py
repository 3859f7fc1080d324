"""A model's two dictionaries with their text settings: learning them, and their files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from stillhouse.errors import UserError
from stillhouse.files import digest, read_lines, write_json, write_lines
from stillhouse.model.sequences import SPECIAL_IDS, Sequences
from stillhouse.text.bpe import Codes, learn_codes
from stillhouse.text.dictionary import Dictionary
from stillhouse.text.settings import Text
from stillhouse.text.tokeniser import Tokeniser

FORMAT = 1
FILES = ("vocabulary.json", "source.codes", "source.subwords", "target.codes", "target.subwords")
WORDS = "words.json"
_CODES_HEADER = "#version: 0.2"
_FIX = "Copy the model folder again from where it was made."


class _Header(BaseModel):
    format: int = Field(le=FORMAT)
    text: Text
    tags: int = Field(ge=0, le=100_000)
    digest: str


@dataclass(frozen=True)
class Codec:
    """One language's way from raw text to ids."""

    tokeniser: Tokeniser
    dictionary: Dictionary

    def encode(self, line: str) -> list[int]:
        return self.dictionary.encode(self.tokeniser.tokenise(line))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    source: Dictionary
    target: Dictionary
    text: Text
    tags: int
    # By language, the words of a model's training text. Ids do not depend on them.
    words: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def learn(
        cls, source_files: Sequence[Path], target_files: Sequence[Path], text: Text, tags: int = 0
    ) -> "Vocabulary":
        """Learns from files of tokens between spaces."""

        def dictionary(codes: Codes, words: Counter[str]) -> Dictionary:
            return Dictionary.learn(codes, words, tags, with_bytes=text.style == "lossless")

        sides = _count_words(source_files), _count_words(target_files)
        merges = text.merges
        if merges is None:
            merges = default_merges(sum(side.total() for side in sides))
            text = text.model_copy(update={"merges": merges})
        if text.vocabulary == "separate":
            source, target = (dictionary(learn_codes(side, merges), side) for side in sides)
            return cls(source, target, text, tags)
        both = sides[0] + sides[1]
        codes = learn_codes(both, merges)
        if text.vocabulary == "joint_codes":
            source, target = (dictionary(codes, side) for side in sides)
        else:
            source = target = dictionary(codes, both)
        return cls(source, target, text, tags)

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        header = _read_header(folder / "vocabulary.json")
        source, target = (_read_side(folder, side, header.tags) for side in ("source", "target"))
        vocabulary = cls(source, target, header.text, header.tags, _read_words(folder / WORDS))
        if vocabulary.digest != header.digest:
            raise UserError(
                f"{folder}: the vocabulary is damaged: one of {', '.join(FILES)} was changed or "
                f"cut short. {_FIX}"
            )
        return vocabulary

    def save(self, folder: Path) -> None:
        header = _Header(format=FORMAT, text=self.text, tags=self.tags, digest=self.digest)
        write_json(folder / "vocabulary.json", header.model_dump())
        for name, side in (("source", self.source), ("target", self.target)):
            write_lines(
                folder / f"{name}.codes", [_CODES_HEADER, *map(" ".join, side.codes.merges)]
            )
            write_lines(folder / f"{name}.subwords", side.subwords)
        if self.words:
            write_json(folder / WORDS, self.words)

    @cached_property
    def digest(self) -> str:
        """Equal for two vocabularies that give every text the same ids."""
        sides = [[side.codes.merges, side.subwords] for side in (self.source, self.target)]
        return digest([self.text.style, self.text.lowercase, self.tags, sides], 64)

    def codecs(self, languages: Sequence[str]) -> tuple[Codec, Codec]:
        source, target = (
            Tokeniser(each, self.text.style, self.text.lowercase) for each in languages
        )
        return Codec(source, self.source), Codec(target, self.target)

    def encode_pairs(
        self, pairs: Sequence[tuple[str, str]], languages: Sequence[str]
    ) -> tuple[Sequences, Sequences]:
        source, target = (
            Sequences.of(codec.encode(pair[side]) for pair in pairs)
            for side, codec in enumerate(self.codecs(languages))
        )
        return source, target

    def tag_ids(self, slots: Sequence[int] | None = None) -> tuple[int, ...]:
        """Of those slots, or of all."""
        slots = range(self.tags) if slots is None else slots
        assert all(0 <= slot < self.tags for slot in slots), f"no tags {slots} among {self.tags}"
        return tuple(SPECIAL_IDS + slot for slot in slots)


def encode_file(tokens: Path, side: Dictionary) -> Sequences:
    return Sequences.of(side.encode(line.split()) for line in read_lines(tokens))


def default_merges(tokens: int) -> int:
    return 4000 if tokens < 5_000_000 else 8000 if tokens < 25_000_000 else 16_000


def _count_words(paths: Sequence[Path]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for path in paths:
        with path.open(encoding="utf-8") as file:
            while block := file.readlines(2**18):  # one update a line is twice as slow
                counts.update("".join(block).split())
    return counts


def _read_header(path: Path) -> _Header:
    try:
        return _Header.model_validate_json(_read_file(path))
    except ValidationError as error:
        problem = min(error.errors(), key=lambda each: each["loc"] != ("format",))
        if problem["loc"] == ("format",) and problem["type"] == "less_than_equal":
            raise UserError(
                f"{path} has format {problem['input']}, and this Stillhouse reads up to {FORMAT}. "
                "Install a newer Stillhouse."
            ) from None
        where = "".join(f"{key}: " for key in problem["loc"])
        raise UserError(f"{path} is damaged ({where}{problem['msg']}). {_FIX}") from None


def _read_side(folder: Path, name: str, tags: int) -> Dictionary:
    halves = _read_file(folder / f"{name}.codes").removeprefix(_CODES_HEADER).split()
    # A merge that has lost a half shows in the digest.
    codes = Codes(zip(halves[::2], halves[1::2], strict=False))
    return Dictionary(codes, _read_file(folder / f"{name}.subwords").split(), tags)


def _read_words(path: Path) -> dict[str, list[str]]:
    try:
        lists = _read_file(path) if path.exists() else "{}"
        return TypeAdapter(dict[str, list[str]]).validate_json(lists)
    except ValidationError:
        raise UserError(f"{path} is damaged: it holds no lists of words. {_FIX}") from None


def _read_file(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8")
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}. {_FIX}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is damaged: it is not UTF-8. {_FIX}") from None
