"""Names for the kinds of array that the engine passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Pixels = NDArray[np.uint8]


def read_only[Array: NDArray[Any]](array: Array) -> Array:
    """Seal an array that snapshots and undo entries will share."""
    array.flags.writeable = False
    return array


def as_bytes(pixels: Pixels | Floats) -> Pixels:
    """Pixels from 0 to 1 as whole numbers from 0 to 255."""
    shades = pixels if pixels.dtype == np.uint8 else (255 * pixels.clip(0, 1)).round()
    return np.asarray(shades, np.uint8)
