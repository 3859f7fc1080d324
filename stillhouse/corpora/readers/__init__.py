"""Reading a user's corpus, from one file with both languages or from two aligned ones."""

from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from itertools import repeat, zip_longest
from pathlib import Path
from typing import IO

from stillhouse.corpora.lines import COMPRESSIONS, Pair, Row, decode_lines, file_lines, sentence
from stillhouse.corpora.readers.unread import ARCHIVES, OTHER_FORMATS, check_format
from stillhouse.corpora.settings import Origin, Part
from stillhouse.errors import UserError
from stillhouse.files import user_path

COMPRESSION_SUFFIXES = tuple(COMPRESSIONS)
# Each module has `read(path, origin)`, and is imported only for its own files.
READERS = {
    "delimited": (".tsv", ".tab", ".txt", ".csv"),
    "excel": (".xlsx", ".xlsm"),
    "ods": (".ods",),
    "records": (".jsonl", ".ndjson", ".json"),
    "parquet": (".parquet",),
    "tmx": (".tmx",),
    "xliff": (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"),
    "gettext": (".po",),
}
ONE_FILE_SUFFIXES = tuple(suffix for suffixes in READERS.values() for suffix in suffixes)
_PACKED = (*READERS["excel"], *READERS["ods"], *READERS["parquet"])


def files_of(part: str | Path | Part, origin: Origin) -> list[Path]:
    """The one file with both languages, or the source's and the target's."""
    part, languages = _as_part(part), origin.languages
    if part.source and part.target:
        return [_plain_text(user_path(path)) for path in (part.source, part.target)]
    given = user_path(str(part))
    if origin.monolingual:
        return [_monolingual_file(given, origin.monolingual, languages)]
    if given.is_file():
        _check_holds_pairs(given, languages)
        return [given]
    sides = [_side_file(given, language) for language in languages]
    missing = [f"{given}.{code}" for code, side in zip(languages, sides, strict=True) if not side]
    if len(missing) == 1:
        raise UserError(f"{missing[0]} is missing, though {sides[0] or sides[1]} is there.")
    if missing:
        problem = "is a folder" if given.is_dir() else "does not exist"
        raise UserError(
            f"{part} {problem}, and there is no pair of files {' and '.join(missing)}. Give one "
            "file with both languages, or the prefix of two."
        )
    return [side for side in sides if side]


def read_rows(part: str | Path | Part, origin: Origin) -> Iterator[Row]:
    """Every pair with its place, in order, each side as one `sentence`. Either side may be empty.

    Monolingual text stands on both sides, so that it is sampled and cleaned as pairs are.
    """
    part = _as_part(part)
    files, origin = files_of(part, origin), origin.for_part(part)
    if origin.monolingual:
        rows = numbered(str(files[0]), ((s, s) for s in read_text(files[0], origin.encoding)))
    elif len(files) == 1:
        suffix = _suffix(files[0])
        name = next((name for name in READERS if suffix in READERS[name]), "delimited")
        rows = import_module(f"{__name__}.{name}").read(files[0], origin)
    else:
        encodings = part.encoding * 2 or repeat(origin.encoding)
        sources, targets = map(read_text, files, encodings)
        rows = numbered(str(files[0]), align(sources, targets, (str(files[0]), str(files[1]))))
    if (first := next(rows, None)) is None:
        raise UserError(
            f"{part} holds no {'sentences' if origin.monolingual else 'sentence pairs'}."
        )
    yield first
    yield from rows


def read_pairs(part: str | Path | Part, origin: Origin) -> Iterator[Pair]:
    return (pair for _, _, pair in read_rows(part, origin))


def numbered(file: str, pairs: Iterable[Pair]) -> Iterator[Row]:
    return ((file, number, pair) for number, pair in enumerate(pairs, 1))


def read_text(path: str | Path, encoding: str | None = None) -> Iterator[str]:
    """One language's sentences, one for each line of the file."""
    return map(sentence, file_lines(Path(path), encoding))


def read_stream(file: IO[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """As `read_text`, for a file that is already open, such as an archive's member."""
    return map(sentence, decode_lines(file, name, encoding))


def align(sources: Iterable[str], targets: Iterable[str], names: tuple[str, str]) -> Iterator[Pair]:
    """Pairs line n with line n. Empty lines at the end of either file do not count."""
    rows = zip_longest(sources, targets)
    blanks = 0
    for number, (source, target) in enumerate(rows, 1):
        if not source and not target:
            blanks += 1
        elif source is None or target is None:
            shorter = number - 1 - blanks
            longer = max([number, *(n for n, row in enumerate(rows, number + 1) if any(row))])
            counts = (shorter, longer) if source is None else (longer, shorter)
            raise UserError(
                f"{names[0]} has {counts[0]:,} lines but {names[1]} has {counts[1]:,}. "
                "Each line of one must be the translation of the same line of the other."
            )
        else:
            if blanks:
                yield from repeat(("", ""), blanks)
                blanks = 0
            yield source, target


def _side_file(prefix: Path, language: str) -> Path | None:
    names = [f"{prefix}.{language}{text}" for text in ("", ".txt")]
    paths = [Path(name + suffix) for name in names for suffix in ("", *COMPRESSION_SUFFIXES)]
    found = [path for path in paths if path.is_file()]
    if len(found) > 1:
        raise UserError(f"Both {found[0]} and {found[1]} exist. Move one of them away.")
    return found[0] if found else None


def _as_part(part: str | Path | Part) -> Part:
    return part if isinstance(part, Part) else Part(path=str(Path(part)))


def _monolingual_file(given: Path, language: str, languages: Sequence[str]) -> Path:
    if not (path := given if given.is_file() else _side_file(given, language)):
        raise UserError(f"There is no file {given}, nor {given}.{language}.")
    if (named := _named_language(path)) in languages and named != language:
        raise UserError(f"{path} is named as {named} text, and `monolingual` is {language}.")
    return path if named == language else _plain_text(path)


def _plain_text(path: Path) -> Path:
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    if _suffix(path) in {*ONE_FILE_SUFFIXES, *OTHER_FORMATS, *ARCHIVES} - {".txt"}:
        raise UserError(f"{path}: one language's text must be plain text, with a sentence a line.")
    return path


def _without_compression(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def _suffix(path: Path) -> str:
    return _without_compression(path).suffix.lower()


def _named_language(path: Path) -> str:
    plain = _without_compression(path)
    return (plain.with_suffix("") if plain.suffix.lower() == ".txt" else plain).suffix[1:]


def _check_holds_pairs(path: Path, languages: Sequence[str]) -> None:
    if (named := _named_language(path)) in languages:
        raise UserError(
            f"{path} is named as one language's file. For two aligned files, give their prefix: "
            f"{str(path).rpartition(f'.{named}')[0]}"
        )
    suffix = _suffix(path)
    check_format(path, ".zip" if suffix in _PACKED and suffix != path.suffix.lower() else suffix)
