"""A table as people really save one, read into a header and rows: CSV, TSV, JSON or .xlsx.

csv.Sniffer and CleverCSV choose one dialect for a whole file. Real review files mix quoted cells
with stray quotes, and both then misread some without a word, so the separator is chosen here.
"""

import csv
import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lecture08.errors import LessonError

MAX_BYTES = 200_000_000
ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
SEPARATORS = "\t;,|"  # in a tie, the first
LABEL = r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?"  # a number, which no column is called
SENTENCE = r"[.!?。，！？]$|(\S+\s+){4}|[\u3400-\u9fff]{9}"
JSON = r'\s*(\[\s*)?\{\s*"|.*\n\{\s*".*\}\r?\n'  # on the first line, or under a title
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
WORKBOOK = b"PK\x03\x04"  # how one begins
PREAMBLE = 20  # a title and a header are looked for in this many rows
SAMPLE = 200_000  # characters from which the separator is chosen
MAX_CELLS = 50_000_000
MAX_COLUMNS = 2000  # of a workbook, where one stray cell makes every row that wide


class Row(NamedTuple):
    line: int
    cells: list[str]


def contents(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            raw = b"" if path.stat().st_size > MAX_BYTES else file.read(MAX_BYTES + 1)
            check_size(max(len(raw), path.stat().st_size))
    except OSError as error:
        raise LessonError(f"cannot be read: {error.strerror}") from None
    return raw


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LessonError(f"is larger than the limit of {MAX_BYTES // 10**6} MB; give a sample")


def decode(path: Path) -> str:
    return as_text(contents(path))


def as_text(raw: bytes) -> str:
    return raw.decode(encoding_of(raw)).removeprefix("\ufeff")


def encoding_of(raw: bytes) -> str:
    import charset_normalizer

    # Lines of plain ASCII say nothing of the encoding, so the library is shown only the others.
    telling = raw if b"\0" in raw else b"".join(x for x in io.BytesIO(raw) if not x.isascii())
    found = charset_normalizer.from_bytes(telling, steps=1, cp_isolation=ENCODINGS, threshold=1)
    match = min(found, key=lambda each: each.encoding != "utf_8", default=None)  # or the likeliest
    if match is None or "\0" in raw.decode(match.encoding):
        raise LessonError("is not text in UTF-8, UTF-16, GBK or Windows-1252; save it as CSV UTF-8")
    return match.encoding


def records(lines: Sequence[str], delimiter: str) -> Iterator[tuple[range, list[str]]]:
    """Each record's lines and cells. A line whose quotes do not pair up is read as it stands."""
    csv.field_size_limit(MAX_BYTES)
    start = first = 0
    while start < len(lines):
        rest = (lines[i] for i in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                yield range(first, start + reader.line_num), cells
                first = start + reader.line_num
            return
        except csv.Error:
            yield range(first, first + 1), lines[first].split(delimiter)
            start = first = first + 1


def parse(text: str, delimiter: str, quoted: bool = True) -> list[Row]:
    """The rows that hold anything.

    Two stray quotes look like one cell of several lines. It is not, if each line is a whole row,
    with the labels that other rows have.
    """
    lines = LINE.findall(text)
    literal = [
        (range(i, i + 1), line.split(delimiter)) for i, line in enumerate(lines) if not quoted
    ]
    found = literal or list(records(lines, delimiter))
    plain = [cells for span, cells in found[:5000] if len(span) == 1]
    width = usual_width(plain)
    columns = zip(*(cells for cells in plain if len(cells) == width), strict=True)
    values = {i: {cell.strip() for cell in column} for i, column in enumerate(columns)}
    labels = {i: each - {""} for i, each in values.items() if 1 < len(each) < len(plain) / 4}

    def is_row(cells: list[str]) -> bool:
        return len(cells) == width and any(cells[i].strip() in labels[i] for i in labels)

    rows = []
    for span, cells in found:
        apart = [Row(i + 1, lines[i].split(delimiter)) for i in span] if len(span) > 1 else []
        swallowed = apart and all(is_row(row.cells) for row in apart if lines[row.line - 1].strip())
        rows += apart if swallowed else [Row(span.start + 1, cells)]
    return filled(rows)


def filled(rows: Sequence[Row]) -> list[Row]:
    stripped = (Row(line, [cell.strip() for cell in cells]) for line, cells in rows)
    return [row for row in stripped if any(row.cells)]


def usual_width(rows: Sequence[list[str]]) -> int:
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return widths.most_common(1)[0][0] if widths else 1


def fit(rows: list[Row]) -> tuple[float, int]:
    """How well a separator fits: the right one gives rows of one width, and whole values."""
    width = usual_width([row.cells for row in rows])
    regular = [row.cells for row in rows if len(row.cells) == width > 1]
    whole = sum(
        bool(re.fullmatch(rf"{LABEL}|[\w.+-]{{1,20}}", c)) for cells in regular for c in cells
    )
    return (len(regular) + whole / width) / max(len(rows), 1), len(rows)


def separator_of(text: str) -> str:
    return max(SEPARATORS, key=lambda each: fit(parse(text[:SAMPLE], each))[0])


def best_reading(text: str) -> list[Row]:
    rows = parse(text, separator_of(text))
    if sum(len(row.cells) == 1 for row in rows) > 4 + len(rows) / 5:  # lines, and no columns
        return parse(text, "\0", quoted=False)
    return rows


def flattened(record: Mapping[str, object], prefix: str = "") -> dict[str, object]:
    """{"config": {"lr": 1}} as {"config/lr": 1}."""
    flat: dict[str, object] = {}
    for key, value in record.items():
        name = f"{prefix}{key}"
        flat |= flattened(value, f"{name}/") if isinstance(value, dict) else {name: value}
    return flat


def json_array(text: str) -> dict[int, dict[str, object]]:
    """The objects of a file that is one array of them, perhaps under a key. Otherwise nothing."""
    try:
        whole = json.loads(text)
        for part in whole.values() if isinstance(whole, dict) else [whole]:
            if isinstance(part, list) and part and all(isinstance(each, dict) for each in part):
                return dict(enumerate(map(flattened, part), start=1))
    except (ValueError, RecursionError) as error:
        if re.match(r"\s*\[", text):
            raise LessonError(f"is not a whole JSON array: {error}") from None
    return {}


def json_lines(text: str) -> dict[int, dict[str, object]]:
    found = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):
        try:
            if line.strip():
                found[number] = flattened(json.loads(line))
        except (ValueError, AttributeError, RecursionError):
            raise LessonError(
                f"line {number} is not one JSON object; give one on each line, or an array of them"
            ) from None
    return found


def json_table(text: str) -> tuple[list[str], list[Row]]:
    found = json_array(text) or json_lines(text)
    header = list({name: None for record in found.values() for name in record})
    check_cells(len(header), len(found))
    rows = (
        Row(number, [cell_of(record.get(name)) for name in header])
        for number, record in found.items()
    )
    return header, list(rows)


def cell_of(value: object) -> str:
    return "" if value is None else str(value).strip()


def check_cells(columns: int, rows: int) -> None:
    if columns * rows > MAX_CELLS:
        raise LessonError(f"has {rows:,} rows of {columns:,} columns; at most {MAX_CELLS:,} cells")


def sheet_row(line: int, values: Sequence[object]) -> Row:
    beyond = values[MAX_COLUMNS:]
    if beyond.count(None) < len(beyond):
        raise LessonError(f"has a value in row {line} beyond the limit of {MAX_COLUMNS:,} columns")
    cells = list(map(cell_of, values[:MAX_COLUMNS]))
    while cells and not cells[-1]:  # those are only formatted
        cells.pop()
    return Row(line, cells)


def workbook(raw: bytes) -> list[Row]:
    """The sheet that was open when the file was saved, or if that is a chart, the first table.

    A formula gives its last value.
    """
    import openpyxl

    try:
        check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(raw)).infolist()))
        book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
        sheet = book.active if book.active in book.worksheets else book.worksheets[0]
        sheet.reset_dimensions()  # what a file claims of its size is often wrong
        rows = [sheet_row(line, values) for line, values in enumerate(sheet.values, 1)]
    except LessonError:
        raise
    except Exception:
        raise LessonError(
            "is not an .xlsx workbook that can be read; save it as CSV UTF-8"
        ) from None
    rows = filled(rows)
    width = max((len(row.cells) for row in rows), default=0)
    check_cells(width, len(rows))
    return [Row(line, cells + [""] * (width - len(cells))) for line, cells in rows]


