"""What depends on a language code."""

import re

# Codes that corpora use in place of the two-letter ones.
_ALIASES = {
    "arb": "ar", "ara": "ar", "ben": "bn", "bod": "bo", "bur": "my", "cat": "ca", "ces": "cs",
    "chi": "zh", "cmn": "zh", "cze": "cs", "deu": "de", "dut": "nl", "dzo": "dz", "ell": "el",
    "eng": "en", "est": "et", "fin": "fi", "fra": "fr", "fre": "fr", "ger": "de", "gle": "ga",
    "gre": "el", "hin": "hi", "hun": "hu", "ind": "id", "isl": "is", "ita": "it", "jpn": "ja",
    "khm": "km", "kor": "ko", "lao": "lo", "lav": "lv", "lit": "lt", "msa": "ms", "mya": "my",
    "nld": "nl", "pol": "pl", "por": "pt", "ron": "ro", "rus": "ru", "slk": "sk", "slv": "sl",
    "spa": "es", "swe": "sv", "tam": "ta", "tha": "th", "vie": "vi", "zho": "zh",
}  # fmt: skip

_WITHOUT_SPACES = {"bo", "dz", "ja", "km", "lo", "lzh", "my", "shn", "th", "wuu", "yue", "zh"}


def base_language(code: str) -> str:
    """`zh` for `zh-CN`, `zh_Hant` and `zho`."""
    base = re.split("[-_]", code)[0].lower()
    return _ALIASES.get(base, base)


def uses_spaces(code: str) -> bool:
    """Whether the language is written with spaces between words."""
    return base_language(code) not in _WITHOUT_SPACES
