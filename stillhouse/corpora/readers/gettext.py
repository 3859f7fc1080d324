"""gettext's PO files."""

import re
from collections.abc import Iterator
from pathlib import Path

from babel.messages.pofile import PoFileError, read_po

from stillhouse.corpora.lines import Row, declared_encoding, file_lines, sentence
from stillhouse.corpora.readers.columns import direction
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

_CHARSET = re.compile(rb"Content-Type:.*charset=([\w-]+)")
# Babel refuses a catalogue for a date or a language that it does not know, so it is not shown them.
_HEADER = re.compile(r'"(PO-Revision-Date|POT-Creation-Date|Language|Content-Type): *(.*?)\\n"\s*')


def read(path: Path, origin: Origin) -> Iterator[Row]:
    """The translated entries that are not fuzzy. Of plural forms, the first and the last."""
    lines = list(file_lines(path, declared_encoding(path, _CHARSET) or origin.encoding))
    headers = {n: found for n, line in enumerate(lines[:200]) if (found := _HEADER.fullmatch(line))}
    language = next((found[2] for found in headers.values() if found[1] == "Language"), "")
    step = direction("", language.partition("@")[0], origin, str(path))
    try:
        shown = ("" if number in headers else line for number, line in enumerate(lines))
        catalogue = read_po(shown, ignore_obsolete=True, abort_invalid=True)
    except (PoFileError, ValueError, LookupError) as error:
        where = f"{path}, line {error.lineno + 1}" if isinstance(error, PoFileError) else path
        raise UserError(f"{where}: this is not a PO file's syntax. `msgfmt` says more.") from None
    for message in catalogue:
        sources, targets = message.id, message.string or ""
        if isinstance(sources, str):
            forms = [(sources, str(targets))]
        else:  # a language with one form uses it for the plural
            forms = [(sources[0], targets[0]), (sources[1], targets[-1])][-len(targets) :]
        for source, target in () if message.fuzzy else forms:
            if source and target:
                pair = sentence(source), sentence(target)
                yield str(path), message.lineno or 1, (pair[step[0]], pair[step[1]])
