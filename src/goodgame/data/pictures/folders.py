"""Folders of pictures, with one subfolder a class."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from PIL import Image

from goodgame.data.assembly import RawSamples, assemble, role_of, train_and_test
from goodgame.data.classes import checked_classes
from goodgame.data.dataset import Dataset
from goodgame.data.limits import check_amount
from goodgame.data.mnist import PICTURE
from goodgame.data.pictures.files import PICTURE_SUFFIXES, read_sample
from goodgame.data.pictures.levels import Tree, labels_of, parts_of
from goodgame.data.request import Request
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import PictureInputs, Style
from goodgame.files.names import name_from_file, natural_order
from goodgame.files.pool import shared_map

HIDDEN = (".", "__")
"""How the names start of the files and folders that systems and tools leave behind."""
LISTED_SUFFIXES = PICTURE_SUFFIXES | {".heic", ".heif"}
"""Phones save these two, which Pillow cannot read. They are listed so that users are told of that."""
GLANCE = 16
"""How many pictures decide how all are read."""
PREPARED_COUNT = 200
"""So many small pictures on black are a finished data set, not somebody's own drawings."""
PLAIN_SHARE, PLAIN_SHARE_ON_BLACK = 0.5, 0.65
"""In handwriting, more than this share of the pixels are the same shade as their neighbours: the paper."""


def visible(folder: Path) -> list[Path]:
    """A folder's entries, without the hidden ones."""
    entries = (entry for entry in folder.iterdir() if not entry.name.startswith(HIDDEN))
    return sorted(entries, key=lambda entry: natural_order(entry.name))


def pictures_in(folder: Path) -> list[Path]:
    """The pictures in a folder and its subfolders, sorted so that 2 comes before 10."""
    files = (file for file in folder.rglob("*") if file.suffix.lower() in LISTED_SUFFIXES)
    shown = (file for file in files if not any(name.startswith(HIDDEN) for name in file.parts[len(folder.parts) : -1]))
    return sorted((file for file in shown if file.name[0] != "."), key=lambda file: natural_order(str(file)))


def read_picture_folder(folder: Path, request: Request) -> Dataset:
    """If the request has a network's inputs, the pictures are made like those that it has learnt."""
    found = parts_of(_tree(folder))
    roles = train_and_test(list(map(role_of, found)))
    trees = [
        {file: path for name in found if role_of(name) == role for file, path in found[name].items()} for role in roles
    ]
    listings = labels_of(folder.name, trees, request)
    if isinstance(inputs := request.inputs, PictureInputs):
        note = "The pictures are made like those that the network has learnt."
    else:
        inputs, note = _way_to_read(list(listings[0]))
    check_amount(folder.name, sum(map(len, listings)), inputs.count)
    parts, failures = zip(*(_read_part(folder, files, inputs, note) for files in listings), strict=True)
    dataset = assemble(folder.name, *parts, known=replace(inputs, black=0, white=255))
    notes = [f"Its folder {name} is not used." for name in found if role_of(name) not in roles]
    return replace(dataset, unreadable=failures[-1], notes=(*dataset.notes, *notes))


def read_pictures[Read](files: Sequence[Path], read: Callable[[Path], Read]) -> Iterator[Read | str]:
    """For each file, what `read` makes of it or the reason why it cannot."""
    return shared_map(partial(_attempt, read), files)


def _tree(folder: Path) -> Tree:
    name_of = cache(name_from_file)
    files = {file: tuple(map(name_of, file.parts[len(folder.parts) : -1])) for file in pictures_in(folder)}
    if not files:
        raise GoodgameError(f"{folder.name} holds no data that goodgame reads: IDX, CSV, .npz or folders of pictures.")
    return files


def _way_to_read(files: list[Path]) -> tuple[PictureInputs, str]:
    """Handwriting is made to look like MNIST. That would ruin photos of things, and data sets that are finished."""
    greys, sizes, as_they_are = [], set(), PictureInputs(PICTURE, Style.PHOTOS)
    for file in files[:: len(files) // GLANCE + 1]:
        with suppress(GoodgameError):
            greys.append(read_sample(file, as_they_are).reshape(PICTURE).astype(np.int16))
            if len(files) >= PREPARED_COUNT and file.stat().st_size < 2**13:
                with Image.open(file) as image:
                    sizes.add(image.size)
    if greys:
        on_black = np.median(np.array(greys)[:, [0, -1]][:, :, [0, -1]]) < 16
        plain = np.median([np.mean(np.abs(np.diff(grey)) <= 3) for grey in greys])
        if (on_black and sizes == {PICTURE}) or plain < (PLAIN_SHARE_ON_BLACK if on_black else PLAIN_SHARE):
            return as_they_are, "The pictures are taken as they are, in grey at 28×28."
    return PictureInputs(PICTURE), "The pictures are taken as handwriting, and made to look like MNIST."


def _read_part(
    folder: Path, files: dict[Path, str], inputs: PictureInputs, note: str
) -> tuple[RawSamples, tuple[tuple[str, str], ...]]:
    """The samples, and the name of each picture that could not be used with the reason."""
    pixels, labels, names, failures = [], [], [], []
    results = read_pictures(list(files), partial(read_sample, inputs=inputs))
    for (file, label), result in zip(files.items(), results, strict=True):
        if isinstance(result, str):
            failures.append((str(file.relative_to(folder)), result))
        else:
            pixels.append(result)
            labels.append(label)
            names.append(str(file.relative_to(folder)))
    if not pixels:
        raise GoodgameError(failures[0][1])
    notes = (
        note,
        *(f"Pictures that cannot be used are left out: {len(failures):,}. {each}" for _, each in failures[:1]),
    )
    classes = checked_classes("The folder", labels)
    advice = "" if classes else "Put the pictures of each class in a subfolder named after it."
    samples = RawSamples(
        np.array(pixels),
        inputs.size,
        labels,
        classes=classes,
        notes=notes,
        why_unlabelled=advice,
        sample_names=tuple(names),
    )
    return samples, tuple(failures)


def _attempt[Read](read: Callable[[Path], Read], file: Path) -> Read | str:
    try:
        return read(file)
    except GoodgameError as error:
        return str(error)
