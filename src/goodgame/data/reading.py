"""Opening any data set: telling what a path holds, and handing it to the reader of that kind."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.data.arrays import array_part, read_array_files
from goodgame.data.assembly import RawSamples, assemble, role_of, train_and_test, upright
from goodgame.data.dataset import Dataset
from goodgame.data.idx import idx_files, is_idx, read_idx_file, read_idx_folder
from goodgame.data.pictures.folders import read_picture_folder, visible
from goodgame.data.pictures.recognition import is_test_digit
from goodgame.data.request import Request
from goodgame.data.tables.cells import OUTPUT_MARK, Cells, cells_from_texts
from goodgame.data.tables.delimited import read_cells
from goodgame.data.tables.frames import cells_from_columns, columns_of, is_titled
from goodgame.data.tables.json_tables import is_json_table, read_json_table
from goodgame.data.tables.table import table_samples
from goodgame.data.tables.typed import BUILT_IN, table_cells
from goodgame.engine.errors import GoodgameError
from goodgame.files.content import ZIP_SIGNATURE, read_head, reading
from goodgame.files.npz import NPY_SIGNATURE

ARRAY_SUFFIXES = (".npz", ".npy")
TABLE_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".jsonl")
DATA_SUFFIXES = (*TABLE_SUFFIXES, *ARRAY_SUFFIXES)
DEEPEST_WRAPPING = 3
"""Downloads often hold their data a folder or two down, as in FashionMNIST/raw."""


def read_dataset(path: Path, request: Request | None = None) -> Dataset:
    """The data set in a file or folder, or the built-in table of that name. docs/files.md lists the kinds."""
    request = request or Request()
    with reading(path):
        if not path.exists() and str(path).lower() in BUILT_IN:
            dataset = BUILT_IN[str(path).lower()]
            if not (request.target or request.ignore):
                return dataset
            return _from_cells(cells_from_texts(dataset.name, *table_cells(dataset)[:2]), request)
        dataset = _read_folder(path.resolve(), request) if path.is_dir() else _read_file(path, request)
    return replace(_finished(dataset, request), source=str(path.absolute()))


def dataset_from(source: Any, request: Request | None = None) -> Dataset:
    """The data set in a DataFrame, a dict of columns, a list of dicts, or a pair of inputs and labels."""
    request, name = request or Request(), "the data"
    request = _by_own_numbers(source[0] if isinstance(source, tuple) else source, request)
    if not isinstance(source, tuple):
        return _from_cells(cells_from_columns(name, columns_of(source)), request)
    inputs, labels = source
    if hasattr(labels, "columns") or np.ndim(labels) > 1:
        outputs = columns_of(labels)
    else:
        outputs = [(title if isinstance(title := getattr(labels, "name", None), str) else "y", labels)]
    if not is_titled(inputs) and (numbers := _as_numbers(inputs)) is not None and not request.ignore:
        answers = _as_numbers(labels)
        if answers is None:
            answers = np.array(cells_from_columns(name, [("", np.ravel(np.array(labels, object)))]).names(0))
        numbers = numbers[:, None] if numbers.ndim == 1 else numbers
        samples = array_part("The data", numbers, answers, request, [title for title, _ in outputs])
        return _finished(assemble(name, samples, known=request.inputs), request)
    columns = columns_of(inputs)
    # The answers go by number, since one of the inputs may have the same title.
    target = tuple(range(len(columns) + 1, len(columns) + len(outputs) + 1))
    if not any(title for title, _ in columns):
        outputs = [(OUTPUT_MARK, values) for _, values in outputs]
    return _from_cells(cells_from_columns(name, columns + outputs), replace(request, target=target))


def table_file(path: Path) -> Path | None:
    """The file that holds the table at this path, or its training part. None for other kinds of data."""
    files = (
        [entry for entry in visible(path) if entry.name.lower().endswith(TABLE_SUFFIXES)] if path.is_dir() else [path]
    )
    file = next((each for each in files if len(files) == 1 or role_of(each.name) == "train"), None)
    return None if file is None or not _is_text(read_head(file)) else file


def read_table(path: Path) -> Cells:
    return read_json_table(path) if is_json_table(path) else read_cells(path)


def _by_own_numbers(table: Any, request: Request) -> Request:
    """Where pandas has titled the columns 0, 1, 2…, these titles go before goodgame's numbers, which count from 1."""
    titles = list(getattr(table, "columns", ()))
    if titles != list(range(len(titles))):
        return request
    number_of = {str(title): title + 1 for title in titles}
    target, ignore = ([number_of.get(str(name), name) for name in names] for names in (request.target, request.ignore))
    return replace(request, target=tuple(target), ignore=tuple(ignore))


