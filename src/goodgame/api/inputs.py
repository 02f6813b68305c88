"""Turning what a caller gives as data, a shape or samples into what the engine takes."""

import logging
import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from goodgame.api.arguments import described
from goodgame.data.dataset import Dataset
from goodgame.data.inputs import picture_rows, with_pictures_like
from goodgame.data.mnist import load_mnist
from goodgame.data.pictures.files import PICTURE_SUFFIXES, read_sample
from goodgame.data.pictures.folders import pictures_in
from goodgame.data.reading import DATA_SUFFIXES, dataset_from, read_dataset
from goodgame.data.request import Columns, Request
from goodgame.data.tables.frames import is_titled
from goodgame.data.tables.rows import table_inputs
from goodgame.engine.arrays import Floats, Pixels, as_bytes
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Inputs, PictureInputs, Style
from goodgame.engine.layout import Shape, shape_text
from goodgame.engine.shapes import parse_shape

FilePath = str | os.PathLike[str]
Data = Dataset | FilePath | tuple[ArrayLike, ArrayLike] | ArrayLike | None
Layers = str | Sequence[int | str]
"""A shape as text, or its parts: `"784-8c5-p2-10"` or `[784, "8c5", "p2", 10]`."""
Input = FilePath | Image.Image | ArrayLike | dict[str, Any]
"""A picture, its file, its pixels or a table's row; or many of them."""
ClassName = str | int | np.generic
"""A class's name, in which 3 stands for "3"."""
Pictures = list[Path | Image.Image | Pixels]
CHANNELS = ((1,), (3,), (4,))
LONGEST_PICTURE = 8
"""An array that is this many times as wide as it is high, or as high as wide, is rows of numbers and not a picture."""


def load_data(source: Data = None, *, target: Columns = None, ignore: Columns = None) -> Dataset:
    """Read MNIST, `"xor"`, `"parity"`, a data file or folder, a DataFrame, or `(inputs, labels)`.

    For a table, `target` names the answer columns and `ignore` the columns to leave out.
    """
    return data_for(source, Request.of(target, ignore))


def data_for(source: Data, request: Request) -> Dataset:
    """Like `load_data`, with all that is asked of the data in one record."""
    is_mnist = isinstance(source, str | Path) and str(source).lower() == "mnist" and not Path(source).exists()
    if source is None or is_mnist:
        source = load_mnist()
    if isinstance(source, str | os.PathLike):
        return read_dataset(Path(source).expanduser(), request)
    if not isinstance(source, Dataset):
        if not (is_titled(source) or (isinstance(source, tuple) and len(source) == 2)):
            raise GoodgameError(f"Give data as a path, a DataFrame or (inputs, labels), not as {described(source)}.")
        return dataset_from(source, request)
    if request.target or request.ignore:
        raise GoodgameError(
            f"Only a table's file or a DataFrame has columns to choose. Name one in place of {source.name}."
        )
    return source


def is_list(value: object) -> TypeGuard[Iterable[Any]]:
    """Whether it holds several values, as a list, a range or an array does. Text is one value."""
    return isinstance(value, Iterable) and not isinstance(value, str)


def paths_of(files: Iterable[Any]) -> list[Path]:
    for each in (files := list(files)):
        if not isinstance(each, str | os.PathLike):
            raise GoodgameError(f"A file is given by its path, not as {described(each)}.")
    return [Path(each).expanduser() for each in files]


def shape_of(layers: Layers) -> Shape:
    if not is_list(layers):
        return parse_shape(str(layers))
    if not (parts := list(layers)) or any(str(each).startswith("-") for each in parts):  # a minus would pass for a dash
        raise GoodgameError(f"{parts} is not a shape. Give the size of each layer, as in [784, 16, 10].")
    return parse_shape(shape_text(parts))


def rows_of(samples: Any, inputs: Inputs, normalise: bool = True) -> Pixels | Floats:
    """One sample or many, in any form, as the (samples, inputs) that a network with this description receives."""
    return read_samples(samples, inputs, normalise)[0]


def row_of(sample: Input, inputs: Inputs, normalise: bool = True) -> Pixels | Floats:
    row: Pixels | Floats = _only(rows_of(sample, inputs, normalise))
    return row


