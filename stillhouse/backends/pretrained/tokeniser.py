"""A pretrained model's subwords, without transformers or torch, so that an export opens quickly."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from unicodedata import normalize

from stillhouse.backends.pretrained.languages import prefixes
from stillhouse.backends.pretrained.record import Languages, Record
from stillhouse.files import read_json, write_json

SYMBOLS = "symbols.json"
# An added character passes through SentencePiece as a private-use one, which no model knows and
# no normaliser changes.
_STAND_IN = 0x100000
_BYTES = re.compile("(?:<0x[0-9A-F]{2}>)+")

Split = Callable[[str], list[str]]


@dataclass(frozen=True)
class Symbols:
    symbols: list[str]  # one for each row of the embeddings
    special: list[int]  # no part of any text
    pad: int
    start: int  # of the decoder
    end: int
    unknown: int
    positions: int  # the most symbols on either side

    @property
    def closed(self) -> list[int]:
        """What a search may never choose."""
        return [self.pad, self.unknown]

    @property
    def longest(self) -> int:
        """Subwords in a text, which leaves room for a language code and the marks."""
        return self.positions - 3

    def save(self, folder: Path) -> None:
        write_json(folder / SYMBOLS, asdict(self))


class Tokeniser:
    def __init__(self, folder: Path, record: Record) -> None:
        self.record, self.table = record, Symbols(**read_json(folder / SYMBOLS))
        self._special = set(self.table.special)
        self._all_ids = {symbol: id_ for id_, symbol in enumerate(self.table.symbols)}
        self._ids = {text: id_ for text, id_ in self._all_ids.items() if id_ not in self._special}
        self._hidden = {ord(each): _STAND_IN + n for n, each in enumerate(record.characters)}
        self._ids |= {chr(new): self._ids[chr(old)] for old, new in self._hidden.items()}
        self._ids[self.table.symbols[self.table.unknown]] = self.table.unknown
        self._splits = _splitters(folder, [*map(chr, self._hidden.values())])

    def encode(self, text: str, target: bool = False) -> list[int]:
        ids, known = [], self._ids
        for subword in self._splits[target](text.translate(self._hidden)):
            if subword in known:
                ids.append(known[subword])
            else:  # text that SentencePiece does not know, or a special symbol typed as text
                ids += [known.get(character, self.table.unknown) for character in subword]
        return ids

    def subwords(self, ids: Iterable[int]) -> list[str]:
        return [self.table.symbols[id_] for id_ in ids if id_ not in self._special]

    def join(self, subwords: Sequence[str]) -> str:
        text = _BYTES.sub(_from_bytes, "".join(subwords))
        return " ".join(text.replace("▁", " ").split())

    def prefixes(self, languages: Languages) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The ids that start each source, and each target."""
        asked, find = prefixes(self.record, languages), self._all_ids.__getitem__
        prompt = self.encode(asked.prompt) if asked.prompt else []
        return (*map(find, asked.source), *prompt), tuple(map(find, asked.target))

    def can_read(self, character: str) -> bool:
        ids = self.encode(character)
        return self.table.unknown not in ids and bool(self.join(self.subwords(ids)))

    def can_write(self, character: str) -> bool:
        """False too where the normaliser would change it, as it does `º` and `，`."""
        return self.join(self.subwords(self.encode(character, target=True))) == character

    def resembling(self, character: str) -> list[int]:
        """Symbols for a new character to start from: its base letter, or else all characters."""
        base = normalize("NFKD", character)[0]
        found = [self._ids[each] for each in (base, base.lower()) if each in self._ids]
        return found[:1] or [id_ for symbol, id_ in self._ids.items() if len(symbol) == 1]


def _from_bytes(match: re.Match[str]) -> str:
    return bytes.fromhex(re.sub("<0x|>", "", match[0])).decode(errors="replace")


def _splitters(folder: Path, added: Sequence[str]) -> tuple[Split, Split]:
    """For sources and for targets."""
    if (folder / "source.spm").is_file():
        return _sentencepiece(folder / "source.spm"), _sentencepiece(folder / "target.spm")
    if (folder / "tokenizer.json").is_file():
        split = _tokenizers(folder / "tokenizer.json", added)
    else:
        split = _sentencepiece(folder / "sentencepiece.bpe.model")
    return split, split


def _sentencepiece(path: Path) -> Split:
    from sentencepiece import SentencePieceProcessor

    model = SentencePieceProcessor(model_file=str(path))
    return lambda text: model.encode(text, out_type=str)


def _tokenizers(path: Path, added: Sequence[str]) -> Split:
    from tokenizers import Tokenizer

    values = read_json(path) | dict.fromkeys(("post_processor", "truncation", "padding"))
    values["added_tokens"] = []  # each would put a space after itself
    # It gives `<unk>` for what it does not know, so the added characters must be in its model.
    if isinstance(vocabulary := values["model"]["vocab"], list):
        vocabulary += [[character, 0.0] for character in added]
    else:
        vocabulary |= dict(zip(added, count(max(vocabulary.values()) + 1)))
    tokenizer = Tokenizer.from_str(json.dumps(values))
    return lambda text: tokenizer.encode(text).tokens
