"""Undoing what earlier programs did to a text: `&quot;` for `"`, and `FÃ¼nf` for `Fünf`."""

import re

import ftfy

from stillhouse.corpora.lines import sentence

# UTF-8 that was read a byte at a time has a sign or a control right after a letter beyond ASCII,
# or `Ã ` for `à`. ftfy's own test is several times slower, so it sees only such texts.
_SUSPECT = re.compile(
    "[\x80-\xbf\u0152-\u0192\u02c6\u02dc\u2013-\u203a\u20ac\u2116\u2122\u0402-\u040f\u0452-\u045f]"
    "(?<=[^\x00-\x7f].)|[ÂÃ√]"
)


def repaired(text: str) -> str:
    fixed = text
    if "&" in fixed:  # twice, for `&amp;quot;`
        fixed = ftfy.fixes.unescape_html(ftfy.fixes.unescape_html(fixed))
    if not fixed.isascii() and _SUSPECT.search(fixed):
        fixed = ftfy.fix_encoding(fixed)
    return text if fixed == text else sentence(fixed)
