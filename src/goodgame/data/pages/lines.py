"""Taking the lines of ruled paper, squared paper and tables out of a page. They may be tilted and a little bent."""

import numpy as np

from goodgame.data.pages.marks import marks_in, usual_height
from goodgame.data.pictures.morphology import dilate, erode, shapes
from goodgame.data.pictures.ruling import MAX_TILT
from goodgame.engine.arrays import Bools, Floats, Ints

STRAIGHT = 1 / 20
"""A line keeps within a pixel or two of its course for this share of the page."""
SLENDER = 40
"""A line is at least this many times as long as it is thick."""
LONG = 3
"""A line that is as dark as the writing must be this many times as long as the characters are tall."""


def without_lines(contrast: Floats, visible: float, strength: float) -> Floats:
    """`visible` is the least contrast that is not grain, and `strength` is that of the writing."""
    for is_upright in (False, True):
        turned = np.ascontiguousarray(contrast.T) if is_upright else contrast
        rest = _without_level_lines(turned, visible, strength)
        contrast = np.ascontiguousarray(rest.T) if is_upright else rest
    return contrast


def _without_level_lines(contrast: Floats, visible: float, strength: float) -> Floats:
    height, width = contrast.shape
    drops = _drops(contrast > visible)
    places = (np.arange(height)[:, None] + drops - drops.max()) * width + np.arange(width)
    places = np.vstack([places, places[: np.ptp(drops)] + height * width])
    is_inside = (places >= 0) & (places < contrast.size)
    level = contrast.take(places, mode="clip") * is_inside
    # What is left by an opening along the rows is straight for a good while.
    reach, slack = max(8, round(STRAIGHT * max(height, width) / 2)), 1 + max(height, width) // 700
    straight = dilate(erode(dilate(level, slack, axes=(0,)), reach, axes=(1,)), reach, axes=(1,))
    numbers, boxes = shapes(straight > visible)
    lengths = boxes[:, 3] - boxes[:, 1]
    lines = []
    for index in np.flatnonzero(lengths > 3 * reach):
        area = np.s_[boxes[index, 0] : boxes[index, 2], boxes[index, 1] : boxes[index, 3]]
        band = numbers[area] == index + 1
        darkness = float(np.median((level[area] * band).max(axis=0)))
        thickness = float(np.median((band & (level[area] > 0.4 * darkness)).sum(axis=0)))
        if lengths[index] > SLENDER * thickness / (1 + (darkness < strength / 2)):
            # A stroke that meets a line is darker than the line or, if the two are as dark, makes it thicker there.
            is_line, is_faint = band & (level[area] < 1.4 * darkness + visible / 2), darkness < strength / 2
            if not is_faint:
                amounts = (level[area] * band).sum(axis=0)
                is_line &= amounts < 1.3 * np.median(amounts)
            lines.append((area, is_line, np.inf if is_faint else lengths[index], thickness))
    if not lines:
        return contrast

    def cleared(size: float) -> Floats:
        rest = level.copy()
        for area, is_line, length, _ in lines:
            if length > min(LONG * size, 0.97 * width):
                rest[area][is_line] = 0
        return rest

    crumb = 3 + 2 * np.median([thickness for *_, thickness in lines])
    rest = cleared(0)
    # Lines that run on to cross others are not characters, and crumbs tell nothing of their size.
    marks = [mark for mark in marks_in(rest > strength / 3) if mark.length > crumb]
    is_grid = sum(mark.height > 0.5 * max(height, width) for mark in marks) > 2 and len(lines) > 2
    result = np.empty_like(contrast)
    result.ravel()[places[is_inside]] = (rest if is_grid else cleared(usual_height(marks) or width))[is_inside]
    return result


def _drops(marked: Bools) -> Ints:
    """How far the lines have dropped at each column: at their tilt, the marked pixels crowd into the fewest rows."""
    width = marked.shape[1]
    rows, columns = np.divmod(np.flatnonzero(marked), width)
    some = np.s_[:: len(rows) // 8000 + 1]
    rows, columns = rows[some] + width, columns[some]
    slopes = np.linspace(-MAX_TILT, MAX_TILT, 81)
    crowding = [np.square(np.bincount((rows - slope * columns).astype(np.intp) // 2)).sum() for slope in slopes]
    return np.asarray(np.rint(slopes[np.argmax(crowding)] * np.arange(width)), np.intp)
