"""Tables that a program holds: a DataFrame, a dict of columns, a list of records, or rows of values."""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from goodgame.data.limits import check_amount
from goodgame.data.tables.cells import EXACT_BELOW, Cells, Spellings, parse_cells
from goodgame.engine.errors import GoodgameError
from goodgame.files.numbers import shown_decimal_mark

TitledColumns = list[tuple[str, Any]]


def is_titled(source: object) -> bool:
    """Whether this names its columns: a DataFrame, a Series, a dict, or a list of dicts."""
    if isinstance(source, list):
        return bool(source) and all(isinstance(row, Mapping) for row in source)
    return hasattr(source, "columns") or hasattr(source, "keys")


def columns_of(source: Any) -> TitledColumns:
    """Each column's title and values. Titles that only count from 0, as pandas gives by default, are no titles."""
    if isinstance(source, list) and is_titled(source):
        keys = list(dict.fromkeys(key for row in source for key in row))
        check_amount("The table", len(source), len(keys))
        columns = [(key, [row.get(key) for row in source]) for key in keys]
    elif hasattr(source, "items"):
        columns = [(key, values if _is_column(values) else [values]) for key, values in source.items()]
    elif hasattr(source, "columns"):  # Polars
        columns = [(key, source[key]) for key in source.columns]
    else:
        rows = source if isinstance(source, np.ndarray) else np.array(source, object)
        if rows.ndim not in (1, 2) or (rows.ndim == 1 and any(map(_is_column, rows))):
            raise GoodgameError("Samples must be rows of values, and equally many in each.")
        columns = list(enumerate(np.atleast_2d(rows).T))
    untitled = [key for key, _ in columns] == list(range(len(columns)))
    return [("" if untitled else str(key).strip(), values) for key, values in columns]


def cells_from_columns(name: str, columns: Sequence[tuple[str, Any]]) -> Cells:
    count = len(columns[0][1]) if columns else 0
    check_amount(name, count, len(columns))
    numbers = np.empty((count, len(columns)), np.float32)
    spellings: Spellings = {}
    for column, (title, values) in enumerate(columns):
        if len(values) != count:
            which = f"“{title}”" if title else column + 1
            raise GoodgameError(f"{name} has {count:,} rows, but {len(values):,} values in column {which}.")
        array = np.asarray(values) if hasattr(values, "dtype") else np.fromiter(values, object, count)
        if array.ndim == 1 and array.dtype.kind in "biuf" and (np.abs(array.astype(np.float64)) < EXACT_BELOW).all():
            numbers[:, column] = array
            continue
        texts = [_text(name, title, value) for value in array.tolist()]
        parsed, spelt = parse_cells(name, [[text] for text in texts], 1, shown_decimal_mark(texts))
        numbers[:, column] = parsed[:, 0]
        if spelt:
            spellings[column] = spelt[0]
    return Cells(name, tuple(title for title, _ in columns), numbers, spellings, np.arange(1, count + 1), "row")


def _is_column(values: object) -> bool:
    return isinstance(values, Iterable) and not isinstance(values, str | bytes) and getattr(values, "ndim", 1) > 0


def _text(name: str, title: str, value: object) -> str:
    """The value as a CSV file would hold it."""
    if _is_column(value):
        raise GoodgameError(f"In {name}, column “{title[:40]}” holds lists or records, and not one value in each row.")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Real) and not isinstance(value, int):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value)
