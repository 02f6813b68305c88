"""Reading CSV and its kin, as people and spreadsheets save them, into a sheet of cells."""

import csv
import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, dropwhile, repeat
from operator import not_
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from goodgame.data.arrays import SMALLEST_PICTURE
from goodgame.data.classes import is_whole
from goodgame.data.limits import MAX_COLUMNS, MAX_SAMPLES, MAX_WORDS, check_amount
from goodgame.data.tables.answers import input_names, output_names
from goodgame.data.tables.cells import OUTPUT_MARK, Sheet, Words, parse_cells
from goodgame.data.tables.dialect import (
    COMMENT,
    MOST_EMPTY_AT_THE_END,
    SURVEY_ROWS,
    Plan,
    Row,
    has_words,
    is_remark,
    split_rows,
    survey,
)
from goodgame.engine.errors import GoodgameError
from goodgame.files.content import as_text, read_bytes

BATCH_CELLS = 200_000
PARSED_CELLS = 2000
"""Few enough to stay in the processor's cache."""
MOST_TRUTH_TABLE_LETTERS = 20_000
_BITS = r"[(\[]?(-?[01](?:(?:, *|[ \t]+)-?[01])*)[)\]]?"
_TRUTH_ROW = re.compile(rf"{_BITS}(?:[ \t]*(?:-+>|=>|→|=)[ \t]*| +[|:] +){_BITS}")


@dataclass(frozen=True)
class _Batch:
    numbers: NDArray[Any]
    words: Words
    places: list[int]
    end: int
    """How many of the file's lines have been read."""
    remarks: Sequence[int] = ()


def read_sheet(path: Path) -> Sheet:
    lines = _lines(path)
    lines = _truth_table(lines) or lines
    try:
        return _read_body(path.name, lines, survey(path.name, lines))
    except csv.Error as error:
        raise GoodgameError(f"{path.name} cannot be read as a table: {error}. Look for an unclosed quote.") from error


def _lines(path: Path) -> list[str]:
    text = as_text(read_bytes(path))
    if len(text) > MAX_SAMPLES and (text.count("\n") or text.count("\r")) > MAX_SAMPLES + SURVEY_ROWS[-1]:
        raise GoodgameError(f"{path.name} has more than {MAX_SAMPLES:,} lines, which is the limit. Use a part of it.")
    return text.splitlines(keepends=True)


def _truth_table(lines: list[str]) -> list[str]:
    """Rows typed as `0 1 -> 1` or `0, 1 | 1`, perhaps under a heading, as CSV. Empty for any other file."""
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


