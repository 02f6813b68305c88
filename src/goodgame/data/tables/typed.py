"""Small tables: the built-in ones and those typed in the window, and exporting them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from goodgame.data.assembly import RawSamples, assemble
from goodgame.data.classes import are_numbered_classes, class_order
from goodgame.data.dataset import Dataset
from goodgame.data.request import Request
from goodgame.data.tables.answers import output_names, with_answer_columns
from goodgame.data.tables.cells import INPUT_MARK, MISSING, OUTPUT_MARK, cells_from_texts, is_number
from goodgame.data.tables.contents import TRUTH
from goodgame.data.tables.encoding import describe_columns, encode, input_names
from goodgame.data.tables.roles import Role, column_roles
from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Column, TableInputs
from goodgame.engine.samples import NO_CLASS, Samples, as_floats
from goodgame.engine.tasks import SWITCHES, Task, one_hot
from goodgame.files.atomic import write_atomically
from goodgame.files.names import folded
from goodgame.files.numbers import number_text
from goodgame.files.spreadsheet import write_csv


def _parity(name: str, bits: int) -> Dataset:
    """The answer is 1 if an odd number of the inputs are."""
    inputs = np.array(list(product((0, 1), repeat=bits)), np.float32)
    about = TableInputs(tuple(Column(title, fill=0.5) for title in input_names(bits)))
    labels, targets = np.zeros(len(inputs), np.int32), inputs.sum(axis=1, keepdims=True) % 2
    samples = Samples(inputs, labels, ("y",), targets=targets, task=SWITCHES, description=about)
    return Dataset(name, samples, input_names=about.names, target=("y",))


BUILT_IN = {"xor": _parity("XOR", 2), "parity": _parity("Parity", 3)}


def table_from_cells(
    name: str, header: Sequence[str], rows: Sequence[Sequence[str]], outputs: int, task: Task | None = None
) -> Dataset:
    """A typed table whose last `outputs` columns are the answers: numbers, or one column of classes."""
    width = len(header)
    if not 0 < outputs < width:
        raise GoodgameError("A table needs at least one input column and one output column.")
    filled = {place: row for place, row in enumerate(rows, start=1) if any(cell.strip() for cell in row)}
    if not filled:
        raise GoodgameError(f"{name} has no rows yet. Type the inputs and outputs of at least one.")
    for place, row in filled.items():
        if any(cell.strip() for cell in row[width:]):
            raise GoodgameError(f"{name}, row {place:,} has more cells than the table has columns.")
    defaults = (*input_names(width - outputs), *[""] * outputs)
    header = [title.strip() or default for title, default in zip(header, defaults, strict=True)]
    cells = cells_from_texts(name, header, [[*row, *[""] * width][:width] for row in filled.values()])
    cells, inputs = replace(cells, places=np.array(list(filled))), range(width - outputs)
    for column in range(width):
        for place, text in cells.words(column).items():
            if not text or (column in inputs and text.lower() not in TRUTH):
                raise cells.complaint(place, column, "a number" if column in inputs else "a value")
    description = describe_columns(cells, inputs)
    samples = RawSamples(encode(cells, inputs, description)[0], description=description)
    return assemble(name, with_answer_columns(samples, cells, range(width - outputs, width), Request(task=task)))


def table_cells(dataset: Dataset) -> tuple[list[str], list[list[str]], int]:
    """The header, the rows of both parts and the number of output columns, as `table_from_cells` takes them."""
    samples = _all_rows(dataset)
    titles, answers = list(samples.classes), [list(map(number_text, row)) for row in _targets(samples)]
    if title := _class_title(dataset):
        titles, answers = [title], [[samples.classes[label]] for label in samples.labels]
    rows = [[*map(number_text, row), *answer] for row, answer in zip(as_floats(samples.inputs), answers, strict=True)]
    return [*(dataset.input_names or input_names(samples.inputs.shape[1])), *titles], rows, len(titles)


def write_table(dataset: Dataset, path: Path) -> None:
    """Write the table as CSV or as `Values`/`Targets` JSON, according to the suffix."""
    if path.suffix.lower() == ".json":
        write_atomically(path, _as_json(dataset).encode())
    elif path.suffix.lower() == ".csv":
        header, rows, outputs = table_cells(dataset)
        count = len(header) - outputs
        answers = Request(tuple(range(count + 1, len(header) + 1)))
        roles = column_roles(cells_from_texts(path.name, header, rows), answers) if outputs else [Role.INPUT] * count
        # The marks keep a reader from leaving an input out, or taking it for the answer.
        marks = ["" if role is Role.INPUT else INPUT_MARK for role in roles[:count]]
        plain = header == [*input_names(count), *output_names(outputs)]
        marks += ["" if plain else OUTPUT_MARK] * outputs
        header = [title + mark for title, mark in zip(header, marks, strict=True)]
        write_csv(path, header, rows)
    else:
        raise GoodgameError(f"A table is saved as .csv or .json, not as “{path.suffix or path.name}”.")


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
    if samples.classes != (tuple(map(str, range(count))) if samples.task.has_classes else output_names(count)):
        rows[0]["TargetNames"] = samples.classes
    return "[\n" + ",\n".join(f"  {json.dumps(row)}" for row in rows) + "\n]\n"


def _all_rows(dataset: Dataset) -> Samples:
    inputs: Any = np.concatenate([part.inputs for part in dataset.parts])
    labels = np.concatenate([part.labels for part in dataset.parts])
    targets = None if dataset.train.task.has_classes else np.concatenate([part.values for part in dataset.parts])
    return replace(dataset.train, inputs=inputs, labels=labels, targets=targets)


def _targets(samples: Samples) -> Floats:
    return one_hot(samples.labels, len(samples.classes) + 1)[:, :-1] if samples.task.has_classes else samples.values


def _class_title(dataset: Dataset) -> str:
    """The title under which one column of class names reads back as the same classes. Empty if there is none."""
    samples = _all_rows(dataset)
    names = samples.classes
    if not samples.task.has_classes or not names or NO_CLASS in samples.labels:
        return ""
    if names != class_order(names[label] for label in np.unique(samples.labels)):
        return ""
    if len({folded(name).rstrip(".") for name in names}) < len(names):
        return ""
    titles = [*dataset.target, "class"] if len(dataset.target) == 1 else ["class"]
    if all(name.isdecimal() and name == str(int(name)) for name in names) and not set(names) <= {"0", "1"}:
        values = np.array(names, np.float64)[samples.labels]
        return next((title for title in titles if are_numbered_classes(values, title)), "")
    unclear = any(is_number(name) or name != name.strip() or name.lower() in {*TRUTH, *MISSING} for name in names)
    return "" if unclear else titles[0]
