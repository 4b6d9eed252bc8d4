"""Writing the cells of a table: safely for a spreadsheet, or into an existing CSV file."""

import itertools
import re
from collections.abc import Mapping

from lecture08.errors import printable
from lecture08.files import tables


def escape_formula(cell: str) -> str:
    """Return the cell as text that a spreadsheet will not run as a formula.

    Excel runs a cell that begins with =, +, - or @, unless an apostrophe comes first.
    """
    begins_like_a_formula = cell.lstrip().startswith(("=", "+", "-", "@"))
    is_dash_or_number = cell == "-" or tables.is_numeral(cell)
    if begins_like_a_formula and not is_dash_or_number:
        return "'" + printable(cell)
    return printable(cell)


def replaced(raw: bytes, column: int, values: Mapping[int, str]) -> bytes:
    """Return a CSV file with new values in one column, which is counted from 0.

    `values` maps the line on which a row begins to its new value. All else stays: the encoding,
    the separator, the quotes, the line ends and any titles.
    """
    encoding = tables.encoding_of(raw)
    text = raw.decode(encoding)
    separator = tables.separator_of(tables.as_text(raw))
    line_starts = [0, *itertools.accumulate(map(len, tables.LINE.findall(text)))]
    # Going from the bottom up keeps the starts of the remaining lines valid.
    for line in sorted(values, reverse=True):
        text = with_cell_replaced(text, separator, line_starts[line - 1], column, values[line])
    return text.encode(encoding)


def with_cell_replaced(text: str, separator: str, row_start: int, column: int, value: str) -> str:
    """Return the text with a new value in one cell of the row that begins at `row_start`."""
    start = row_start
    end = end_of_cell(text, separator, start)
    for _ in range(column):
        if not text.startswith(separator, end):  # The row is too short, so add an empty cell.
            text = text[:end] + separator + text[end:]
        start = end + 1
        end = end_of_cell(text, separator, start)
    if text.startswith('"', start) or separator in value:
        value = f'"{value}"'
    return text[:start] + value + text[end:]


def end_of_cell(text: str, separator: str, start: int) -> int:
    """Return the position just after the cell that begins at `start`."""
    boundary = re.escape(separator) + r"\r\n"
    quoted = rf' *"(?:[^"]|"")*"(?=[{boundary}]|$)'
    unquoted = rf"[^{boundary}]*"
    cell = re.compile(f"{quoted}|{unquoted}").match(text, start)
    assert cell, "an unquoted cell may be empty, so the pattern always matches"
    return cell.end()