def _as_numbers(values: Any) -> NDArray[Any] | None:
    """None if there are words among the values, or if their rows differ in length."""
    with suppress(TypeError, ValueError):
        array = np.asarray(values)
        if array.dtype == object and not any(isinstance(each, str) for each in array.flat):
            return array.astype(np.float64)
        return array if array.dtype.kind in "biuf" else None
    return None


def _from_cells(cells: Cells, request: Request) -> Dataset:
    return _finished(assemble(cells.name, table_samples(cells, request), known=request.inputs), request)


def _finished(dataset: Dataset, request: Request) -> Dataset:
    is_picture_folder = bool(dataset.scored_names)  # where the request may choose a level of folders
    if (request.target or request.ignore) and dataset.labelled and not (dataset.target or is_picture_folder):
        raise GoodgameError(f"{dataset.name} is not a table, so it has no columns to choose from.")
    if count := dataset.train.picture and np.count_nonzero(is_test_digit(dataset.train.inputs)):
        note = f"It holds MNIST test digits ({count:,}). A network that trains on them is not fairly tested on MNIST."
        dataset = replace(dataset, notes=(*dataset.notes, note))
    return replace(dataset, request=request)


def _is_text(head: bytes) -> bool:
    return not is_idx(head) and not head.startswith((ZIP_SIGNATURE, NPY_SIGNATURE))


def _read_file(path: Path, request: Request) -> Dataset:
    head = read_head(path)
    if _is_text(head):
        return assemble(path.name, _read_text(path, request), known=request.inputs)
    return read_idx_file(path.absolute()) if is_idx(head) else read_array_files(path.name, [path], request)


def _read_text(path: Path, request: Request) -> RawSamples:
    return upright(table_samples(read_table(path), request), path)


def _read_folder(top: Path, request: Request) -> Dataset:
    folder = top
    for _ in range(DEEPEST_WRAPPING + 1):
        if files := idx_files(folder):
            return replace(read_idx_folder(folder, files), name=top.name)
        entries = visible(folder)
        subfolders = [entry for entry in entries if entry.is_dir()]
        files = [entry for entry in entries if entry.name.lower().endswith(DATA_SUFFIXES)]
        if files and (len(subfolders) < 2 or {"train", "test"} <= {role_of(file.name) for file in files}):
            return _read_files(folder, files, request)
        inner = [each for each in subfolders if each.name == "raw"] or subfolders
        if len(inner) != 1 or not _holds_a_data_set(inner[0]):
            break
        folder = inner[0]
    return read_picture_folder(folder, request)


def _holds_a_data_set(folder: Path) -> bool:
    """Whether the folder holds a whole data set, and not just the pictures of one class."""
    return bool(idx_files(folder)) or any(
        entry.is_dir() or entry.name.lower().endswith(DATA_SUFFIXES) for entry in visible(folder)
    )


def _read_files(folder: Path, files: list[Path], request: Request) -> Dataset:
    if len(files) == 1:
        return _read_file(files[0], request)
    if all(file.suffix.lower() in ARRAY_SUFFIXES for file in files):
        return read_array_files(folder.name, files, request)
    files = [file for file in files if file.suffix.lower() not in ARRAY_SUFFIXES]
    roles = [role_of(file.name) for file in files]
    chosen = train_and_test(roles)
    if "train" not in roles or any(roles.count(role) > 1 for role in chosen):
        names = ", ".join(file.name for file in files[:4])
        raise GoodgameError(f"{folder.name} holds several data files ({names}). Open the one you want.")
    train = _read_text(files[roles.index("train")], request)
    # The test part is read as new data for a network that has learnt the training part.
    learnt = Request(
        task=train.task, inputs=train.description, learnt_target=train.target, classes=tuple(set(train.labels or ()))
    )
    test = _read_text(files[roles.index(chosen[1])], learnt) if chosen[1:] else None
    return assemble(folder.name, train, test, known=request.inputs)
