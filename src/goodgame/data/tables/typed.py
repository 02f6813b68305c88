"""Small tables: the built-in ones, those typed in the window, `Values`/`Targets` JSON, and exporting them."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from goodgame.data.arrays import picture_shape
from goodgame.data.assembly import Part, assemble
from goodgame.data.classes import class_order
from goodgame.data.dataset import Dataset
from goodgame.data.tables.answers import MAX_CATEGORIES, TRUTH, input_names, output_names, table_part, with_answers
from goodgame.data.tables.cells import MISSING, Sheet, is_number, parse_cells
from goodgame.data.tables.columns import marked_header
from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.samples import NO_CLASS, Samples, as_floats
from goodgame.engine.tasks import one_hot
from goodgame.files.atomic import write_atomically
from goodgame.files.content import read_json
from goodgame.files.names import folded
from goodgame.files.numbers import LARGEST, number_text, parse_number
from goodgame.files.spreadsheet import write_csv


def _parity(name: str, bits: int) -> Dataset:
    inputs = np.array(list(product((0, 1), repeat=bits)), np.float32)
    return assemble(name, with_answers(Part(inputs, input_names=input_names(bits)), inputs.sum(1, keepdims=True) % 2))


BUILT_IN = {"xor": _parity("XOR", 2), "parity": _parity("Parity", 3)}
_JSON_KEYS = dict.fromkeys(("input", "inputs"), "values") | dict.fromkeys(("output", "outputs", "target"), "targets")


def table_from_cells(name: str, header: Sequence[str], rows: Sequence[Sequence[str]], outputs: int) -> Dataset:
    """A typed table whose last `outputs` columns are the answers: values from 0 to 1, or one column of classes."""
    width = len(header)
    if not 0 < outputs < width:
        raise GoodgameError("A table needs at least one input column and one output column.")
    filled = {place: row for place, row in enumerate(rows, start=1) if any(cell.strip() for cell in row)}
    if not filled:
        raise GoodgameError(f"{name} has no rows yet. Type the inputs and outputs of at least one.")
    for place, row in filled.items():
        if any(cell.strip() for cell in row[width:]):
            raise GoodgameError(f"{name}, row {place:,} has more cells than the table has columns.")
    numbers, words = parse_cells(name, [[*row, *[""] * width][:width] for row in filled.values()], width)
    sheet = Sheet(name, tuple(title.strip() for title in header), numbers, words, np.array(list(filled)), "row")
    for (place, column), text in words.items():
        if not text or (column < width - outputs and text.lower() not in TRUTH):
            raise sheet.complaint(place, column, "a number" if column < width - outputs else "a value")
    return assemble(name, table_part(sheet, range(width - outputs), range(width - outputs, width)))


def table_cells(dataset: Dataset) -> tuple[list[str], list[list[str]], int]:
    """The header, the rows of both parts and the number of output columns, as `table_from_cells` takes them."""
    samples = _all_rows(dataset)
    titles, answers = list(samples.classes), [list(map(number_text, row)) for row in _targets(samples)]
    if _fits_one_column(samples):
        titles, answers = ["class"], [[samples.classes[label]] for label in samples.labels]
    rows = [[*map(number_text, row), *answer] for row, answer in zip(as_floats(samples.inputs), answers, strict=True)]
    return [*(dataset.input_names or input_names(samples.inputs.shape[1])), *titles], rows, len(titles)


def write_table(dataset: Dataset, path: Path) -> None:
    """As CSV or as `Values`/`Targets` JSON, by the suffix."""
    if path.suffix.lower() == ".json":
        write_atomically(path, _as_json(dataset).encode())
    elif path.suffix.lower() == ".csv":
        header, rows, outputs = table_cells(dataset)
        if outputs and header != [*input_names(len(header) - outputs), *output_names(outputs)]:
            header = marked_header(header[:-outputs], header[-outputs:])
        write_csv(path, header, rows)
    else:
        raise GoodgameError(f"A table is saved as .csv or .json, not as “{path.suffix or path.name}”.")


def parse_values(text: str, count: int) -> Floats:
    """One sample's inputs from `1,0`, `1 0` or, with decimal commas, `0,5; 1`."""
    bare = text.strip().strip("[]()")
    for separator in (r"\s*;\s*", r",?\s+", r"\s*,\s*|\s+"):
        cells = re.split(separator, bare.strip().rstrip(",;"))
        values = [TRUTH.get(cell.lower(), parse_number(cell)) for cell in cells]
        if len(cells) == count and not any(map(math.isnan, values)):
            return np.array(values, np.float32)
        if ";" in bare:
            break
    for cell, value in zip(cells, values, strict=True):
        if math.isnan(value):
            raise GoodgameError(f"“{cell[:40]}” is not a number. Write the inputs like 1,0 or 0,5;1.")
    raise GoodgameError(f"The network takes {count:,} input{'s' * (count > 1)}, but {len(cells):,} were given.")