def _read_body(name: str, lines: list[str], plan: Plan) -> Sheet:
    if plan.width > MAX_COLUMNS:
        raise GoodgameError(f"{name} has {plan.width:,} columns; the limit is {MAX_COLUMNS:,}.")
    check_amount(name, len(lines) - plan.start, plan.width)
    blocks: list[NDArray[Any]] = []
    words: Words = {}
    places: list[int] = []
    remarks: list[int] = []
    done = plan.start
    while done < len(lines):
        span = range(done, min(len(lines), done + BATCH_CELLS // plan.width + 1))
        batch = _read_in_bulk(name, lines, span, plan) or _read_by_cell(name, lines, span, plan)
        words |= {(len(places) + row, column): text for (row, column), text in batch.words.items()}
        blocks.append(batch.numbers)
        places += batch.places
        remarks += batch.remarks
        done = batch.end
        if len(words) > MAX_WORDS:
            raise GoodgameError(f"{name} has more than {MAX_WORDS:,} cells without a number, which is the limit.")
    if not places:
        raise GoodgameError(f"{name} has no rows of data. A table needs a row of values for each sample.")
    notes = plan.notes
    if remarks:
        notes += (f"Lines of text among the data were skipped: {len(remarks):,}, from line {remarks[0]:,}.",)
    header = (*plan.header, *[""] * (plan.width - len(plan.header)))
    return Sheet(name, header, np.concatenate(blocks), words, np.array(places), notes=notes)


def _read_by_cell(name: str, lines: list[str], span: range, plan: Plan) -> _Batch:
    """The way that takes anything, and names what it cannot."""
    rows, places, remarks, end = [], [], [], span.stop
    # Past the span if need be, since a quoted cell can hold line breaks.
    for read, row in split_rows(map(lines.__getitem__, range(span.start, len(lines))), plan.separator):
        end = span.start + read
        if row and _is_aside(row, plan):
            remarks.append(end)
        elif row:
            rows.append(_fitted(name, end, row, plan))
            places.append(end)
        if end >= span.stop:
            break
    return _Batch(*parse_cells(name, rows, plan.width, plan.decimal_mark), places, end, remarks)


def _read_in_bulk(name: str, lines: list[str], span: range, plan: Plan) -> _Batch | None:
    """The quick way, for lines that are plain numbers between their ends, where labels and row names stand."""
    stripped = list(map(str.rstrip, lines[span.start : span.stop], repeat(f"{plan.separator} \r\n")))
    filled, places = list(filter(None, stripped)), list(compress(range(span.start + 1, span.stop + 1), stripped))
    if plan.width < SMALLEST_PICTURE and (batch := _read_narrow(name, filled, plan)):
        return _Batch(*batch, places, span.stop)
    ends, middles = [], []
    for line in filled:
        first, _, rest = line.partition(plan.separator)
        middle, _, last = rest.rpartition(plan.separator)
        if not middle or first.startswith("#") or first.count('"') % 2 or last.count('"') % 2:
            return None
        ends.append(f"{first}{plan.separator}{last}")
        middles.append(middle)
    if (inner := _plain_numbers(middles, plan.width - 2, plan)) is None:
        return None
    rows = [row for _, row in split_rows(iter(ends), plan.separator)]
    titles = [*plan.header[:1], *plan.header[-1:]]
    if len(rows) != len(places) or any(len(row) != 2 or row == titles for row in rows):
        return None
    outer, words = parse_cells(name, rows, 2, plan.decimal_mark)
    if not words and outer.min() >= 0 and outer.max() <= 255 and is_whole(outer):
        outer = outer.astype(inner.dtype)
    words = {(row, end * (plan.width - 1)): text for (row, end), text in words.items()}
    return _Batch(np.hstack([outer[:, :1], inner, outer[:, 1:]]), words, places, span.stop)


def _read_narrow(name: str, lines: list[str], plan: Plan) -> tuple[NDArray[Any], Words] | None:
    """Short lines are many, so they are not taken apart one by one if they are numbers and perhaps a last word."""
    if (whole := _plain_numbers(lines, plan.width, plan)) is not None:
        return whole, {}
    starts, lasts = ([line.rpartition(plan.separator)[side] for line in lines] for side in (0, 2))
    if '"' in "".join(lasts) or (inner := _plain_numbers(starts, plan.width - 1, plan)) is None:
        return None
    if plan.header and plan.header[-1] in lasts:
        return None
    last, words = parse_cells(name, list(zip(lasts)), 1, plan.decimal_mark)
    return np.hstack([inner, last]), {(row, plan.width - 1): text for (row, _), text in words.items()}


def _plain_numbers(lines: list[str], width: int, plan: Plan) -> NDArray[Any] | None:
    if not any(lines):
        return None
    try:
        numbers = np.loadtxt(lines, np.uint8, comments=None, delimiter=plan.separator, quotechar='"', ndmin=2)
    except ValueError:
        numbers = _fractions(lines, width, plan)
    return numbers if numbers.shape == (len(lines), width) else None


def _fractions(lines: list[str], width: int, plan: Plan) -> NDArray[Any]:
    """Rows of numbers are nearly JSON, and orjson parses fractions much faster than NumPy. Empty if they are not."""
    point, grouping = (",", ".") if plan.decimal_mark == "," else (".", ",")
    if point == plan.separator or (grouping != plan.separator and any(grouping in line for line in lines)):
        return np.empty(0)
    if plan.separator != ",":
        lines = [line.replace(point, ".").replace(plan.separator, ",") for line in lines]
    if set(map(str.count, lines, repeat(","))) != {width - 1}:
        return np.empty(0)
    packed, step = bytearray(), PARSED_CELLS // width + 1
    try:
        for start in range(0, len(lines), step):
            some = lines[start : start + step]
            # This refuses all but so many numbers within float32's range.
            packed += struct.Struct(f"={len(some) * width}f").pack(*orjson.loads(f"[{','.join(some)}]"))
    except (ValueError, OverflowError, struct.error):
        return np.empty(0)
    return np.frombuffer(packed, np.float32).reshape(-1, width)


def _is_aside(row: Row, plan: Plan) -> bool:
    """A comment, a footnote, or the header again where two files were joined."""
    if len(row) < plan.width or row[0].startswith("# "):
        return bool(COMMENT.match(row[0])) or is_remark(row)
    return bool(plan.header) and row[0] == plan.header[0] and row == plan.header and has_words(row)


def _fitted(name: str, line: int, row: Row, plan: Plan) -> Row:
    """The row at the table's width. Only its last few cells can have been left empty."""
    if len(row) == plan.width:
        return row
    if not 0 < plan.width - len(row) <= MOST_EMPTY_AT_THE_END:
        hint = "Is the file cut short?" if len(row) < plan.width else "Is a comma both separator and decimal mark?"
        raise GoodgameError(f"{name}, line {line:,} has {len(row):,} cells, but the table has {plan.width:,}. {hint}")
    return row + [""] * (plan.width - len(row))
