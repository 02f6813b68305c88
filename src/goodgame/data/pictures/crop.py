"""A character that is cropped so tightly that there is no paper around it to compare it with."""

import numpy as np

from goodgame.data.pictures.morphology import blurred, border_of, edge_strength, shapes, stroke_width
from goodgame.engine.arrays import Bools, Floats

PEN = (1 / 36, 0.36)
"""The widths of stroke, as shares of the picture, that leave it in doubt which shade is the ink."""
LEAST_CONTRAST = 0.2
ONE_PIECE = 0.7
"""The share of all edges that the largest shape must have. With less, it is a frame or a table beside the writing."""


def cropped_contrast(grey: Floats) -> Floats | None:
    """How far each pixel stands out from the paper, if the picture is two shades and one stroke runs right across."""
    darkest, lightest = np.quantile(grey.ravel()[:: grey.size // 4000 | 1], (0.03, 0.97))
    if lightest - darkest < LEAST_CONTRAST or min(grey.shape) < 3:
        return None
    dark = grey < (darkest + lightest) / 2
    ink = min((dark, ~dark), key=_likeness_to_paper)
    numbers, boxes = shapes(ink)
    edges = np.bincount(numbers[ink], edge_strength(ink.astype(np.float32))[ink])[1:]
    top, left, bottom, right = boxes[edges.argmax()]
    spans = max((bottom - top) / grey.shape[0], (right - left) / grey.shape[1]) > 0.97
    is_stroke = PEN[0] < stroke_width(np.pad(ink, 1)) / max(grey.shape) < PEN[1]
    # A stroke has paper on both sides, and the edge of a table or a shadow has not.
    if not (spans and is_stroke and edges.max() >= ONE_PIECE * edges.sum() and _pieces(~ink) > 1):
        return None
    paper = np.median(grey[~ink])
    contrast = np.asarray(grey - paper, np.float32) * (-1 if ink is dark else 1)
    is_even = np.quantile(np.abs(contrast[~ink]), 0.6) < 0.15 * (lightest - darkest)
    is_shadow = blurred(contrast).max() > 1.25 * np.quantile(contrast[ink], 0.8)  # with the real ink, darker, in it
    return contrast if is_even and not is_shadow else None


def _likeness_to_paper(mask: Bools) -> float:
    """Paper is wider than the strokes on it, is cut into pieces by them, and has more of the border."""
    return float(np.log(stroke_width(np.pad(mask, 1)) * _pieces(mask) ** 0.5) + 2 * border_of(mask).mean())


def _pieces(mask: Bools) -> int:
    """How many shapes there are, without the specks."""
    areas = np.bincount(shapes(mask)[0][mask])
    return max(1, int(np.count_nonzero(areas > mask.size / 300)))
