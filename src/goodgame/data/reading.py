"""Opening any data set: telling what a path holds, and handing it to the reader of that kind."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from goodgame.data.arrays import read_array_files
from goodgame.data.assembly import Part, assemble, role_of, train_and_test, upright
from goodgame.data.dataset import Dataset
from goodgame.data.idx import idx_files, is_idx, read_idx_file, read_idx_folder
from goodgame.data.inputs import Origin
from goodgame.data.pictures.folders import read_picture_folder, visible
from goodgame.data.pictures.recognition import is_test_digit
from goodgame.data.tables.columns import sheet_part
from goodgame.data.tables.delimited import read_sheet
from goodgame.data.tables.typed import BUILT_IN, read_json_table
from goodgame.engine.errors import GoodgameError
from goodgame.files.content import ZIP_SIGNATURE, glimpse, is_json, read_head, reading
from goodgame.files.npz import NPY_SIGNATURE

ARRAY_SUFFIXES = (".npz", ".npy")
DATA_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", *ARRAY_SUFFIXES)
DEEPEST_WRAPPING = 3
"""Downloads often hold their data a folder or two down, as in FashionMNIST/raw."""


def read_dataset(path: Path, origin: Origin | None = None) -> Dataset:
    """The data set in a file or folder, or the built-in table of that name. docs/files.md lists the kinds.

    The `origin` of a network that is to read it says which columns are inputs, and what pictures should look like.
    """
    origin = origin or Origin()
    with reading(path):
        if not path.exists() and str(path).lower() in BUILT_IN:
            return BUILT_IN[str(path).lower()]
        dataset = _read_folder(path.resolve(), origin) if path.is_dir() else _read_file(path, origin)
    if count := dataset.train.picture and np.count_nonzero(is_test_digit(dataset.train.inputs)):
        note = f"It holds MNIST test digits ({count:,}). A network that trains on them has seen MNIST's exam."
        return replace(dataset, notes=(*dataset.notes, note))
    return dataset


def _read_file(path: Path, origin: Origin) -> Dataset:
    head = read_head(path)
    if is_idx(head):
        return read_idx_file(path.absolute())
    if head.startswith((ZIP_SIGNATURE, NPY_SIGNATURE)):
        return read_array_files(path.name, [path])
    return assemble(path.name, _read_text(path, origin.input_names))


def _read_text(path: Path, wanted: tuple[str, ...]) -> Part:
    if is_json(path, glimpse(read_head(path))):
        return read_json_table(path)
    return upright(sheet_part(read_sheet(path), wanted), path)


def _read_folder(top: Path, origin: Origin) -> Dataset:
    folder = top
    for _ in range(DEEPEST_WRAPPING + 1):
        if files := idx_files(folder):
            return replace(read_idx_folder(folder, files), name=top.name)
        entries = visible(folder)
        subfolders = [entry for entry in entries if entry.is_dir()]
        files = [entry for entry in entries if entry.name.lower().endswith(DATA_SUFFIXES)]
        if files and (len(subfolders) < 2 or {"train", "test"} <= {role_of(file.name) for file in files}):
            return _read_files(folder, files, origin)
        inner = [each for each in subfolders if each.name == "raw"] or subfolders
        if len(inner) != 1 or not _holds_a_data_set(inner[0]):
            break
        folder = inner[0]
    return read_picture_folder(folder, origin.pictures)


def _holds_a_data_set(folder: Path) -> bool:
    """As against the pictures of a single class."""
    return bool(idx_files(folder)) or any(
        entry.is_dir() or entry.name.lower().endswith(DATA_SUFFIXES) for entry in visible(folder)
    )


def _read_files(folder: Path, files: list[Path], origin: Origin) -> Dataset:
    if len(files) == 1:
        return _read_file(files[0], origin)
    if all(file.suffix.lower() in ARRAY_SUFFIXES for file in files):
        return read_array_files(folder.name, files)
    files = [file for file in files if file.suffix.lower() not in ARRAY_SUFFIXES]
    roles = [role_of(file.name) for file in files]
    chosen = train_and_test(roles)
    if "train" not in roles or any(roles.count(role) > 1 for role in chosen):
        names = ", ".join(file.name for file in files[:4])
        raise GoodgameError(f"{folder.name} holds several data files ({names}). Open the one you want.")
    train = _read_text(files[roles.index("train")], origin.input_names)
    return assemble(
        folder.name, train, *(_read_text(files[roles.index(role)], train.input_names) for role in chosen[1:])
    )
