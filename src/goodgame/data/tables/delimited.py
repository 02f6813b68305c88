"""Reading CSV, TSV and similar text, as people and spreadsheets save it, into cells."""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress, dropwhile, pairwise
from operator import not_
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.data.arrays import SMALLEST_PICTURE
from goodgame.data.limits import MAX_COLUMNS, MAX_SAMPLES, MAX_WORDS, check_amount
from goodgame.data.tables.answers import output_names
from goodgame.data.tables.cells import EXACT_BELOW, OUTPUT_MARK, Cells, Spellings, parse_cells
from goodgame.data.tables.contents import SHORTEST_COUNT
from goodgame.data.tables.dialect import (
    COMMENT,
    MOST_EMPTY_AT_THE_END,
    SAMPLE_ROWS,
    Dialect,
    Row,
    detect_dialect,
    has_words,
    is_remark,
    split_rows,
    trimmed,
)
from goodgame.data.tables.encoding import input_names
from goodgame.engine.errors import GoodgameError
from goodgame.files.content import as_text, read_bytes

BATCH_CELLS = 200_000
MOST_TRUTH_TABLE_LETTERS = 20_000
_SWAPPED_MARKS = str.maketrans(",.", ".,")
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|average|mean):?", re.I)
_BITS = r"[(\[]?(-?[01](?:(?:, *|[ \t]+)-?[01])*)[)\]]?"
_TRUTH_ROW = re.compile(rf"{_BITS}(?:[ \t]*(?:-+>|=>|→|=)[ \t]*| +[|:] +){_BITS}")


@dataclass(frozen=True)
class _ReadLines:
    numbers: NDArray[Any]
    spellings: Spellings
    places: list[int]
    end: int
    """How many of the file's lines have been read."""
    remarks: Sequence[int] = ()


def read_cells(path: Path) -> Cells:
    lines = _lines(path)
    lines = _truth_table(lines) or lines
    try:
        return _read_body(path.name, lines, detect_dialect(path.name, lines))
    except csv.Error as error:
        raise GoodgameError(f"{path.name} cannot be read as a table: {error}. Look for an unclosed quote.") from error


def _lines(path: Path) -> list[str]:
    text = as_text(read_bytes(path))
    if len(text) > MAX_SAMPLES and (text.count("\n") or text.count("\r")) > MAX_SAMPLES + SAMPLE_ROWS[-1]:
        raise GoodgameError(f"{path.name} has more than {MAX_SAMPLES:,} lines, which is the limit. Use a part of it.")
    return text.splitlines(keepends=True)


def _truth_table(lines: list[str]) -> list[str]:
    """Rewrite a truth table that was typed as `0 1 -> 1` or `0, 1 | 1` as CSV. Any other file gives no lines."""
    if sum(map(len, lines)) > MOST_TRUTH_TABLE_LETTERS:
        return []
    filled = [line.strip() for line in lines if line.strip()]
    matches = list(dropwhile(not_, map(_TRUTH_ROW.fullmatch, filled)))
    rows = [[re.findall("-?[01]", side) for side in match.groups()] for match in matches if match]
    if not len(rows) == len(matches) >= max(2, len(filled) - 3) or len({tuple(map(len, row)) for row in rows}) > 1:
        return []
    if len(rows[0][0]) < 2:  # an ordinary table of two columns
        return []
    header = [*input_names(len(rows[0][0])), *(name + OUTPUT_MARK for name in output_names(len(rows[0][1])))]
    return [",".join(cells) for cells in (header, *(inputs + outputs for inputs, outputs in rows))]


