"""What the first lines of a CSV file say about all of it: its separator, decimal mark and header."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from goodgame.data.limits import MAX_COLUMNS
from goodgame.data.tables.cells import MISSING, OUTPUT_MARK, doubtful_number, is_code, is_number
from goodgame.engine.errors import GoodgameError
from goodgame.files.numbers import decimal_marks, doubtful_mark, parse_number
from goodgame.files.spreadsheet import unguarded

SEPARATORS = "\t;|, "
"""A comma may be a decimal mark and a space part of a name, so they come last."""
SAMPLE_CELLS, SAMPLE_ROWS = 20_000, range(24, 201)
MOST_EMPTY_AT_THE_END = 3

COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")
"""A comment starts with #, but a spreadsheet's error such as #DIV/0! is no comment."""
_LABEL_TITLE = re.compile(r"(?i)labels?|class|target|output|species|y|id")

Row = list[str]


@dataclass(frozen=True)
class Dialect:
    separator: str
    header: Row
    width: int
    start: int
    """How many lines come before the data."""
    decimal_mark: str | None
    """None if the file does not show it, so that `1,234` is an error."""
    word_columns: set[int]
    text_columns: list[int]
    """The columns that may hold anything but plain numbers."""
    notes: tuple[str, ...]


def split_rows(lines: Iterator[str], separator: str) -> Iterator[tuple[int, Row]]:
    """Each row, with the number of lines read so far. A row of nothing but dashes counts as empty."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for row in reader:
        yield reader.line_num, row if "".join(row).strip("-–— ") else []


def trimmed(row: Row) -> Row:
    """The row without the empty cells at its end."""
    end = len(row)
    while end and not row[end - 1].strip():
        end -= 1
    return row[:end]


def detect_dialect(name: str, lines: list[str]) -> Dialect:
    longest = max(lines, key=len, default="")
    if "\0" in longest or not longest.strip():
        raise GoodgameError(f"{name} is not a data set that goodgame reads: CSV, JSON, IDX, .npz or a picture folder.")
    if (columns := max(map(longest.count, SEPARATORS.strip(" "))) or longest.count(" ")) > 2 * MAX_COLUMNS:
        raise GoodgameError(f"{name} has a line of {columns:,} cells; the limit is {MAX_COLUMNS:,}.")
    count = min(max(SAMPLE_CELLS // (columns + 1), SAMPLE_ROWS[0]), SAMPLE_ROWS[-1])
    separator = _separator(list(islice(filter(re.compile(r"\s*#?[^#\s]").match, lines), count)))
    ends, rows, written = [], [], []
    for end, row in islice(filter(lambda numbered: trimmed(numbered[1]), split_rows(iter(lines), separator)), count):
        ends.append(end)
        rows.append(trimmed(row))
        written.append(len(row))
    first = _first_data_row(rows)
    if first == len(rows):
        raise GoodgameError(f"{name} has no rows of data. A table needs a row of values for each sample.")
    data = [row for row in rows[first:] if not is_remark(row)] or rows[first:]
    width = Counter(map(len, data)).most_common(1)[0][0]
    # Where most rows end in empty cells, their separators still show the width.
    width = max(width, min(max(map(len, data)), Counter(written[first:]).most_common(1)[0][0]))
    header = _header(rows[:first], data, width, max(written[first:]))
    if header and len(header) == width - 1 and _has_row_names(data):
        header = ["", *header]  # R writes no title over its row names
    width = max(width, len(header))
    notes = []
    if header and all(is_number(cell) for cell in header if cell):
        notes.append("The first row only numbers the columns, so it is taken as a header.")
    if skipped := first - bool(header):
        notes.append(f"Lines of text above the data were skipped: {skipped}.")
    mark = _decimal_mark(name, data, separator)
    cells = {(column, cell) for row in data for column, cell in enumerate(row[:width])}
    words = {column for column, cell in cells if cell.strip() and not is_number(cell)}
    point = "," if mark == "," else "."
    plain = re.compile(rf"-?[0-9{point}]+([eE][-+]?[0-9]+)?")
    texts = {column for column, cell in cells if not plain.fullmatch(cell) or is_code(cell)}
    # Labels stand at the ends, where a word or a code may turn up later in the file.
    texts |= {0, width - 1} - {column for column, cell in cells if point in cell}
    return Dialect(separator, header, width, ends[first - 1] if first else 0, mark, words, sorted(texts), tuple(notes))


def _decimal_mark(name: str, data: list[Row], separator: str) -> str | None:
    """Semicolons come with decimal commas. So among them, `1,234` is a fraction, but `1.234` could be either."""
    cells = dict.fromkeys(chain.from_iterable(data))
    if len(marks := decimal_marks(cells)) == 1:
        return marks.pop()
    if separator != ";":
        return None
    if not marks and (doubtful := next((cell for cell in cells if doubtful_mark(cell) == "."), None)):
        raise doubtful_number(name, doubtful)
    return ""


def _separator(lines: list[str]) -> str:
    """The separator that parts the most lines into the same number of cells."""

    def agreeing(separator: str) -> int:
        widths = Counter(
            len(row) for line in lines for _, row in split_rows(iter([line.strip(" \r\n")]), separator) if len(row) > 1
        )
        return max(widths.values(), default=0)

    votes = {separator: agreeing(separator) for separator in SEPARATORS if any(separator in line for line in lines)}
    most = max(votes.values(), default=0)
    return next((separator for separator, count in votes.items() if 2 * count > most and 3 * count >= len(lines)), ",")


def _first_data_row(rows: list[Row]) -> int:
    later = rows[len(rows) // 2 :]
    tally = Counter(column for row in later for column, cell in enumerate(row) if is_number(cell))
    numeric = {column for column, count in tally.items() if 2 * count >= len(later)}
    width = max(Counter(map(len, later)).most_common(1), default=(0, 0))[0]
    has_hash_values = any(len(row) == width > 1 and re.match(r"#\w", row[0]) for row in later)  # as #1001 or #ff0000
    for index, row in enumerate(rows):
        is_comment = row[0].startswith("# ") or (COMMENT.match(row[0]) and not has_hash_values)
        if is_comment or (is_remark(row) and width > 1) or (2 * len(row) <= width and has_words(row)):
            continue
        if not numeric:  # a table of words: titles are the ones that never come again
            recurs = any(a and a == b for other in rows[index + 1 :] for a, b in zip(row, other, strict=False))
            has_value = len(rows) < 5 and any(map(is_number, row)) and not _numbers_the_columns(row, rows[index + 1 :])
            return index if recurs or has_value else index + 1
        cells = [row[column].strip() for column in numeric if column < len(row)]
        titles = sum(not is_number(cell) and cell.lower() not in MISSING for cell in cells)
        if titles and (len(row) < width or row[-1].endswith(OUTPUT_MARK)):
            continue
        # The other titles may be numbers, such as years or wavelengths.
        if index == 0 and any(_is_lone_title(row, column, rows[1:]) for column in (0, len(row) - 1)):
            continue
        if 2 * titles <= len(cells) and not _numbers_the_columns(row, rows[index + 1 :]):
            return index
    return len(rows)


def _is_lone_title(row: Row, column: int, below: list[Row]) -> bool:
    """Whether a cell is a title such as `label`, and not a name that its column goes on to use."""
    title = row[column].strip()
    return len(title) > 1 and bool(_LABEL_TITLE.fullmatch(title)) and all(row[column] not in other for other in below)


def _numbers_the_columns(row: Row, below: list[Row]) -> bool:
    """Whether this is a header such as pandas' `0,1,2` or `label,1,2,3`."""
    counted = [parse_number(cell) for cell in row if cell.strip().isdecimal()]
    if len(counted) < max(2, len(row) - 2) or any(b != a + 1 for a, b in pairwise(counted)) or counted[0] > 1:
        return False
    if len(counted) >= 10 or not below:
        return bool(below)
    if any(map(_LABEL_TITLE.fullmatch, row)) or (not row[0].strip() and len(counted) > 2 and counted[0] == 0):
        return True
    unheard_of = all(parse_number(other[-1]) < counted[-1] for other in below)
    return len(counted) == len(row) > 2 and counted[0] == 0 and unheard_of and len(below) > 2