def find_header(rows: list[Row], known: Callable[[str], object]) -> tuple[list[str], int]:
    """The column names, if any, and where the data start. Rows above those are titles.

    Data begin at the first row with a number, or with a value that recurs in its column, unless
    usual names follow. The header is the likeliest row above that.
    """
    seen = Counter((i, c.casefold()) for row in rows[:5000] for i, c in enumerate(row.cells) if c)
    fewest = min(usual_width([row.cells for row in rows]), 2)
    top = [cells for _, cells in rows[:PREAMBLE]]
    numbered = [any(re.fullmatch(LABEL, cell) for cell in cells) for cells in top]
    usual = [sum(bool(known(cell)) for cell in cells) for cells in top]
    full = [sum(map(bool, cells)) >= fewest for cells in top]
    named = next((i for i in range(len(top)) if usual[i] and full[i] and not numbered[i]), 0)
    names, start = [], None
    for i, cells in enumerate(top):
        sentence = not usual[i] and any(re.search(SENTENCE, cell) for cell in cells)
        if start is None and len(cells) >= fewest and (full[i] or sentence):
            start = i  # a review may lack its label, and is no title for that
        if not full[i]:
            continue
        recurs = any(seen[j, cell.casefold()] > 2 for j, cell in enumerate(cells))
        if numbered[i] and i < named:  # a title such as "Reviews, 2026"
            continue
        if numbered[i] or (recurs and not usual[i]):
            break
        if not sentence:
            names.append((usual[i], sum(map(bool, cells)), i))
        if usual[i] > 1:
            break
    return (rows[max(names)[2]].cells, max(names)[2] + 1) if names else ([], start or 0)


def read(path: Path, known: Callable[[str], object]) -> tuple[list[str], list[Row]]:
    """The column names (empty where there is no header) and the data rows, all of one width.

    `known` recognises the usual column names.
    """
    raw = contents(path)
    if raw.startswith(WORKBOOK):
        rows = workbook(raw)
    else:
        text = as_text(raw)
        del raw
        if re.match(JSON, text):
            return json_table(text)
        rows = best_reading(text)
    header, start = find_header(rows, known)
    body = [row for row in rows[start:] if row.cells != header]
    width = len(header) if len(header) > 1 else usual_width([row.cells for row in body])
    if sum(any(row.cells[width:]) for row in body) == len(body) > 0:  # a column with no name
        width = usual_width([row.cells for row in body])
    check_cells(width, len(body))
    for line, cells in body:
        if any(cells[width:]):
            raise LessonError(
                f"line {line} has {len(cells)} cells where the others have {width}; put text that "
                'contains the separator in double quotes, and write a quote inside it as ""'
            )
    padding = [""] * width
    return (header + padding)[:width], [Row(line, (c + padding)[:width]) for line, c in body]
