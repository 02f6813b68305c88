"""Folders of pictures, with one subfolder a class."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from goodgame.data.assembly import Part, assemble, role_of, train_and_test
from goodgame.data.classes import checked_classes
from goodgame.data.dataset import Dataset
from goodgame.data.inputs import LIKE_MNIST, Origin
from goodgame.data.limits import check_amount
from goodgame.data.mnist import PICTURE
from goodgame.engine.arrays import Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.files.names import name_from_file, natural_order
from goodgame.files.pool import shared_map

GLANCE = 16
"""How many pictures decide how all are read."""
PREPARED_COUNT = 200
"""So many small pictures on black are a finished data set, not somebody's own drawings."""
PLAIN_SHARE, PLAIN_SHARE_ON_BLACK = 0.5, 0.65
"""In handwriting, more than this share of the pixels are the same shade as their neighbours: the paper."""


def visible(folder: Path) -> list[Path]:
    """What users see in a folder, without what systems and tools leave there."""
    entries = (entry for entry in folder.iterdir() if not entry.name.startswith((".", "__")))
    return sorted(entries, key=lambda entry: natural_order(entry.name))


def pictures_in(folder: Path) -> list[Path]:
    """At any depth, in the order that people expect."""
    from goodgame.data.pictures.files import PICTURE_SUFFIXES

    files = (file for file in folder.rglob("*") if file.suffix.lower() in PICTURE_SUFFIXES and file.name[0] != ".")
    return sorted(files, key=lambda file: natural_order(str(file)))


def read_picture_folder(folder: Path, origin: Origin) -> Dataset:
    """For a network of other pictures than MNIST's, they are made like those of its `origin`."""
    from goodgame.data.pictures.files import read_sample

    roles = {role_of(entry.name): entry for entry in visible(folder) if entry.is_dir()}
    chosen = [roles[role] for role in train_and_test(list(roles))] if "train" in roles else [folder]
    listings = [_listed(each) for each in chosen]
    picture = origin.picture or PICTURE
    check_amount(folder.name, sum(map(len, listings)), picture[0] * picture[1])
    if origin.picture and (picture, origin.manner) != (PICTURE, LIKE_MNIST):
        read: Callable[[Path], Pixels] = partial(read_sample, picture=picture, origin=origin)
        note = "The pictures are made like those that the network has learnt."
    else:
        read, note = _way_to_read(list(listings[0]))
    return assemble(folder.name, *(_read_part(folder, files, read, picture, note) for files in listings))


def _listed(folder: Path) -> dict[Path, str]:
    """Each picture with its class name, which is empty for one that lies in no subfolder."""
    labels = {entry.name: name_from_file(entry.name) if entry.is_dir() else "" for entry in visible(folder)}
    files = {file: labels[top] for file in pictures_in(folder) if (top := file.parts[len(folder.parts)]) in labels}
    if not files:
        raise GoodgameError(f"{folder.name} holds no data that goodgame reads: IDX, CSV, .npz or folders of pictures.")
    return {file: label for file, label in files.items() if label} or files


def _way_to_read(files: list[Path]) -> tuple[Callable[[Path], Pixels], str]:
    """Handwriting is made to look like MNIST. That would ruin photos of things, and data sets that are finished."""
    from PIL import Image

    from goodgame.data.pictures.files import read_grey, read_sample

    greys, sizes = [], set()
    for file in files[:: len(files) // GLANCE + 1]:
        with suppress(GoodgameError):
            greys.append(read_grey(file, PICTURE).reshape(PICTURE).astype(np.int16))
            if len(files) >= PREPARED_COUNT and file.stat().st_size < 2**13:
                with Image.open(file) as image:
                    sizes.add(image.size)
    if greys:
        on_black = np.median(np.array(greys)[:, [0, -1]][:, :, [0, -1]]) < 16
        plain = np.median([np.mean(np.abs(np.diff(grey)) <= 3) for grey in greys])
        if (on_black and sizes == {PICTURE}) or plain < (PLAIN_SHARE_ON_BLACK if on_black else PLAIN_SHARE):
            return partial(read_grey, picture=PICTURE), "The pictures are taken as they are, in grey at 28×28."
    return partial(read_sample, picture=PICTURE), "The pictures are taken as handwriting, and made to look like MNIST."


def _read_part(
    folder: Path, files: dict[Path, str], read: Callable[[Path], Pixels], picture: tuple[int, int], note: str
) -> Part:
    pixels, labels, names, failures = [], [], [], []
    for (file, label), result in zip(files.items(), shared_map(partial(_attempt, read), list(files)), strict=True):
        if isinstance(result, str):
            failures.append(result)
        else:
            pixels.append(result)
            labels.append(label)
            names.append(str(file.relative_to(folder)))
    if not pixels:
        raise GoodgameError(failures[0])
    notes = (note, *(f"Pictures that cannot be used are left out: {len(failures):,}. {each}" for each in failures[:1]))
    classes = checked_classes("The folder", labels)
    advice = "" if classes else "Put the pictures of each class in a subfolder named after it."
    return Part(
        np.array(pixels),
        picture,
        labels,
        classes=classes,
        notes=notes,
        why_unlabelled=advice,
        sample_names=tuple(names),
    )


def _attempt(read: Callable[[Path], Pixels], file: Path) -> Pixels | str:
    """The pixels, or why there are none."""
    try:
        return read(file)
    except GoodgameError as error:
        return str(error)