def read_samples(samples: Any, inputs: Inputs, normalise: bool = True) -> tuple[Pixels | Floats, bool]:
    """The rows, and whether they were given as a batch, which may also be a batch of one."""
    if isinstance(inputs, PictureInputs):
        pictures, is_batch = separate_pictures(samples, inputs, normalise)
        if isinstance(pictures, list):
            read = (each if isinstance(each, np.ndarray) else read_sample(each, inputs, normalise) for each in pictures)
            pictures = np.array(list(read))
        return pictures, is_batch
    if isinstance(samples, str | os.PathLike):
        samples = Path(samples).expanduser()
    if isinstance(samples, Image.Image) or (isinstance(samples, Path) and samples.suffix.lower() in PICTURE_SUFFIXES):
        raise GoodgameError(f"The network takes {inputs.count:,} numbers, such as a table's row, not a picture.")
    rows, notes = table_inputs(samples, inputs)
    for note in notes:
        logging.getLogger("goodgame").warning(note)
    is_nested = isinstance(samples, list | tuple) and any(isinstance(row, dict) or np.ndim(row) for row in samples[:1])
    return rows, len(rows) != 1 or is_nested or isinstance(samples, Path) or getattr(samples, "ndim", 1) > 1


def plain_pixels(values: ArrayLike) -> Pixels:
    """An array of whole numbers from 0 to 255 or of fractions from 0 to 1, as bytes in the same shape."""
    array = as_numbers(values)
    row = picture_rows(array.reshape(1, -1), PictureInputs((1, array.size), Style.PHOTOS))
    return as_bytes(row).reshape(array.shape)


def separate_pictures(samples: Any, inputs: PictureInputs, normalise: bool) -> tuple[Pictures | Pixels | Floats, bool]:
    """Returns the samples, and whether they were given as a batch.

    Arrays of the network's own size come back as its rows. Anything else comes back as a list of pictures to read.
    """
    if isinstance(samples, str | os.PathLike):
        samples = Path(samples).expanduser()
    if isinstance(samples, Path) and samples.is_dir():
        if not (files := pictures_in(samples)):
            raise GoodgameError(f"{samples.name} holds no pictures.")
        samples = files
    is_data_file = isinstance(samples, Path) and samples.name.lower().endswith(DATA_SUFFIXES)
    if is_data_file or len(getattr(samples, "columns", ())) > inputs.count:  # a DataFrame with labels
        dataset = data_for(samples, Request(inputs=inputs))
        return with_pictures_like(inputs, (dataset.to_predict or dataset).scored_part).inputs, True
    if isinstance(samples, Path | Image.Image):
        return [samples], False
    if isinstance(samples, list | tuple) and _are_separate_pictures(samples):
        return _one_by_one(samples, inputs, normalise), True
    array = as_numbers(samples)
    is_batch = array.ndim > 1 and math.prod(array.shape[1:]) == inputs.count
    if is_batch or array.size == inputs.count:
        return picture_rows(array.reshape(-1, inputs.count), inputs, normalise), is_batch
    if not _may_be_pictures(array.shape, inputs.count):
        raise GoodgameError(f"The network takes {inputs.count:,} inputs. An array shaped {array.shape} does not fit.")
    if array.ndim == 2 or array.shape[2:] in CHANNELS:
        image = Image.fromarray(plain_pixels(array[..., 0] if array.shape[2:] == (1,) else array))
        return [image], False
    has_channels_first = array.ndim == 4 and array.shape[1:2] in CHANNELS  # as in PyTorch
    return _one_by_one(np.moveaxis(array, 1, 3) if has_channels_first else array, inputs, normalise), True


def _one_by_one(pictures: Iterable[Any], inputs: PictureInputs, normalise: bool) -> Pictures:
    singles = (_only(separate_pictures(each, inputs, normalise)[0]) for each in pictures)
    return [as_bytes(each) if isinstance(each, np.ndarray) else each for each in singles]


def _only(samples: Pictures | Pixels | Floats) -> Any:
    if len(samples) != 1:
        raise GoodgameError(f"That is {len(samples):,} samples, and one is wanted.")
    return samples[0]


def _may_be_pictures(shape: tuple[int, ...], inputs: int) -> bool:
    """Rows of samples that have one value too many, such as their label, or one too few are not a picture."""
    if len(shape) == 2:
        return 0 < max(shape) <= LONGEST_PICTURE * min(shape) and abs(shape[1] - inputs) > 1
    return len(shape) in (3, 4) and all(shape)


def _are_separate_pictures(samples: Sequence[Any]) -> bool:
    """Whether a list holds files, images or arrays of different sizes, which do not make one array."""
    has_files = any(isinstance(each, str | os.PathLike | Image.Image) for each in samples)
    return has_files or len({each.shape for each in samples if isinstance(each, np.ndarray)}) > 1


def as_numbers(numbers: ArrayLike) -> NDArray[Any]:
    if numbers is None:  # NumPy would take it for NaN
        raise GoodgameError("Numbers are wanted, not None.")
    try:
        array = np.asarray(numbers)
        array = array if array.dtype.kind in "iuf" else array.astype(np.float32)
    except (TypeError, ValueError) as error:
        raise GoodgameError(f"Numbers are wanted, and equally many in each row, not {described(numbers)}.") from error
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise GoodgameError("The samples hold a number that is not finite.")
    return array
