"""Reading a user's corpus, from one file with both languages or from two aligned ones."""

from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from itertools import repeat, zip_longest
from pathlib import Path
from typing import IO

from stillhouse.corpora.lines import COMPRESSIONS, Pair, decode_lines, file_lines, sentence
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

COMPRESSION_SUFFIXES = tuple(COMPRESSIONS)
_WORKBOOKS = (".xlsx", ".xlsm")
# Each module has `read(path, origin)`, and is imported only for its own files.
READERS = {
    "delimited": (".tsv", ".tab", ".txt", ".csv"),
    "tmx": (".tmx",),
    "workbooks": _WORKBOOKS,
    "json_lines": (".jsonl", ".ndjson", ".json"),
}
ONE_FILE_SUFFIXES = tuple(suffix for suffixes in READERS.values() for suffix in suffixes)
_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".docx", ".pdf", ".parquet", ".xml")
_ARCHIVES = (".zip", ".tar", ".tgz", ".7z", ".rar", ".zst")


def files_of(path: str, origin: Origin) -> list[Path]:
    """The one file at `path`, or the source's and the target's if it is their prefix."""
    given, languages = Path(path).expanduser(), origin.languages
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
            f"{path} {problem}, and there is no pair of files {' and '.join(missing)}. Give one "
            "file with both languages, or the prefix of two."
        )
    return [side for side in sides if side]


def read_pairs(path: str | Path, origin: Origin) -> Iterator[Pair]:
    """Every pair, in order, each side as one `sentence`. Either side may be empty.

    Monolingual text stands on both sides, so that it is sampled and cleaned as pairs are.
    """
    files = files_of(str(path), origin)
    if origin.monolingual:
        pairs: Iterator[Pair] = ((line, line) for line in read_text(files[0], origin.encoding))
    elif len(files) == 1:
        pairs = _read_one_file(files[0], origin)
    else:
        sources, targets = (read_text(file, origin.encoding) for file in files)
        pairs = align(sources, targets, (str(files[0]), str(files[1])))
    if (first := next(pairs, None)) is None:
        raise UserError(
            f"{path} holds no {'sentences' if origin.monolingual else 'sentence pairs'}."
        )
    yield first
    yield from pairs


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


def _monolingual_file(given: Path, language: str, languages: Sequence[str]) -> Path:
    if not (path := given if given.is_file() else _side_file(given, language)):
        raise UserError(f"There is no file {given}, nor {given}.{language}.")
    suffix = _without_compression(path).suffix.lower()
    if suffix != ".txt" and suffix in (*ONE_FILE_SUFFIXES, *_OTHER_FORMATS, *_ARCHIVES):
        raise UserError(f"{path}: monolingual text must be plain text, with a sentence a line.")
    if (named := _named_language(path)) in languages and named != language:
        raise UserError(f"{path} is named as {named} text, and `monolingual` is {language}.")
    return path


def _without_compression(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def _named_language(path: Path) -> str:
    plain = _without_compression(path)
    return (plain.with_suffix("") if plain.suffix.lower() == ".txt" else plain).suffix[1:]


def _check_holds_pairs(path: Path, languages: Sequence[str]) -> None:
    plain = _without_compression(path)
    suffix = plain.suffix.lower()
    if suffix in _ARCHIVES or (suffix in _WORKBOOKS and plain != path):
        raise UserError(f"{path} is an archive. Unpack it, and give the corpus inside.")
    if suffix in _OTHER_FORMATS:
        raise UserError(f"{path}: {suffix} files are not read. Save it as .xlsx, .csv or .tmx.")
    if (named := _named_language(path)) in languages:
        raise UserError(
            f"{path} is named as one language's file. For two aligned files, give their prefix: "
            f"{str(path).rpartition(f'.{named}')[0]}"
        )


def _read_one_file(path: Path, origin: Origin) -> Iterator[Pair]:
    suffix = _without_compression(path).suffix.lower()
    name = next((name for name, suffixes in READERS.items() if suffix in suffixes), "delimited")
    return import_module(f"{__name__}.{name}").read(path, origin)
