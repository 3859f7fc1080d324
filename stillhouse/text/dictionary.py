"""One side of a vocabulary: tokens to ids and back."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain

from stillhouse.model.sequences import UNKNOWN
from stillhouse.text.bpe import CONTINUES, WORD_END, Codes
from stillhouse.text.lossless import CACHED_WORDS

SPECIAL_SYMBOLS = ("<pad>", "<s>", "</s>", "<unk>")

# Each byte that a token's UTF-8 can hold. A visible ASCII character is its own byte's symbol,
# which most dictionaries have anyway. No token looks like the others: `<` is always split off.
_SYMBOL_OF_BYTE = {
    byte: (chr(byte) if 0x20 < byte < 0x7F else f"<0x{byte:02X}>") + CONTINUES
    for byte in chain(range(0xC0), range(0xC2, 0xF5))
    if byte >= 0x80 or not chr(byte).isspace()
}
BYTE_SYMBOLS = {symbol: bytes([byte]) for byte, symbol in _SYMBOL_OF_BYTE.items()} | {
    WORD_END: b" "
}


class Dictionary:
    """Ids stand for the special symbols, then the tags, then the subwords."""

    def __init__(self, codes: Codes, subwords: Sequence[str], tags: int) -> None:
        self.codes, self.subwords = codes, tuple(subwords)
        reserved = (*SPECIAL_SYMBOLS, *(f"<tag{slot}>" for slot in range(tags)))
        self.symbols = [*reserved, *subwords]
        self._ids = {subword: id_ for id_, subword in enumerate(subwords, len(reserved))}
        self._bytes = [b""] * len(reserved) + [_bytes_of(subword) for subword in subwords]
        self._has_bytes = BYTE_SYMBOLS.keys() <= self._ids.keys()
        self._ids_of = lru_cache(CACHED_WORDS)(self._encode_token)

    @classmethod
    def learn(
        cls, codes: Codes, word_counts: Mapping[str, int], tags: int, with_bytes: bool
    ) -> "Dictionary":
        """Holds the subwords that the words use, most frequent first, and no halfway merges."""
        counts: Counter[str] = Counter(dict.fromkeys(BYTE_SYMBOLS if with_bytes else (), 0))
        for word, count in word_counts.items():
            for subword in codes.split(word):
                counts[subword] += count
        return cls(codes, sorted(counts, key=lambda subword: (-counts[subword], subword)), tags)

    def __len__(self) -> int:
        return len(self.symbols)

    def __reduce__(self) -> tuple:
        tags = len(self.symbols) - len(self.subwords) - len(SPECIAL_SYMBOLS)
        return Dictionary, (self.codes, self.subwords, tags)  # without the cache

    def encode(self, tokens: Iterable[str]) -> list[int]:
        return list(chain.from_iterable(map(self._ids_of, tokens)))

    def decode(self, ids: Iterable[int]) -> list[str]:
        """Tokens, without special symbols, tags, white space, or bytes that spell nothing."""
        return b"".join([self._bytes[id_] for id_ in ids]).decode(errors="ignore").split()

    def _encode_token(self, token: str) -> tuple[int, ...]:
        # The merges that made a word's last subword also make it where it is the whole word.
        if token in self._ids and token.isalnum():
            return (self._ids[token],)
        return tuple(chain.from_iterable(map(self._encode_subword, self.codes.split(token))))

    def _encode_subword(self, subword: str) -> list[int]:
        if subword in self._ids:
            return [self._ids[subword]]
        if not self._has_bytes:
            return [UNKNOWN]
        if halves := self.codes.halves(subword):
            return self._encode_subword(halves[0]) + self._encode_subword(halves[1])
        if not subword.endswith(CONTINUES):
            return [*self._encode_subword(subword + CONTINUES), self._ids[WORD_END]]
        character = subword.removesuffix(CONTINUES).encode(errors="replace")
        return [self._ids[_SYMBOL_OF_BYTE[byte]] for byte in character]


def _bytes_of(subword: str) -> bytes:
    if subword in BYTE_SYMBOLS:
        return BYTE_SYMBOLS[subword]
    if subword.endswith(CONTINUES):
        return subword.removesuffix(CONTINUES).encode()
    return f"{subword} ".encode()
