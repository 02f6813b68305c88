"""Describing a set of pictures, so that new pictures can be made like them."""

import numpy as np

from goodgame.data.pictures.handwriting import is_centred
from goodgame.engine.arrays import Pixels
from goodgame.engine.inputs import PictureInputs, Style

JUDGED_PICTURES = 256
SMALLEST_BOX = 0.25


def describe_pictures(pixels: Pixels, size: tuple[int, int], black: float = 0, white: float = 255) -> PictureInputs:
    """`pixels` has one picture in each row. `black` and `white` are the file's values that became 0 and 255."""
    some = np.linspace(0, len(pixels) - 1, min(len(pixels), JUDGED_PICTURES)).astype(np.intp)
    pictures, side = pixels[some].reshape(-1, *size), min(size)
    # Strokes fill more of a tiny picture. Pictures that were inverted are known to be strokes on paper.
    if black < white and (pictures < 32).mean() < (0.65 if side > 16 else 0.45):
        return PictureInputs(size, Style.PHOTOS, black=black, white=white)
    lengths = np.maximum(*((pictures > 127).any(axis=axis).sum(axis=1) for axis in (1, 2)))
    box = min(1.0, max(SMALLEST_BOX, float(np.median(lengths)) / side))
    if 0.6 < box <= 0.75 and np.mean([is_centred(picture) for picture in pictures]) > 0.8:
        return PictureInputs(size, Style.LIKE_MNIST, black=black, white=white)
    return PictureInputs(size, Style.STROKES, box, black, white)
