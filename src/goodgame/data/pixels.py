"""Turning the numbers of pictures, in whatever range they come, into bytes with bright ink on black."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.data.classes import is_whole
from goodgame.data.pictures.morphology import border_of
from goodgame.data.pictures.style import describe_pictures
from goodgame.engine.arrays import Pixels
from goodgame.engine.inputs import PictureInputs, Style

OVERSHOOT = 0.25
"""Resampling and noise push a few pixels past black or white, by up to this share of the range."""
SAMPLE_COUNT = 256
"""This many pictures are enough to judge a set by."""


def as_pixels(
    arrays: Sequence[NDArray[Any]], size: tuple[int, int], known: PictureInputs | None = None
) -> tuple[list[Pixels], PictureInputs, list[str]]:
    """Arrays of (pictures, pixels) as bytes, all on one scale, with their description and notes for the user.

    `known` describes the pictures that a network has learnt. Its range is used if the values lie in it.
    """
    some = arrays[0][:: len(arrays[0]) // SAMPLE_COUNT + 1]
    black, white = _range(arrays, some, size, known)
    if known and known.style is Style.PHOTOS:
        inverted = known.black > known.white
    else:
        inverted = _is_dark_on_light(_scaled(some, black, white).reshape(-1, *size))
    is_bytes = (black, white) == (0, 255)
    notes = [] if is_bytes else [f"Pixel values from {black:.4g} to {white:.4g} are taken as black to white."]
    if inverted:
        black, white = _paper(some), black
        notes.append("The pictures are dark on light, so they are inverted.")
    pixels = [_scaled(array, black, white) for array in arrays]
    if known and known.size == size:
        return pixels, replace(known, black=black, white=white), notes
    return pixels, describe_pictures(pixels[0], size, black, white), notes


def _range(
    arrays: Sequence[NDArray[Any]], some: NDArray[Any], size: tuple[int, int], known: PictureInputs | None
) -> tuple[float, float]:
    """The values that stand for the darkest and the brightest shade."""
    low, high = min(float(array.min()) for array in arrays), max(float(array.max()) for array in arrays)

    def holds(start: float, stop: float) -> bool:
        """Whether all values lie in this range, but for a few that overshoot a little."""
        slack = OVERSHOOT * (stop - start)
        if not (start - slack <= low and high <= stop + slack):
            return False
        return (start <= low and high <= stop) or float(np.mean((some < start) | (some > stop))) < 0.05

    if high > 0 and holds(0, 1):
        return 0.0, 1.0
    # Values up to 16, as in scikit-learn's digits, would be all but black to a network that has learnt bytes.
    are_sixteenths = low >= 0 and (high == 16 or (8 < high < 16 and max(size) <= 16)) and is_whole(some)
    is_too_dark = are_sixteenths and high == 16 and known is not None and known.white == 255
    if known and known.black < known.white and holds(known.black, known.white) and not is_too_dark:
        return known.black, known.white
    if are_sixteenths:
        return 0.0, 16.0
    if (holds(0, 255) and (low >= 0 or high > 127)) or low == high:
        return 0.0, 255.0
    return low, high


def _is_dark_on_light(pictures: Pixels) -> bool:
    """Whether these are strokes on plain, light paper. Photos have no one shade that covers so much."""
    edges = border_of(pictures).ravel()
    paper = float(np.sort(edges)[len(edges) // 2])
    return bool(paper > 127 and np.mean(pictures > paper - 32) > 0.45 and np.mean(np.abs(edges - paper) < 32) > 0.6)


def _paper(pictures: NDArray[Any]) -> float:
    """The shade of the paper, which may be grey. Ink covers less than three quarters of a picture."""
    return float(np.quantile(pictures.astype(np.float32), 0.75))


def _scaled(array: NDArray[Any], black: float, white: float) -> Pixels:
    if (black, white) == (0, 255) and array.dtype == np.uint8:
        return np.ascontiguousarray(array)
    span = white - black if abs(white - black) > 1e-30 else 1  # any less is one shade, and float32 would overflow
    scale, pixels = np.float32(255 / span), np.empty(array.shape, np.uint8)
    for start in range(0, len(array), SAMPLE_COUNT):  # in blocks, so that no large array of floats is made
        block = array[start : start + SAMPLE_COUNT] * scale
        block -= black * scale
        pixels[start : start + SAMPLE_COUNT] = np.rint(block, out=block).clip(0, 255, out=block)
    return pixels