def read_json_table(path: Path) -> Part:
    rows = read_json(path)
    if isinstance(rows, dict) and len(rows) == 1:
        (rows,) = rows.values()  # {"data": […]}
    if isinstance(rows, list) and all(isinstance(row, dict) for row in rows):
        rows = [{_JSON_KEYS.get(key, key): value for key, value in row.items()} for row in rows]
    if not isinstance(rows, list) or not rows or not all(isinstance(row, dict) and "values" in row for row in rows):
        raise GoodgameError(f'{path.name} is not a data set. In JSON, that is [{{"Values": […], "Targets": […]}}, …].')
    inputs = _json_numbers(path, rows, "Values")
    names = _json_names(rows[0].get("valuenames"), inputs.shape[1]) or input_names(inputs.shape[1])
    picture = picture_shape(inputs)
    part = Part(inputs, picture, input_names=() if picture else names)
    if all(row.get("targets") in (None, []) for row in rows):
        return part
    targets = _json_numbers(path, rows, "Targets")
    return with_answers(part, targets, _json_names(rows[0].get("targetnames"), targets.shape[1]))


def _json_numbers(path: Path, rows: list[dict[str, Any]], key: str) -> Floats:
    lists = [cells if isinstance(cells := row.get(key.lower()), list) else [cells] for row in rows]
    for place, cells in enumerate(lists, start=1):
        cells[:] = [parse_number(cell) if isinstance(cell, str) else cell for cell in cells]
        if not cells or not all(isinstance(cell, int | float) and abs(cell) <= LARGEST for cell in cells):
            raise GoodgameError(f"{path.name}, sample {place:,}: “{key}” must be a list of finite numbers.")
        if len(cells) != len(lists[0]):
            raise GoodgameError(
                f"{path.name}, sample {place:,} has {len(cells)} {key}, but the first has {len(lists[0])}."
            )
    return np.array(lists, np.float32)


def _json_names(names: object, count: int) -> tuple[str, ...]:
    return tuple(map(str, names)) if isinstance(names, list) and len(names) == count else ()


def _as_json(dataset: Dataset) -> str:
    samples = _all_rows(dataset)
    rows: list[dict[str, object]] = [
        {"Values": [float(str(value)) for value in values], "Targets": [float(str(value)) for value in targets]}
        for values, targets in zip(as_floats(samples.inputs), _targets(samples), strict=True)
    ]
    # The format has no place for names, and its readers pass over keys that they do not know.
    count = len(samples.classes)
    if dataset.input_names not in ((), input_names(samples.inputs.shape[1])):
        rows[0]["ValueNames"] = dataset.input_names
    if samples.classes != (tuple(map(str, range(count))) if samples.targets is None else output_names(count)):
        rows[0]["TargetNames"] = samples.classes
    return "[\n" + ",\n".join(f"  {json.dumps(row)}" for row in rows) + "\n]\n"


def _all_rows(dataset: Dataset) -> Samples:
    parts = [dataset.train] if dataset.test is None else [dataset.train, dataset.test]
    targets = [part.targets for part in parts if part.targets is not None]
    inputs: Any = np.concatenate([part.inputs for part in parts])
    labels = np.concatenate([part.labels for part in parts])
    return replace(dataset.train, inputs=inputs, labels=labels, targets=np.concatenate(targets) if targets else None)


def _targets(samples: Samples) -> Floats:
    return one_hot(samples.labels, len(samples.classes) + 1)[:, :-1] if samples.targets is None else samples.targets


def _fits_one_column(samples: Samples) -> bool:
    """Whether a column of class names would be read back as the same classes, in the same order."""
    names = samples.classes
    if samples.targets is not None or not names or NO_CLASS in samples.labels:
        return False
    if names != class_order(names[label] for label in np.unique(samples.labels)):
        return False
    if len({folded(name).rstrip(".") for name in names}) < len(names):
        return False
    if all(name.isdecimal() and name == number_text(parse_number(name)) for name in names):
        return not set(names) <= {"0", "1"} and len(names) <= MAX_CATEGORIES
    return not any(is_number(name) or name != name.strip() or name.lower() in {*TRUTH, *MISSING} for name in names)
