"""Pictures that a notebook displays."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from goodgame.api.arguments import checked
from goodgame.api.inputs import FilePath, as_numbers, plain_pixels
from goodgame.data.pictures.files import png_bytes
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.files.atomic import write_atomically

POSITIVE, NEGATIVE = np.array([143, 227, 28]), np.array([240, 70, 60])
SHOWN_SIZE = 280


@checked
@dataclass(frozen=True, eq=False)
class Picture:
    pixels: Pixels
    """(height, width) grey or (height, width, 3) colour."""

    def save(self, path: FilePath) -> None:
        """Write it as a PNG file, without enlarging it."""
        write_atomically(Path(path).expanduser(), png_bytes(self.pixels))

    def _repr_png_(self) -> bytes:
        scale = max(1, math.ceil(SHOWN_SIZE / max(self.pixels.shape[:2])))
        return png_bytes(self.pixels.repeat(scale, axis=0).repeat(scale, axis=1))


def picture(sample: ArrayLike) -> Picture:
    """A sample as a picture: a 2-D array, or the flat pixels of a square."""
    values = as_numbers(sample)
    shape = values.shape if values.ndim == 2 else (math.isqrt(values.size),) * 2
    if not 0 < values.size == math.prod(shape):
        raise GoodgameError(f"{values.size:,} pixels do not make a square. Give the sample as (height, width).")
    return Picture(plain_pixels(values).reshape(shape))


def signed_pictures(tiles: Floats) -> Picture:
    """Tiles of (count, height, width) in a grid. Each has its own scale, with positive green and negative red."""
    count, height, width = tiles.shape
    shares = (tiles / np.maximum(np.abs(tiles).max(axis=(1, 2), keepdims=True), 1e-30))[..., None]
    colours = np.where(shares > 0, shares * POSITIVE, -shares * NEGATIVE).astype(np.uint8)
    columns = min(count, max(8, math.ceil(math.sqrt(count))))
    padded = np.pad(colours, [(0, -count % columns), (0, 1), (0, 1), (0, 0)], constant_values=40)
    sheet = padded.reshape(-1, columns, height + 1, width + 1, 3).swapaxes(1, 2).reshape(-1, columns * (width + 1), 3)
    return Picture(sheet[:-1, :-1])
