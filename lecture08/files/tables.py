"""Reading a CSV, TSV, JSON or .xlsx file into a header and rows. Start at `read`, at the end.

csv.Sniffer and CleverCSV choose one dialect for a whole file. Real review files mix quoted cells
with stray quotes, and both libraries then misread some rows silently. So the separator is chosen
here.

A *title* is a row above the header, such as "Reviews, 2026".

An error message here has no subject, because the caller puts the file's name in front.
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
MAX_CELLS = 50_000_000
# A workbook may have this many columns. One stray cell far to the right makes every row that wide.
MAX_COLUMNS = 2000

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
# If two separators fit a file equally well, the earlier one is taken.
SEPARATORS = "\t;,|"

# A title and a header are looked for in this many rows at the top.
PREAMBLE = 20
# The separator is chosen from this many characters at the top.
SAMPLE_CHARACTERS = 200_000
# The values that are typical of a column are taken from this many rows at the top.
SAMPLE_ROWS = 5000

# A number, with a decimal point or a decimal comma.
NUMBER = r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?"
# A number, or one word of at most 20 characters.
SIMPLE_VALUE = rf"{NUMBER}|[\w.+-]{{1,20}}"
# Text that ends in punctuation, or has five words, or has nine Chinese characters in a row.
SENTENCE = r"[.!?。，！？]$|(\S+\s+){4}|[\u3400-\u9fff]{9}"
# The start of a JSON file: an object on the first line, or on the second line under a title.
JSON = r'\s*(\[\s*)?\{\s*"|.*\n\{\s*".*\}\r?\n'
# One line, with its line end. str.splitlines would also split at U+0085, which reviews contain.
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
# The first bytes of an .xlsx workbook, which is a ZIP archive.
WORKBOOK = b"PK\x03\x04"

JsonObjects = dict[int, dict[str, object]]  # flat objects, by their line or position from 1


class Row(NamedTuple):
    line: int  # on which the row begins, from 1
    cells: list[str]


def is_numeral(cell: str) -> bool:
    """Whether the cell is a number and nothing else."""
    return bool(re.fullmatch(NUMBER, cell))


def cell_of(value: object) -> str:
    return "" if value is None else str(value).strip()


def without_empty_rows(rows: Sequence[Row]) -> list[Row]:
    """Strip the spaces around every cell, and drop the rows that then hold nothing."""
    stripped = (Row(line, [cell.strip() for cell in cells]) for line, cells in rows)
    return [row for row in stripped if any(row.cells)]


def usual_width(rows: Sequence[list[str]]) -> int:
    """Return the commonest number of cells among the rows that have several, or else 1."""
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return 1
    [(width, _)] = widths.most_common(1)
    return width


def resized(cells: list[str], width: int) -> list[str]:
    """Return exactly `width` cells, by cutting some off or by adding empty ones."""
    return cells[:width] + [""] * (width - len(cells))


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LessonError(f"is larger than the limit of {MAX_BYTES // 10**6} MB; give a sample")


def check_cells(columns: int, rows: int) -> None:
    if columns * rows > MAX_CELLS:
        raise LessonError(f"has {rows:,} rows of {columns:,} columns; at most {MAX_CELLS:,} cells")


# From a file to text


def contents(path: Path) -> bytes:
    """Return the bytes of a file, unless it is too large."""
    try:
        with path.open("rb") as file:
            check_size(path.stat().st_size)
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise LessonError(f"cannot be read: {error.strerror}") from None
    check_size(len(raw))  # A pipe reports a size of 0, however much it holds.
    return raw


def decode(path: Path) -> str:
    return as_text(contents(path))


def as_text(raw: bytes) -> str:
    """Decode the bytes, and drop any byte order mark."""
    return raw.decode(encoding_of(raw)).removeprefix("\ufeff")


def encoding_of(raw: bytes) -> str:
    """Return UTF-8 if the bytes can be that, and otherwise the likeliest of the ENCODINGS."""
    import charset_normalizer

    if b"\0" in raw:  # This may be UTF-16, which cannot be cut into lines before it is decoded.
        evidence = raw
    else:  # Lines of plain ASCII say nothing about the encoding.
        evidence = b"".join(line for line in io.BytesIO(raw) if not line.isascii())
    # threshold=1 accepts text however messy it looks, since reviews are often messy.
    matches = charset_normalizer.from_bytes(evidence, steps=1, cp_isolation=ENCODINGS, threshold=1)
    encodings = [match.encoding for match in matches]  # the likeliest first
    if "utf_8" in encodings:
        encodings = ["utf_8"]
    if not encodings or "\0" in raw.decode(encodings[0]):
        raise LessonError("is not text in UTF-8, UTF-16, GBK or Windows-1252; save it as CSV UTF-8")
    return encodings[0]


# CSV and other text with separators


class Record(NamedTuple):
    """What the csv module takes for one row. A quoted cell can make it span several lines."""

    span: range  # the indices of its lines
    cells: list[str]


def csv_records(lines: Sequence[str], delimiter: str) -> Iterator[Record]:
    """Read the lines as CSV. A line whose quotes do not pair up is split at every delimiter."""
    csv.field_size_limit(MAX_BYTES)
    next_line = 0
    while next_line < len(lines):
        reader_start = next_line
        remaining = (lines[i] for i in range(reader_start, len(lines)))
        reader = csv.reader(remaining, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                end = reader_start + reader.line_num
                yield Record(range(next_line, end), cells)
                next_line = end
            return
        except csv.Error:  # A new reader takes over after the line that broke this one.
            yield Record(range(next_line, next_line + 1), lines[next_line].split(delimiter))
            next_line += 1


class RowPattern(NamedTuple):
    """What an ordinary row of a file looks like."""

    width: int
    labels: dict[int, set[str]]  # the values of each column that has only a few, by its index

    def matches(self, cells: list[str]) -> bool:
        """Whether the cells are as many as usual, and one of them is a known label."""
        if len(cells) != self.width:
            return False
        return any(cells[column].strip() in labels for column, labels in self.labels.items())


def row_pattern(records: Sequence[Record]) -> RowPattern:
    """Learn what a row looks like from the records that take up one line."""
    rows = [record.cells for record in records[:SAMPLE_ROWS] if len(record.span) == 1]
    width = usual_width(rows)
    regular_rows = [cells for cells in rows if len(cells) == width]
    labels = {}
    for column in range(width):
        values = {cells[column].strip() for cells in regular_rows}
        has_few_values = 1 < len(values) < len(rows) / 4
        if has_few_values:
            labels[column] = values - {""}
    return RowPattern(width, labels)


def parse(text: str, delimiter: str, quoted: bool = True) -> list[Row]:
    """Split the text into rows, without the empty ones. If not `quoted`, quotes are plain text.

    To the csv module, two stray quotes on different lines look like one cell that spans all the
    lines between them. Such a record is split up again if each of its lines is an ordinary row.
    """
    lines = LINE.findall(text)

    def split_plainly(index: int) -> Row:
        return Row(index + 1, lines[index].split(delimiter))

    if not quoted:
        return without_empty_rows([split_plainly(index) for index in range(len(lines))])

    records = list(csv_records(lines, delimiter))
    pattern = row_pattern(records)
    rows = []
    for span, cells in records:
        if len(span) > 1:
            separate_rows = [split_plainly(index) for index in span if lines[index].strip()]
            if all(pattern.matches(row.cells) for row in separate_rows):
                rows += separate_rows
                continue
        rows.append(Row(span.start + 1, cells))
    return without_empty_rows(rows)


def regularity(rows: list[Row]) -> float:
    """Score a way to split a file. The right one gives rows of one width, and simple values."""
    width = usual_width([row.cells for row in rows])
    if width == 1:
        return 0.0
    regular_rows = [row for row in rows if len(row.cells) == width]
    simple_cells = 0
    for row in regular_rows:
        simple_cells += sum(1 for cell in row.cells if re.fullmatch(SIMPLE_VALUE, cell))
    return (len(regular_rows) + simple_cells / width) / len(rows)


def separator_of(text: str) -> str:
    """Return the separator that splits the top of the text most regularly."""
    sample = text[:SAMPLE_CHARACTERS]
    return max(SEPARATORS, key=lambda separator: regularity(parse(sample, separator)))


def best_reading(text: str) -> list[Row]:
    """Split the text at its separator. If it has none, each line is a row of one cell."""
    rows = parse(text, separator_of(text))
    # A table may have a few titles and incomplete rows. With more, its commas are only punctuation.
    unsplit_rows = sum(len(row.cells) == 1 for row in rows)
    max_unsplit_rows = 4 + len(rows) / 5
    if unsplit_rows > max_unsplit_rows:
        return parse(text, "\0", quoted=False)  # Text holds no NUL, so no line is split.
    return rows


# JSON


def flattened(record: Mapping[str, object], prefix: str = "") -> dict[str, object]:
    """Flatten nested dicts, so that {"config": {"lr": 1}} becomes {"config/lr": 1}."""
    flat: dict[str, object] = {}
    for key, value in record.items():
        name = f"{prefix}{key}"
        if isinstance(value, dict):
            flat.update(flattened(value, f"{name}/"))
        else:
            flat[name] = value
    return flat


def all_keys(records: Sequence[Mapping[str, object]]) -> list[str]:
    """Return every key of the dicts once, in the order in which they first appear."""
    return list(dict.fromkeys(key for record in records for key in record))


def json_array(text: str) -> JsonObjects:
    """Read an array of objects, which may be under a key. Any other file gives an empty dict."""
    try:
        document = json.loads(text)
        parts = list(document.values()) if isinstance(document, dict) else [document]
        for part in parts:
            if not isinstance(part, list) or not part:
                continue
            if all(isinstance(item, dict) for item in part):
                return {number: flattened(item) for number, item in enumerate(part, start=1)}
    except (ValueError, RecursionError) as error:
        if re.match(r"\s*\[", text):
            raise LessonError(f"is not a whole JSON array: {error}") from None
    return {}


def json_lines(text: str) -> JsonObjects:
    """Read a file with one object on each line."""
    objects = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):
        if not line.strip():
            continue
        try:
            objects[number] = flattened(json.loads(line))
        except (ValueError, AttributeError, RecursionError):
            raise LessonError(
                f"line {number} is not one JSON object; give one on each line, or an array of them"
            ) from None
    return objects


def json_table(text: str) -> tuple[list[str], list[Row]]:
    """Return a header with every key in the file, and a row for each object."""
    objects = json_array(text) or json_lines(text)
    header = all_keys(list(objects.values()))
    check_cells(len(header), len(objects))
    rows = []
    for number, record in objects.items():
        rows.append(Row(number, [cell_of(record.get(name)) for name in header]))
    return header, rows


# Workbooks


def sheet_row(line: int, values: Sequence[object]) -> Row:
    """Convert a row of a sheet to text, without the empty cells at its end."""
    past_the_limit = values[MAX_COLUMNS:]
    if past_the_limit.count(None) < len(past_the_limit):
        raise LessonError(f"has a value in row {line} beyond the limit of {MAX_COLUMNS:,} columns")
    cells = [cell_of(value) for value in values[:MAX_COLUMNS]]
    while cells and not cells[-1]:  # Excel also saves empty cells, if they are formatted.
        cells.pop()
    return Row(line, cells)


def workbook(raw: bytes) -> list[Row]:
    """Read the sheet that was open when the file was saved, or the first one if that is a chart.

    A formula gives the value that was last computed for it.
    """
    import openpyxl

    try:
        unpacked_size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(raw)).infolist())
        check_size(unpacked_size)
        book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
        sheet = book.active if book.active in book.worksheets else book.worksheets[0]
        sheet.reset_dimensions()  # The size that a file claims for its sheet is often wrong.
        rows = [sheet_row(line, values) for line, values in enumerate(sheet.values, 1)]
    except LessonError:
        raise
    except Exception:  # A damaged file can make openpyxl raise almost anything.
        raise LessonError(
            "is not an .xlsx workbook that can be read; save it as CSV UTF-8"
        ) from None
    rows = without_empty_rows(rows)
    width = max((len(row.cells) for row in rows), default=0)
    check_cells(width, len(rows))
    return [Row(line, resized(cells, width)) for line, cells in rows]


# Titles, the header and the data


class TopRow(NamedTuple):
    """One of the first rows of a file, with the signs that it is a title, the header or data."""

    position: int  # among the rows, from 0
    cells: list[str]
    filled_cells: int
    usual_names: int  # how many cells are usual column names
    is_wide: bool  # whether it fills more cells than a title does
    has_number: bool
    has_recurring_value: bool  # whether a cell occurs three times or more in its column

    def is_prose(self) -> bool:
        """Whether the row holds a sentence, and no usual column name."""
        return not self.usual_names and any(re.search(SENTENCE, cell) for cell in self.cells)


def top_rows(rows: list[Row], known: Callable[[str], object], min_cells: int) -> list[TopRow]:
    """Describe the rows that may be a title or the header. A wide row fills `min_cells` cells."""
    occurrences: Counter[tuple[int, str]] = Counter()
    for row in rows[:SAMPLE_ROWS]:
        occurrences.update((i, cell.casefold()) for i, cell in enumerate(row.cells) if cell)

    described = []
    for position, (_, cells) in enumerate(rows[:PREAMBLE]):
        filled_cells = sum(1 for cell in cells if cell)
        counts = [occurrences[i, cell.casefold()] for i, cell in enumerate(cells)]
        top_row = TopRow(
            position=position,
            cells=cells,
            filled_cells=filled_cells,
            usual_names=sum(1 for cell in cells if known(cell)),
            is_wide=filled_cells >= min_cells,
            has_number=any(map(is_numeral, cells)),
            has_recurring_value=any(count > 2 for count in counts),
        )
        described.append(top_row)
    return described


def possible_headers(top: list[TopRow]) -> list[TopRow]:
    """Return the wide rows above the data that are not prose.

    The data begin at the first row with a number, or with a recurring value and no usual name.
    """
    wide_rows = [row for row in top if row.is_wide]
    with_names = [row.position for row in wide_rows if row.usual_names and not row.has_number]
    first_with_names = min(with_names, default=0)

    candidates = []
    for row in wide_rows:
        if row.has_number and row.position < first_with_names:
            continue  # This is a title, such as "Reviews, 2026".
        repeats_a_value = row.has_recurring_value and not row.usual_names
        if row.has_number or repeats_a_value:
            break  # The data begin here.
        if not row.is_prose():
            candidates.append(row)
        if row.usual_names > 1:
            break  # This is surely the header.
    return candidates


def find_header(rows: list[Row], known: Callable[[str], object]) -> tuple[list[str], int]:
    """Return the column names, or an empty list, and the index of the first row of data.

    Any other rows above the data are titles. `known` recognises the usual column names.
    """
    # A title fills one cell and other rows fill more, unless the table has only one column.
    min_cells = min(usual_width([row.cells for row in rows]), 2)
    top = top_rows(rows, known, min_cells)

    candidates = possible_headers(top)
    if candidates:
        header = max(candidates, key=lambda row: (row.usual_names, row.filled_cells, row.position))
        return header.cells, header.position + 1

    for row in top:
        # A review whose label is missing fills only one cell, but it is not a title.
        is_unlabelled_review = len(row.cells) >= min_cells and row.is_prose()
        if row.is_wide or is_unlabelled_review:
            return [], row.position
    return [], 0


def table_width(header: list[str], body: list[Row]) -> int:
    """Return the number of columns. The header says it, unless every row is longer than that."""
    has_unnamed_column = bool(body) and all(any(row.cells[len(header) :]) for row in body)
    if len(header) > 1 and not has_unnamed_column:
        return len(header)
    return usual_width([row.cells for row in body])


def read(path: Path, known: Callable[[str], object]) -> tuple[list[str], list[Row]]:
    """Return a file's column names and its rows of data, all of one width.

    The names are empty strings if there is no header. `known` recognises the usual column names.
    """
    raw = contents(path)
    if raw.startswith(WORKBOOK):
        rows = workbook(raw)
    else:
        text = as_text(raw)
        del raw  # This frees up to MAX_BYTES of memory before the text is parsed.
        if re.match(JSON, text):
            return json_table(text)
        rows = best_reading(text)

    header, start = find_header(rows, known)
    # The header comes again in the middle if two files were joined.
    body = [row for row in rows[start:] if row.cells != header]
    width = table_width(header, body)
    check_cells(width, len(body))
    for line, cells in body:
        if any(cells[width:]):
            raise LessonError(
                f"line {line} has {len(cells)} cells where the others have {width}; put text that "
                'contains the separator in double quotes, and write a quote inside it as ""'
            )
    return resized(header, width), [Row(line, resized(cells, width)) for line, cells in body]
