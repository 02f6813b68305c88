"""NumPy's .npz archives, read without unpickling and without trusting their headers."""

import math
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from goodgame.engine.errors import GoodgameError
from goodgame.files.content import check_size, damaged, reading

MAX_ARRAYS = 5000

Arrays = dict[str, NDArray[Any]]
Shapes = dict[str, tuple[int, ...]]


def npz_shapes(path: Path) -> Shapes:
    """Each array's shape, from the headers alone."""
    with _opened(path) as (archive, members):
        return {name: _checked_shape(path, archive, member) for name, member in members.items()}


def read_npz(path: Path) -> Arrays:
    """The arrays, in the order in which they were saved."""
    npz_shapes(path)
    with _opened(path) as (archive, members):
        arrays = {}
        for name, member in members.items():
            with archive.open(member) as file:
                arrays[name] = npy.read_array(file, allow_pickle=False)
        return arrays


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]]:
    try:
        # NumPy warns of files that Python 2 wrote, and reads them rightly.
        with reading(path), zipfile.ZipFile(path) as archive, warnings.catch_warnings(action="ignore"):
            members = {each.filename[:-4]: each for each in archive.infolist() if each.filename.endswith(".npy")}
            if not members:
                raise GoodgameError(f"{path.name} is a zip archive without NumPy arrays. Unpack it first.")
            if len(members) > MAX_ARRAYS:
                raise GoodgameError(f"{path.name} holds {len(members):,} arrays; the limit is {MAX_ARRAYS:,}.")
            check_size(path, path.stat().st_size, sum(member.file_size for member in members.values()))
            yield archive, members
    except (ValueError, TypeError, RuntimeError, OverflowError, SyntaxError, TokenError) as error:
        raise damaged(path, error) from error


def _checked_shape(path: Path, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> tuple[int, ...]:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is compressed in a way that NumPy does not use")
    with archive.open(member) as file:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, kind = read_header(file)
    if kind.hasobject:
        raise GoodgameError(
            f"{path.name} holds “{member.filename[:-4]}” as a Python pickle, which can run code when it is opened, "
            "so goodgame never opens one. Save each array under a name of its own: numpy.savez(file, W1=…, b1=…)."
        )
    if math.prod(shape) * max(1, kind.itemsize) > member.file_size:
        raise ValueError(f"the header of “{member.filename[:-4]}” claims more than the file holds")
    return tuple(np.broadcast_shapes(shape))
