"""A CSV or TSV file, as people really save one, read into a header and rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from lecture08.errors import LessonError

import charset_normalizer

MAX_BYTES = 20_000_000
ENCODINGS = ["utf_8", "utf_16", "gb18030"]
LABEL, SENTENCE = r"-?\d([.,]\d+)?", r"[.!?。，！？]$|(\S+\s+){4}|[\u3400-\u9fff]{9}"
PREAMBLE = 20  # a title and a header are looked for in this many rows


class Row(NamedTuple):
    line: int
    cells: list[str]


def decode(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise LessonError(f"cannot be read: {error.strerror}") from None
    if len(raw) > MAX_BYTES:
        raise LessonError(f"is larger than the limit of {MAX_BYTES // 10**6} MB; give a sample")
    match = charset_normalizer.from_bytes(raw, cp_isolation=ENCODINGS, threshold=1).best()
    if match is None or "\0" in str(match):
        raise LessonError("is not text in UTF-8, UTF-16 or GBK; save it as CSV UTF-8")
    return str(match).removeprefix("\ufeff")


def parse(text: str, delimiter: str, quoted: bool) -> list[Row]:
    """The rows that hold anything. Raises csv.Error if `quoted` and the quotes do not pair up."""
    csv.field_size_limit(MAX_BYTES)
    lines = io.StringIO(text, newline="")
    if quoted:
        reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    else:
        reader = csv.reader(lines, delimiter=delimiter, quoting=csv.QUOTE_NONE)
    rows = (Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [row for row in rows if any(row.cells)]


def fit(rows: list[Row]) -> tuple[float, int]:
    """How well a reading fits: the share of rows that hold a label-like cell where the others
    do, and in a tie the number of rows, since stray quotes swallow some."""
    rows_by_width = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    if not rows_by_width:
        return 0, 0
    [(width, _)] = rows_by_width.most_common(1)
    columns = zip(*(row.cells for row in rows if len(row.cells) == width), strict=True)
    counts = (Counter(filter(None, column)).most_common(12) for column in columns)
    return max(sum(n for _, n in top) for top in counts) / len(rows), len(rows)


def best_reading(text: str) -> list[Row]:
    """Try each separator. Tab-separated files often use quotes as plain text."""
    readings = []
    for delimiter in (each for each in "\t;," if each in text):
        try:
            readings.append(parse(text, delimiter, quoted=True))
            literal = delimiter == "\t" and not re.search(r'^"[^"\t]*"\t', text.lstrip())
        except csv.Error:
            literal = True
        if literal:
            readings.append(parse(text, delimiter, quoted=False))
    rows = max(readings, key=fit, default=[])
    if not fit(rows)[0]:
        raise LessonError(
            "needs a review and a label in each row, split by comma, semicolon or tab"
        )
    return rows


def find_header(rows: list[Row], known: Callable[[str], object]) -> tuple[list[str], int]:
    """The column names, if any, and where the data start. Rows above those are titles."""
    seen = Counter((i, cell.casefold()) for row in rows for i, cell in enumerate(row.cells) if cell)
    wide = [i for i, row in enumerate(rows[:PREAMBLE]) if sum(map(bool, row.cells)) > 1]
    header: list[str] = []
    # With no header, a title may stand above the data, but so may a review that lacks its label.
    unlabelled = (
        i for i, (_, c) in enumerate(rows) if len(c) > 1 and re.search(SENTENCE, max(c, key=len))
    )
    start = min([*wide[:1], next(unlabelled, PREAMBLE)]) if wide else 0
    for i in wide:
        cells = [cell.casefold() for cell in rows[i].cells]
        if any(seen[place] > 2 or re.fullmatch(LABEL, place[1]) for place in enumerate(cells)):
            break  # a label: a value that recurs, or a small number
        if any(map(known, cells)):
            header, start = rows[i].cells, i + 1
            if sum(bool(known(cell)) for cell in cells) > 1:
                break
        elif not any(map(known, header)) and not any(re.search(SENTENCE, c) for c in cells):
            header, start = rows[i].cells, i + 1
    return header, start


def read(path: Path, known: Callable[[str], object]) -> tuple[list[str], list[Row]]:
    """The column names (empty where there is no header) and the data rows, all of one width.

    `known` recognises the usual column names.
    """
    rows = best_reading(decode(path))
    [(width, _)] = Counter(len(row.cells) for row in rows if len(row.cells) > 1).most_common(1)
    header, start = find_header(rows, known)
    body = [row for row in rows[start:] if row.cells != header]
    width = max(width, len(header))
    for line, cells in body:
        if any(cells[width:]):
            raise LessonError(
                f"line {line} has {len(cells)} cells where the others have {width}; "
                "put a review that contains the separator or a quote in double quotes"
            )
    padding = [""] * width
    return (header + padding)[:width], [Row(line, (c + padding)[:width]) for line, c in body]