def _header(above: list[Row], data: list[Row], width: int, written: int) -> Row:
    """The header is the fullest row above the data that covers the columns. NumPy writes it as a comment."""
    above = [row for row in above if not row[0].lower().startswith("@attribute")]  # as in Weka's files
    widest = max(max(map(len, data)) + MOST_EMPTY_AT_THE_END, written)
    plain = [row for row in above if row[0] == "#" or row[-1].endswith(OUTPUT_MARK) or not COMMENT.match(row[0])]
    comments = [[row[0].lstrip("# "), *row[1:]] for row in above if row not in plain]
    rows = [row[1:] if row[0] == "#" and len(row) > width else row for row in plain]
    rows = [row for row in rows if max(2, width - 1) <= len(row) <= widest and 2 * _filled(row) >= _filled(data[0])]
    header = max(rows or [row for row in comments if len(row) == width], key=_filled, default=[])
    return [unguarded(cell.strip()) for cell in header]


def _has_row_names(data: list[Row]) -> bool:
    names = {row[0] for row in data}
    return len(names) == len(data) and all(name.isdecimal() or not is_number(name) for name in names)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def has_words(row: Row) -> bool:
    return any(cell.strip() and not is_number(cell) for cell in row)


def is_remark(row: Row) -> bool:
    """Whether the row is a single cell of text, as a title, a comment or a footnote is."""
    return _filled(row) == 1 and has_words(row)
