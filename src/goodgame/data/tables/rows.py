"""New rows for a network that has learnt a table, from a file, a program's own objects or typed text."""

import csv
import re
from dataclasses import replace
from pathlib import Path

from goodgame.data.dataset import filled
from goodgame.data.reading import read_table
from goodgame.data.request import Request
from goodgame.data.tables.cells import Cells, cells_from_texts, is_number
from goodgame.data.tables.encoding import columns_by_title, encode, numbered_inputs
from goodgame.data.tables.frames import cells_from_columns, columns_of
from goodgame.data.tables.table import table_samples
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Column, TableInputs
from goodgame.files.content import reading
from goodgame.files.numbers import number_text


def table_inputs(
    source: object, description: TableInputs, request: Request | None = None
) -> tuple[Floats, tuple[str, ...]]:
    """A row of inputs for each row of the source, in order, and notes for the user.

    The source is a path, a DataFrame, a dict, a list of dicts, a row or rows of values, or text such as `5.1,male`.
    """
    if isinstance(source, Path):
        with reading(source):
            cells = read_table(source)
    elif isinstance(source, str):
        cells = _typed_cells(source, description)
    else:
        cells = cells_from_columns("The input", columns_of(source))
    width, encoding = len(cells.header), description
    if found := columns_by_title(cells, description):
        inputs, notes = encode(cells, *found)
    elif isinstance(source, Path) or any(cells.header):
        samples = table_samples(cells, replace(request or Request(), inputs=description))
        inputs, notes = samples.inputs, list(samples.notes)
    else:
        if width != len(description.columns) and width == description.count:  # words that are already encoded
            encoding = TableInputs(tuple(map(Column, description.names)))
        if width != len(encoding.columns):
            raise _wrong_count(width, description)
        inputs, notes = encode(replace(cells, header=_titles(encoding)), range(width), encoding)
    return filled(inputs, description), tuple(notes)


def parse_values(text: str, count: int) -> Floats:
    """One sample's inputs from `1,0`, `1 0` or, with decimal commas, `0,5; 1`."""
    row: Floats = table_inputs(text, numbered_inputs(count))[0][0]
    return row


def row_text(inputs: Pixels | Floats, description: TableInputs) -> str:
    """One sample's inputs as users would type them, with words in place of their zeros and ones."""
    values, texts = iter(inputs.tolist()), []
    for column in description.columns:
        own = [next(values) for _ in column.input_names]
        chosen = (word for word, value in zip(column.words, own, strict=False) if value > 0.5)
        texts.append(next(chosen, "") if column.words else number_text(own[0]))
    return ("; " if "," in "".join(texts) else ", ").join(texts)


def _typed_cells(text: str, description: TableInputs) -> Cells:
    """Values parted by semicolons, tabs, spaces or commas, whichever gives the right count. Each may have `title=`."""
    bare = text.strip().strip("[]").strip()
    bare = bare[1:-1] if bare.startswith("(") and bare.endswith(")") else bare
    if "=" in bare:
        pairs = [part.rpartition("=") for part in re.split(r";|,(?=[^,=]*=)", bare)]
        if all(title.strip() for title, _, _ in pairs):
            return cells_from_texts("The input", [pair[0] for pair in pairs], [[pair[2] for pair in pairs]])
    by_commas = next(csv.reader([" ".join(bare.splitlines())], skipinitialspace=True), [])
    if ";" in bare or "\t" in bare:
        readings = [re.split("[;\t]", each) for each in (bare, bare.rstrip(";"))]
    else:
        by_spaces = re.split(r",?\s+", bare.rstrip(","))
        decimal_commas = [by_spaces] if all(map(is_number, by_spaces)) else []
        readings = [*decimal_commas, by_commas, by_spaces, re.split(r"\s*,\s*|\s+", bare.rstrip(","))]
    for count in (len(description.columns), description.count):
        for values in readings:
            if len(values) == count:
                return cells_from_texts("The input", [""] * count, [values])
    raise _wrong_count(len(readings[-1]), description)


def _titles(description: TableInputs) -> tuple[str, ...]:
    return tuple(column.title for column in description.columns)


def _wrong_count(given: int, description: TableInputs) -> GoodgameError:
    count, titles = len(description.columns), ", ".join(_titles(description))
    named = "" if titles == ", ".join(numbered_inputs(count).names) else f" Its inputs are {titles[:300]}."
    return GoodgameError(f"The network takes {count:,} input{'s' * (count > 1)}, but {given:,} were given.{named}")
