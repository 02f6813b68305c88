"""A network that was saved with `numpy.save`, one array to a file."""

from pathlib import Path

from goodgame.engine.errors import GoodgameError
from goodgame.files.content import check_size
from goodgame.files.npz import MAX_ARRAYS, Arrays, read_npy
from goodgame.formats.arrays.parameters import is_parameter_name


def parts_of(path: Path) -> list[Path]:
    """The files, in this folder or beside this file, whose names say that they are weights or biases."""
    if path.suffix != ".npy" and not path.is_dir():
        return []
    folder = path if path.is_dir() else path.parent
    parts = sorted(each for each in folder.glob("*.npy") if is_parameter_name(each.stem))
    return parts if path.is_dir() or path in parts else []


def read_parts(path: Path) -> Arrays:
    if not 0 < len(parts := parts_of(path)) <= MAX_ARRAYS:
        raise GoodgameError(
            f"{path.name} is not a network. For one that is saved as .npy files, keep them in one folder, "
            "with names such as W1.npy and b1.npy."
        )
    check_size(path, size := sum(each.stat().st_size for each in parts), size)
    return {each.stem: read_npy(each) for each in parts}
