"""A table as a booktabs float, to be `\\input` in a paper."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence

from stillhouse.report.tables.sheet import Cell, Note, Row, Sheet, WithLatex, spans, without_repeats

# A table past these is cut into several floats: shrunk further, it could not be read.
MOST_LINES = 39
MOST_CHARACTERS = 120

_COMMANDS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # In braces, so that they start no optional argument and no ligature.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\`{}",
    '"': r"\texttt{\char34}",
    "<": r"$<$",
    ">": r"$>$",
    "|": r"$|$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "σ": r"$\sigma$",
    "→": r"$\rightarrow$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
}
_KNOWN_TO_PDFLATEX = re.compile(r"[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ–—‘’“”…]")


def latex(sheet: Sheet) -> str:
    parts = [(blocks, band) for blocks in _pages(sheet) for band in _bands(sheet)]
    floats = [
        "\n".join(_float(sheet, blocks, band, number, len(parts)))
        for number, (blocks, band) in enumerate(parts, start=1)
    ]
    # LaTeX holds only so many floats at a time.
    between = "\n\\clearpage\n" if len(parts) > 4 else "\n"
    return "% Needs booktabs, and graphicx to shrink a wide table.\n" + between.join(floats)


def escape(text: str) -> str:
    if isinstance(text, WithLatex):
        return text.latex
    plain = unicodedata.normalize("NFC", " ".join(text.split()))
    return re.sub("-(?=-)", "-{}", "".join(map(_character, plain)))


def _character(character: str) -> str:
    if character in _COMMANDS or _KNOWN_TO_PDFLATEX.match(character):
        return _COMMANDS.get(character, character)
    if unicodedata.category(character) == "Cc":
        return ""
    # pdfLaTeX stops at a character that it has no glyph for; XeLaTeX and LuaLaTeX take any.
    base = unicodedata.normalize("NFD", character)[0]
    stand_in = base if base.isascii() and base.isalpha() else f"{{[}}U+{ord(character):04X}]"
    return rf"\ifdefined\Umathcode {character}\else {stand_in}\fi{{}}"


def _float(
    sheet: Sheet, blocks: Sequence[Sequence[Row]], band: slice, number: int, count: int
) -> Iterator[str]:
    columns = sheet.columns[band]
    label = re.sub(r"[^A-Za-z0-9._-]", lambda match: f"{ord(match[0]):x}", sheet.name)
    yield r"\begin{table}[htbp]"
    yield r"\centering\small\setlength{\tabcolsep}{5pt}\providecommand{\resizebox}[3]{#3}"
    yield rf"\caption{{{escape(sheet.title)}{f', part {number} of {count}' * (count > 1)}}}"
    yield rf"\label{{tab:{label}{f'-{number}' * (number > 1)}}}\smallskip"
    yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    yield rf"\begin{{tabular}}{{{'l' * len(sheet.row_titles)}{'c' * len(columns)}}}"
    yield r"\toprule"
    yield from _header(sheet.row_titles, columns)
    for block in blocks:
        yield r"\midrule"
        for row, headings in zip(block, without_repeats(block), strict=True):
            yield from _lines(headings, row.cells[band])
    yield r"\bottomrule"
    yield r"\end{tabular}}"
    if number == count:
        yield r"\par\smallskip{\raggedright\scriptsize"
        yield from (rf"{_note(note)}\par" for note in sheet.notes)
        yield "}"
    yield r"\end{table}"


def _header(titles: Sequence[str], columns: Sequence[tuple[str, ...]]) -> Iterator[str]:
    for level in spans(columns)[:-1]:
        texts = [rf"\multicolumn{{{width}}}{{c}}{{{escape(text)}}}" for text, width in level]
        yield _line([""] * len(titles) + texts)
        last = len(titles)
        for _, width in level:
            yield rf"\cmidrule(lr){{{last + 1}-{last + width}}}"
            last += width
    yield _line([escape(text) for text in (*titles, *(column[-1] for column in columns))])


def _lines(headings: Sequence[str], cells: Sequence[Cell]) -> Iterator[str]:
    """Intervals and published figures go below the values, which keeps the columns narrow."""
    yield _line([*map(escape, headings), *map(_value, cells)])
    for texts in ([cell.interval for cell in cells], [cell.published for cell in cells]):
        if any(texts):
            small = [text and rf"{{\scriptsize {escape(text)}}}" for text in texts]
            yield r"\noalign{\vspace{-2pt}}" + _line([""] * len(headings) + small)


def _value(cell: Cell) -> str:
    value = rf"\textbf{{{cell.value}}}" if cell.best else escape(cell.value)
    deviation = cell.deviation and rf"\,{{\scriptsize {escape(cell.deviation.replace(' ', ''))}}}"
    # The mark takes no width, so that a column's digits stay in line.
    mark = cell.mark and rf"\rlap{{\textsuperscript{{{escape(cell.mark)}}}}}"
    return value + deviation + mark


def _line(texts: Sequence[str]) -> str:
    return " & ".join(texts) + r" \\"


def _note(note: Note) -> str:
    code = escape(note.code).replace("$|$", r"|\allowbreak ")
    return escape(note.text) + (code and rf" \texttt{{{code}}}")


def _bands(sheet: Sheet) -> list[slice]:
    """Runs of columns, each narrow enough for one float."""
    rows, total = sheet.rows, len(sheet.columns)
    headings = max(len(" ".join(row.headings)) for row in rows)
    width = sum(
        2 + max(len(column[-1]), *(_width(row.cells[index]) for row in rows))
        for index, column in enumerate(sheet.columns)
    )
    room = max(MOST_CHARACTERS - headings, MOST_CHARACTERS / 2)
    size = math.ceil(total / math.ceil(width / room))
    return [slice(start, start + size) for start in range(0, total, size)]


def _width(cell: Cell) -> float:
    small = 0.8  # how wide the letters below a value are
    return max(
        len(cell.value + cell.deviation), small * len(cell.interval), small * len(cell.published)
    )


def _pages(sheet: Sheet) -> list[list[list[Row]]]:
    """The blocks of rows, dealt into floats that each fit on a page."""
    pages: list[list[list[Row]]] = [[]]
    used = 0.0
    for block in sheet.blocks:
        for index, row in enumerate(block):
            lines = len(list(_lines((), row.cells))) + 0.5 * (index == 0)  # with a block's rule
            if used + lines > MOST_LINES:
                pages.append([])
                used = 0
            if index == 0 or used == 0:
                pages[-1].append([])
            pages[-1][-1].append(row)
            used += lines
    return pages
