"""Folders of pictures, with one subfolder a class."""

import os
from pathlib import Path

import numpy as np

from goodgame.data.classes import class_order
from goodgame.data.dataset import Dataset
from goodgame.data.limits import check_amount
from goodgame.data.mnist import PICTURE
from goodgame.data.parts import Part, assemble, role_of, train_and_test
from goodgame.engine.errors import GoodgameError
from goodgame.files.names import name_from_file, natural_order


def visible(folder: Path) -> list[Path]:
    """What users see in a folder, without what systems and tools leave there."""
    names = (name for name in os.listdir(folder) if not name.startswith((".", "__")))
    return [folder / name for name in sorted(names, key=natural_order)]


def read_picture_folder(folder: Path) -> Dataset:
    subfolders = [entry for entry in visible(folder) if entry.is_dir()]
    roles = {role_of(entry.name): entry for entry in subfolders}
    chosen = [roles[role] for role in train_and_test(list(roles))] if "train" in roles else [folder]
    return assemble(folder.name, *(read_pictures(each.name, _listed(each)) for each in chosen))


def read_pictures(name: str, files: dict[Path, str]) -> Part:
    """The pictures in these files, each with its class name or an empty one."""
    from goodgame.data.pictures import read_sample

    if not files:
        raise GoodgameError(f"{name} holds no data that goodgame reads: IDX files, CSV, .npz or folders of pictures.")
    check_amount(name, len(files), PICTURE[0] * PICTURE[1])
    pixels, labels, failures = [], [], []
    for file, label in files.items():
        try:
            pixels.append(read_sample(file, PICTURE, True).reshape(-1))
            labels.append(label)
        except GoodgameError as error:
            failures.append(error)
    if not pixels:
        raise failures[0]
    notes = [f"Pictures that could not be read are left out: {len(failures):,}. {failures[0]}"] if failures else []
    if not any(labels):
        reason = "Put the pictures of each class in a subfolder named after it."
        return Part(np.array(pixels), PICTURE, notes=tuple(notes), why_unlabelled=reason)
    return Part(np.array(pixels), PICTURE, labels, classes=class_order(labels), notes=tuple(notes))


def _listed(folder: Path) -> dict[Path, str]:
    from goodgame.data.pictures import PICTURE_SUFFIXES

    files = {}
    for entry in filter(Path.is_dir, visible(folder)):
        for file in sorted(entry.rglob("*"), key=lambda file: natural_order(str(file))):
            if file.suffix.lower() in PICTURE_SUFFIXES and not file.name.startswith("."):
                files[file] = name_from_file(entry.name)
    return files or {file: "" for file in visible(folder) if file.suffix.lower() in PICTURE_SUFFIXES}
