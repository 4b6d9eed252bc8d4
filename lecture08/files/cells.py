"""Writing a table's cells: as text that a spreadsheet will not run, or into a file as it stands."""

import itertools
import re
from collections.abc import Mapping

from lecture08.errors import printable
from lecture08.files import tables


def inert(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    is_harmless = cell == "-" or re.fullmatch(tables.LABEL, cell)
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not is_harmless
    return "'" * is_formula + printable(cell)


def replaced(raw: bytes, column: int, values: Mapping[int, str]) -> bytes:
    """A CSV file with new values in one column, by the line on which their rows begin.

    All else stays: the encoding, the separator, the quotes, the line ends and any titles.
    """
    encoding = tables.encoding_of(raw)
    text = raw.decode(encoding)
    separator = tables.separator_of(tables.as_text(raw))
    either = re.escape(separator)
    cell = re.compile(rf' *"(?:[^"]|"")*"(?=[{either}\r\n]|$)|[^{either}\r\n]*')
    starts = [0, *itertools.accumulate(map(len, tables.LINE.findall(text)))]
    for line in sorted(values, reverse=True):
        start = end = starts[line - 1]
        for index in range(column + 1):
            if index and not text.startswith(separator, end):  # the row stops short
                text = text[:end] + separator + text[end:]
            start = end + bool(index)
            end = next(cell.finditer(text, start)).end()
        quote = '"' * text.startswith('"', start)
        text = f"{text[:start]}{quote}{values[line]}{quote}{text[end:]}"
    return text.encode(encoding)
