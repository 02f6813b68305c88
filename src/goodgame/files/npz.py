"""NumPy's .npz archives, read without unpickling and without trusting their headers."""

import io
import math
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

from numpy.lib import format as npy
from numpy.typing import NDArray

from goodgame.engine.errors import GoodgameError
from goodgame.files.content import check_size, damaged, read_bytes, reading

MAX_ARRAYS = 5000
NPY_SIGNATURE = npy.MAGIC_PREFIX

Arrays = dict[str, NDArray[Any]]
Shapes = dict[str, tuple[int, ...]]


def npz_shapes(path: Path) -> Shapes:
    """Each array's shape, from the headers alone."""
    with _opened(path) as (archive, members):
        shapes = {}
        for name, member in members.items():
            with archive.open(member) as file:
                shapes[name] = _checked_shape(path, name, file, member.file_size)
        return shapes


def read_npy(path: Path) -> NDArray[Any]:
    """The one array of a .npy file."""
    content = read_bytes(path)
    with _reporting_damage(path):
        _checked_shape(path, path.stem, io.BytesIO(content), len(content))
        return npy.read_array(io.BytesIO(content), allow_pickle=False)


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
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        # NumPy warns of files that Python 2 wrote, and reads them rightly.
        with reading(path), warnings.catch_warnings(action="ignore"):
            yield
    except (ValueError, TypeError, RuntimeError, OverflowError, SyntaxError, TokenError) as error:
        raise damaged(path, error) from error


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]]:
    with _reporting_damage(path), zipfile.ZipFile(path) as archive:
        members = {each.filename[:-4]: each for each in archive.infolist() if each.filename.endswith(".npy")}
        if not members:
            raise GoodgameError(f"{path.name} is a zip archive without NumPy arrays. Unpack it first.")
        if len(members) > MAX_ARRAYS:
            raise GoodgameError(f"{path.name} holds {len(members):,} arrays; the limit is {MAX_ARRAYS:,}.")
        if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in members.values()):
            raise ValueError("it is compressed in a way that NumPy does not use")
        check_size(path, path.stat().st_size, sum(member.file_size for member in members.values()))
        yield archive, members


def _checked_shape(path: Path, name: str, file: IO[bytes], size: int) -> tuple[int, ...]:
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, kind = read_header(file)
    if kind.hasobject:
        raise GoodgameError(
            f"{path.name} holds “{name}” as a Python pickle, which can run code when it is opened, so goodgame "
            "never opens one. Save each array under a name of its own: numpy.savez(file, W1=…, b1=…)."
        )
    if math.prod(max(1, length) for length in shape) * max(1, kind.itemsize) > size:
        raise ValueError(f"the header of “{name}” claims more than the file holds")
    return tuple(shape)
