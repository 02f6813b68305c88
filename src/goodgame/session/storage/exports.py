"""Exporting samples as a folder of pictures, which a later export brings up to date.

A picture's name ends in a checksum of its bytes, its class and the collection that it is from. So a file belongs to an
earlier export of this collection only if its checksum still fits: one that was edited, moved or put there by anyone
else is never touched.
"""

import contextlib
import hashlib
from pathlib import Path

import numpy as np

from goodgame.data.pictures.files import png_bytes
from goodgame.engine.errors import GoodgameError
from goodgame.engine.samples import Samples
from goodgame.files.atomic import make_folder, write_atomically
from goodgame.files.names import safe_file_name

_DIGITS = 10


def export_pictures(samples: Samples, folder: Path, collection: tuple[str, ...]) -> int:
    """Write one subfolder for each class. Returns how many pictures of earlier exports are outdated and now gone."""
    try:
        earlier = {
            path
            for path in folder.glob(f"*/*-{'[0-9a-f]' * _DIGITS}.png")
            if path.is_file() and path.stem.endswith(_checksum(collection, path.parent, path.read_bytes()))
        }
        current = {_write(samples, row, folder, collection, earlier) for row in range(len(samples))}
        for path in earlier - current:
            path.unlink()
            with contextlib.suppress(OSError):  # it is removed only once it is empty
                path.parent.rmdir()
    except OSError as error:
        raise GoodgameError(f"Cannot update {error.filename}: {error.strerror}. Export to another folder.") from error
    return len({_ending(path) for path in earlier} - {_ending(path) for path in current})


def _write(samples: Samples, row: int, folder: Path, collection: tuple[str, ...], earlier: set[Path]) -> Path:
    subfolder = folder / safe_file_name(samples.classes[samples.labels[row]], samples.classes)
    content = png_bytes(np.asarray(samples.inputs[row], np.uint8).reshape(samples.picture or ()))
    path = subfolder / f"{row + 1}-{_checksum(collection, subfolder, content)}.png"
    while path not in earlier and path.exists():  # the user has edited the picture that had this name
        path = path.with_name(f"0{path.name}")
    if path not in earlier:
        make_folder(subfolder)
        write_atomically(path, content)
    return path


def _checksum(collection: tuple[str, ...], subfolder: Path, content: bytes) -> str:
    return hashlib.sha256(ascii((collection, subfolder.name)).encode() + content).hexdigest()[:_DIGITS]


def _ending(path: Path) -> str:
    return path.stem[-_DIGITS:]
