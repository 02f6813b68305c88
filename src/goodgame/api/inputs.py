"""The many ways in which a caller can name data, a shape or a sample."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from goodgame.data.arrays import array_part
from goodgame.data.assembly import assemble
from goodgame.data.dataset import Dataset
from goodgame.data.inputs import Origin
from goodgame.data.mnist import load_mnist
from goodgame.data.pictures.files import Source, read_sample
from goodgame.data.reading import read_dataset
from goodgame.data.request import Request
from goodgame.data.tables.encoding import inputs_named
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import PictureInputs
from goodgame.engine.shapes import parse_shape

FilePath = str | os.PathLike[str]
Data = Dataset | FilePath | tuple[ArrayLike, ArrayLike] | None
Shape = str | Sequence[int]
Input = FilePath | Image.Image | ArrayLike
"""One sample: a picture, its file, or its numbers."""


def load_data(source: Data = None) -> Dataset:
    """MNIST, `"xor"`, `"parity"`, a data file or folder of any kind that goodgame reads, or `(inputs, labels)`."""
    return data_for(source, None)


def data_for(source: Data, origin: Origin | None) -> Dataset:
    if isinstance(source, Dataset):
        return source
    if isinstance(source, tuple) and len(source) == 2:
        inputs, labels = _numbers(source[0]), np.asarray(source[1])
        return assemble(
            "the data", array_part("The data", inputs, labels.astype(str) if labels.dtype == object else labels)
        )
    if not isinstance(source, str | os.PathLike | None):
        raise GoodgameError(f"Give data as a path or as (inputs, labels), not as a {type(source).__name__}.")
    if source is None or (str(source).lower() == "mnist" and not Path(source).exists()):
        return load_mnist()
    known = (inputs_named(origin.input_names) if origin.input_names else origin.pictures) if origin else None
    return read_dataset(Path(source).expanduser(), Request(inputs=known))


def sizes_of(shape: Shape) -> tuple[int, ...]:
    return parse_shape(
        shape if isinstance(shape, str) else "-".join(map(str, shape)) if min(shape, default=0) > 0 else "0-0"
    )


def rows_of(numbers: ArrayLike, inputs: int, is_picture: bool) -> Pixels | Floats:
    """Samples as (samples, inputs). Pixels are whole numbers from 0 to 255, or fractions from 0 to 1."""
    array = _numbers(numbers)
    values = array if array.dtype == np.uint8 and is_picture else array.astype(np.float32)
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
    source: Source
    if isinstance(sample, str | os.PathLike):
        source = Path(sample).expanduser()
    elif isinstance(sample, Image.Image):
        source = sample
    elif (
        picture
        and (array := _numbers(sample)).size != inputs
        and array.ndim > 1
        and array.shape[2:] in ((), (3,), (4,))
    ):
        source = Image.fromarray(as_bytes(rows_of(array, array.size, is_picture=True)).reshape(array.shape))
    else:
        rows = rows_of(in_order(sample, origin.input_names if origin else ()), inputs, picture is not None)
        if len(rows) != 1:
            raise GoodgameError(f"That is {len(rows):,} samples, and one is wanted.")
        row: Pixels | Floats = rows[0]
        return row
    if picture is None:
        raise GoodgameError(f"The network takes {inputs:,} numbers, such as a table's row, not a picture.")
    return read_sample(source, (origin and origin.pictures) or PictureInputs(picture), normalise)


def in_order(inputs: ArrayLike, names: Sequence[str]) -> ArrayLike:
    """A pandas table with the columns of these names, if it has them."""
    table: Any = inputs
    return table[list(names)] if names and set(names) <= set(getattr(table, "columns", ())) else inputs


def _numbers(numbers: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(numbers)
        return array if array.dtype.kind in "biuf" else array.astype(np.float32)
    except (TypeError, ValueError) as error:
        raise GoodgameError("Samples must be numbers, and equally many in each.") from error


def as_bytes(pixels: Pixels | Floats) -> Pixels:
    return np.asarray(pixels if pixels.dtype == np.uint8 else np.rint(255 * np.clip(pixels, 0, 1)), np.uint8)
