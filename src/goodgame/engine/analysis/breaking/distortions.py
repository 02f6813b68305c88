"""Distorting pictures by exact amounts. Training's warps are random instead, and favour speed."""

import math
from collections.abc import Callable

import numpy as np

from goodgame.engine.analysis.breaking.stress import Stress
from goodgame.engine.arrays import Floats, Pixels, as_bytes
from goodgame.engine.errors import GoodgameError
from goodgame.engine.samples import as_floats

PIXELS_AT_ONCE = 200_000


def distorted(inputs: Pixels | Floats, picture: tuple[int, int] | None, stress: Stress) -> Pixels | Floats:
    """Each row of `inputs` is thickened, scaled, turned, shifted, blurred and given noise, in this order.

    What leaves the picture is lost, and what enters it is black. The noise is the same each time.
    """
    if not stress.distorts:
        return inputs
    if picture is None:
        raise GoodgameError("Only pictures can be distorted, and this data is a table.")
    results, random = np.empty_like(inputs), np.random.default_rng(0)
    size = max(1, PIXELS_AT_ONCE // inputs.shape[1])
    for start in range(0, len(inputs), size):
        pictures = _thickened(as_floats(inputs[start : start + size]).reshape(-1, *picture), stress.thicken)
        if (stress.shift, stress.rotate, stress.scale) != (0, 0, 1):
            pictures = _moved(pictures, stress)
        if stress.blur:
            pictures = _blurring(picture[0], stress.blur) @ pictures @ _blurring(picture[1], stress.blur).T
        if stress.noise:
            noise = random.standard_normal(pictures.shape, np.float32)
            pictures = np.clip(pictures + np.float32(stress.noise) * noise, 0, 1)
        rows = pictures.reshape(len(pictures), -1)
        results[start : start + size] = as_bytes(rows) if inputs.dtype == np.uint8 else rows
    return results


def _thickened(pictures: Floats, amount: float) -> Floats:
    """Each pixel takes the brightest of its four neighbours, or the darkest. Part of a pixel is a blend."""
    extreme: Callable[[Floats, Floats], Floats] = np.maximum if amount > 0 else np.minimum
    for done in range(math.ceil(abs(amount))):
        framed = np.pad(pictures, [(0, 0), (1, 1), (1, 1)], "edge")
        upright = extreme(framed[:, :-2, 1:-1], framed[:, 2:, 1:-1])
        around = extreme(upright, extreme(framed[:, 1:-1, :-2], framed[:, 1:-1, 2:]))
        pictures = pictures + np.float32(min(1, abs(amount) - done)) * (extreme(around, pictures) - pictures)
    return pictures


def _moved(pictures: Floats, stress: Stress) -> Floats:
    """Each new pixel is interpolated between the four old pixels around the point that it came from."""
    _, height, width = pictures.shape
    middle = complex(width - 1, height - 1) / 2
    rows, columns = np.indices((height, width))
    # As complex numbers, points turn by a multiplication. Rows count downward, so this undoes an anticlockwise turn.
    turn = np.exp(1j * math.radians(stress.rotate))
    source = (columns + 1j * rows - middle - stress.shift) * turn / stress.scale + middle
    moved, flat = np.zeros_like(pictures), pictures.reshape(len(pictures), -1)
    for down, right in np.ndindex(2, 2):
        row, column = np.floor(source.imag) + down, np.floor(source.real) + right
        shares = (1 - np.abs(source.imag - row)) * (1 - np.abs(source.real - column))
        shares *= (row >= 0) & (row < height) & (column >= 0) & (column < width)
        moved += flat.take((row * width + column).astype(np.intp), axis=1, mode="clip") * shares.astype(np.float32)
    return moved


def _blurring(size: int, deviation: float) -> Floats:
    """The matrix that spreads each of a line's pixels over its neighbours."""
    distances = np.arange(size)[:, None] - np.arange(size)
    shares = np.exp(-0.5 * np.square(distances / max(deviation, 0.01))).round(9)  # tiny numbers are slow to multiply
    return np.asarray(shares / shares.sum(axis=1, keepdims=True), np.float32)