def _read_body(name: str, lines: list[str], dialect: Dialect) -> Cells:
    if dialect.width > MAX_COLUMNS:
        raise GoodgameError(f"{name} has {dialect.width:,} columns; the limit is {MAX_COLUMNS:,}.")
    check_amount(name, len(lines) - dialect.start, dialect.width)
    blocks: list[NDArray[Any]] = []
    spellings: Spellings = defaultdict(dict)
    places: list[int] = []
    remarks: list[int] = []
    done, word_count = dialect.start, 0
    large = (len(lines) - dialect.start) * dialect.width > BATCH_CELLS and len(dialect.text_columns) < dialect.width
    while done < len(lines):
        span = range(done, min(len(lines), done + BATCH_CELLS // dialect.width + 1))
        batch = (large and _read_in_bulk(name, lines, span, dialect)) or _read_by_cell(name, lines, span, dialect)
        for column, texts in batch.spellings.items():
            spellings[column].update((len(places) + row, text) for row, text in texts.items())
            word_count += int(np.isnan(batch.numbers[:, column]).sum())
        blocks += [batch.numbers] if batch.places else []
        places += batch.places
        remarks += batch.remarks
        done = batch.end
        if word_count > MAX_WORDS:
            raise GoodgameError(f"{name} has more than {MAX_WORDS:,} cells without a number, which is the limit.")
    if not places:
        raise GoodgameError(f"{name} has no rows of data. A table needs a row of values for each sample.")
    numbers = np.concatenate(blocks)
    while len(places) > 2 and _ends_in_a_total(numbers, spellings.get(0, {})):
        numbers = numbers[:-1]
        remarks.append(places.pop())
        for texts in spellings.values():
            texts.pop(len(places), None)
    notes = dialect.notes
    if remarks:
        notes += (f"Lines of text or totals were skipped: {len(remarks):,}, from line {min(remarks):,}.",)
    # Answers are numbered by row, so users have to know of a row that gets none.
    gaps = (line for above, below in pairwise(places) for line in range(above + 1, below))
    if empty := [line for line in gaps if set(lines[line - 1].strip()) == {dialect.separator}]:
        notes += (f"Rows of empty cells were skipped: {len(empty):,}, from line {empty[0]:,}.",)
    header = (*dialect.header, *[""] * (dialect.width - len(dialect.header)))
    return Cells(name, header, numbers, dict(spellings), np.array(places), notes=notes)


def _read_by_cell(name: str, lines: list[str], span: range, dialect: Dialect) -> _ReadLines:
    """The careful way, which reads any lines or says what is wrong with them."""
    rows, places, remarks, end = [], [], [], span.start
    # Past the span if need be, since a quoted cell can hold line breaks.
    for read, row in split_rows(map(lines.__getitem__, range(span.start, len(lines))), dialect.separator):
        first, end = end + 1, span.start + read
        if end > first and _are_whole_rows(lines[first - 1 : end], dialect):
            raise GoodgameError(f"{name}, line {first:,} has a quote that is not closed until line {end:,}. Remove it.")
        filled = trimmed(row)
        if filled and _is_aside(filled, len(row), dialect):
            remarks.append(end)
        elif filled:
            rows.append(_fitted(name, end, row, dialect))
            places.append(end)
        if end >= span.stop:
            break
    return _ReadLines(*parse_cells(name, rows, dialect.width, dialect.decimal_mark), places, end, remarks)


def _read_in_bulk(name: str, lines: list[str], span: range, dialect: Dialect) -> _ReadLines | None:
    """The quick way, in which NumPy parses the columns of plain numbers. None if these lines are not so regular."""
    stripped = [line.rstrip(f"{dialect.separator} \r\n") for line in lines[span.start : span.stop]]
    rows, places = list(filter(None, stripped)), list(compress(range(span.start + 1, span.stop + 1), stripped))
    if not rows or any(row[0] == "#" or ('"' in row and (row.count('"') % 2 or ' "' in row)) for row in rows):
        return None
    may_be_pictures = dialect.width >= SMALLEST_PICTURE  # whose many cells are not worth a search
    if not may_be_pictures and _has_inner_code(rows, dialect):
        return None
    swap = _SWAPPED_MARKS if dialect.decimal_mark == "," else {}  # NumPy knows only decimal points
    separator, rows = dialect.separator.translate(swap), [row.translate(swap) for row in rows] if swap else rows
    for kind in (np.uint8, np.float32):
        texts: dict[int, list[str]] = {column: [] for column in dialect.text_columns}
        keepers: Any = {column: lambda text, kept=kept: kept.append(text) or 0 for column, kept in texts.items()}
        with suppress(ValueError):
            numbers = np.loadtxt(rows, kind, None, separator, keepers, quotechar='"', ndmin=2)
            break
    else:
        return None
    exact = -EXACT_BELOW < float(numbers.min()) <= float(numbers.max()) < EXACT_BELOW  # false for NaN too
    if numbers.shape != (len(rows), dialect.width) or not exact:
        return None
    if not texts:
        return _ReadLines(numbers, {}, places, span.stop)
    columns = list(texts)
    written = ([text.translate(swap) for text in each] if swap else each for each in texts.values())
    parsed, spellings = parse_cells(name, list(zip(*written, strict=True)), len(columns), dialect.decimal_mark)
    if not np.isin(parsed, range(256)).all():
        numbers = numbers.astype(np.float32)
    numbers[:, columns] = parsed
    return _ReadLines(numbers, {columns[index]: spelt for index, spelt in spellings.items()}, places, span.stop)


def _has_inner_code(rows: list[str], dialect: Dialect) -> bool:
    """Whether a cell between the first and the last is a code such as 007, whose zeros NumPy would drop."""
    separator = re.escape(dialect.separator)
    return bool(re.search(f'{separator}"?0[0-9]+"?{separator}', "\n".join(rows)))


def _are_whole_rows(lines: list[str], dialect: Dialect) -> bool:
    """Whether the lines of one quoted cell each have a row's separators, so that the quote must be a slip."""
    counts = {line.count(dialect.separator) for line in lines if line.strip()}
    return dialect.width > 2 and counts == {dialect.width - 1}


def _is_aside(row: Row, written: int, dialect: Dialect) -> bool:
    """Whether the row is a comment, a footnote or a repeated header. `written` counts its empty cells too."""
    if len(row) < dialect.width or row[0].startswith("# "):
        # A word with empty cells after it is data if its column is one of words.
        is_data = written >= dialect.width and len(row) - 1 in dialect.word_columns and len(row[-1].split()) < 3
        return bool(COMMENT.match(row[0])) or (is_remark(row) and not is_data)
    return bool(dialect.header) and row[0] == dialect.header[0] and row == dialect.header and has_words(row)


def _ends_in_a_total(numbers: NDArray[Any], first_column: dict[int, str]) -> bool:
    """Whether the last row is a spreadsheet's line of sums, by its first word or by the sums themselves."""
    text, filled = first_column.get(len(numbers) - 1, ""), ~np.isnan(numbers[-1])
    if _TOTAL.fullmatch(text):
        return list(first_column.values()).count(text) == 1
    if filled[0] or not filled.any() or len(numbers) < SHORTEST_COUNT:
        return False
    last, above = numbers[-1, filled], np.nan_to_num(numbers[:-1, filled])
    are_sums = np.allclose(last, above.sum(axis=0, dtype=np.float64), rtol=1e-4)
    return are_sums and bool((last > above.max(axis=0)).any())


def _fitted(name: str, line: int, row: Row, dialect: Dialect) -> Row:
    """The row at the table's width. Some programs leave off the last few cells if they are empty."""
    width = dialect.width
    if len(trimmed(row)) > width or len(row) < width - MOST_EMPTY_AT_THE_END:
        hint = "Is the file cut short?" if len(row) < width else "Is a comma both separator and decimal mark?"
        raise GoodgameError(
            f"{name}, line {line:,} has {len(trimmed(row)):,} cells, but the table has {width:,}. {hint}"
        )
    return row[:width] + [""] * (width - len(row))
