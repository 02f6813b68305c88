"""The many ways in which a caller can name data, a shape or a sample."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import load_mnist
from goodgame.data.origin import Origin
from goodgame.data.pictures import png_bytes, read_sample
from goodgame.data.reading import read_dataset
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layout import parse_shape

FilePath = str | os.PathLike[str]
Data = Dataset | FilePath | None
Shape = str | Sequence[int]
Input = FilePath | ArrayLike
"""One sample: a picture file, or its numbers."""


def load_data(source: Data = None) -> Dataset:
    """MNIST, `"xor"`, `"parity"`, or a data file or folder of any kind that goodgame reads."""
    return data_for(source, None)


def data_for(source: Data, origin: Origin | None) -> Dataset:
    if isinstance(source, Dataset):
        return source
    if source is None or (str(source).lower() == "mnist" and not Path(source).exists()):
        return load_mnist()
    return read_dataset(Path(source).expanduser(), origin)


def sizes_of(shape: Shape) -> tuple[int, ...]:
    return parse_shape(
        shape if isinstance(shape, str) else "-".join(map(str, shape)) if min(shape, default=0) > 0 else "0-0"
    )


def rows_of(numbers: ArrayLike, inputs: int, is_picture: bool) -> Pixels | Floats:
    """Samples as (samples, inputs). Pixels are whole numbers from 0 to 255, or fractions from 0 to 1."""
    try:
        array = np.asarray(numbers)
        values = array if array.dtype == np.uint8 and is_picture else array.astype(np.float32)
    except (TypeError, ValueError) as error:
        raise GoodgameError(f"Samples must be numbers, {inputs:,} each.") from error
    if array.size != inputs and (array.ndim < 2 or np.prod(array.shape[1:]) != inputs):
        raise GoodgameError(f"The network takes {inputs:,} inputs, and an array of shape {array.shape} does not fit.")
    if not np.isfinite(values).all():
        raise GoodgameError("The samples hold a number that is not finite.")
    rows: Any = values.reshape(-1, inputs)
    if is_picture and values.dtype != np.uint8 and rows.size:
        if rows.min() < 0 or rows.max() > 255:
            raise GoodgameError("Pixels must run from 0 to 1, or from 0 to 255.")
        if rows.max() > 1 or array.dtype.kind in "iu":
            rows = np.rint(rows).astype(np.uint8)
    result: Pixels | Floats = rows
    return result


def row_of(
    sample: Input, inputs: int, picture: tuple[int, int] | None, normalise: bool = True, origin: Origin | None = None
) -> Pixels | Floats:
    """One sample as a flat row. A file, or an array of another size than the network's, is read as a picture."""
    source: Path | bytes
    if isinstance(sample, str | os.PathLike):
        source = Path(sample).expanduser()
    elif picture and np.ndim(sample) in (2, 3) and np.size(sample) != inputs and np.shape(sample)[2:] in ((), (3,)):
        pixels = rows_of(sample, int(np.size(sample)), is_picture=True)
        source = png_bytes(as_bytes(pixels).reshape(np.shape(sample)))
    else:
        rows = rows_of(sample, inputs, picture is not None)
        if len(rows) != 1:
            raise GoodgameError(f"That is {len(rows):,} samples, and one is wanted.")
        row: Pixels | Floats = rows[0]
        return row
    if picture is None:
        raise GoodgameError(f"The network takes {inputs:,} numbers, such as a table's row, not a picture.")
    return read_sample(source, picture, normalise, origin)


def as_bytes(pixels: Pixels | Floats) -> Pixels:
    return np.asarray(pixels if pixels.dtype == np.uint8 else np.rint(255 * np.clip(pixels, 0, 1)), np.uint8)
