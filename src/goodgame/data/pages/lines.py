"""Taking the lines of ruled paper, squared paper and tables out of a page. They may be tilted and a little bent."""

from dataclasses import dataclass
from itertools import pairwise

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


@dataclass(frozen=True, eq=False)
class PrintedLine:
    area: tuple[slice, slice]
    pixels: Bools
    """Within its area, and without those of the strokes that meet it."""
    thickness: float
    is_faint: bool

    @property
    def length(self) -> int:
        return int(self.pixels.shape[1])


def without_lines(contrast: Floats, visible: float, strength: float) -> Floats:
    """The page without its printed lines.

    `visible` is the least contrast that is not grain, and `strength` is that of the writing.
    """
    for is_upright in (False, True):
        turned = np.ascontiguousarray(contrast.T) if is_upright else contrast
        rest = _without_level_lines(turned, visible, strength)
        contrast = np.ascontiguousarray(rest.T) if is_upright else rest
    return contrast


def _without_level_lines(contrast: Floats, visible: float, strength: float) -> Floats:
    # Slide the columns up and down, so that the lines are level.
    height, width = contrast.shape
    drops = _drops(contrast > visible)
    places = (np.arange(height + np.ptp(drops))[:, None] + drops - drops.max()) * width + np.arange(width)
    is_inside = (places >= 0) & (places < contrast.size)
    level = contrast.take(places, mode="clip") * is_inside
    if not (lines := _lines(level, visible, strength, max(height, width))):
        return contrast
    rest, dark = _cleared(level, lines), [line for line in lines if not line.is_faint]
    if dark and not _is_grid_or_form(rest, dark, strength):
        # These may be the straight strokes of large characters.
        crumb = 3 + 2 * np.median([line.thickness for line in lines])
        size = usual_height([mark for mark in marks_in(rest > strength / 3) if mark.length > crumb]) or width
        rest = _cleared(
            level, [line for line in lines if line.is_faint or line.length > min(LONG * size, 0.97 * width)]
        )
    result = np.empty_like(contrast)
    result.ravel()[places[is_inside]] = rest[is_inside]
    return result


def _lines(level: Floats, visible: float, strength: float, side: int) -> list[PrintedLine]:
    """The level lines, from top to bottom. Eroding and then dilating along the rows leaves only long, level ink."""
    reach, slack = max(8, round(STRAIGHT * side / 2)), 1 + side // 700
    straight = dilate(erode(dilate(level, slack, axes=(0,)), reach, axes=(1,)), reach, axes=(1,))
    numbers, boxes = shapes(straight > visible)
    lines = []
    for index in np.flatnonzero(boxes[:, 3] - boxes[:, 1] > 3 * reach):
        top, left, bottom, right = boxes[index].tolist()
        area = np.s_[top:bottom, left:right]
        band = level[area] * (numbers[area] == index + 1)
        darkness, amounts = float(np.median(band.max(axis=0))), band.sum(axis=0)
        thickness, is_faint = float(np.median((band > 0.4 * darkness).sum(axis=0))), darkness < strength / 2
        # A stroke that meets a line is darker than the line or, if the two are as dark, makes it thicker there.
        pixels = (band > 0) & (band < 1.4 * darkness + visible / 2) & (is_faint | (amounts < 1.3 * np.median(amounts)))
        if right - left > SLENDER * thickness / (1 + is_faint):
            lines.append(PrintedLine(area, pixels, thickness, is_faint))
    return lines


def _cleared(level: Floats, lines: list[PrintedLine]) -> Floats:
    rest = level.copy()
    for line in lines:
        rest[line.area][line.pixels] = 0
    return rest


def _is_grid_or_form(rest: Floats, lines: list[PrintedLine], strength: float) -> bool:
    """Whether upright lines cross these. If they only divide a row into boxes, they are cleared from `rest` here."""
    longest = max(line.length for line in lines)
    if longest < rest.shape[1] / 4:  # such as the sides of separate boxes, which are left out whole as frames
        return False
    if len(lines) > 2 and sum(mark.height > longest / 2 for mark in marks_in(rest > strength / 3)) > 2:
        return True
    is_form = False
    for (upper, columns), (lower, _) in pairwise(line.area for line in lines):
        strip, band = rest[upper.start : lower.stop, columns], upper.stop - upper.start
        if 3 * band < len(strip) < strip.shape[1] / 2:
            is_side = dilate(strip[band:-band], 2, axes=(1,)).min(axis=0) > strength / 3
            if is_side[:band].any() and is_side[-band:].any():
                strip[:, is_side], is_form = 0, True
    return is_form


def _drops(marked: Bools) -> Ints:
    """How far the lines have dropped at each column: at their tilt, the marked pixels crowd into the fewest rows."""
    width = marked.shape[1]
    rows, columns = np.divmod(np.flatnonzero(marked), width)
    some = np.s_[:: len(rows) // 8000 + 1]
    rows, columns = rows[some] + width, columns[some]
    slopes = np.linspace(-MAX_TILT, MAX_TILT, 81)
    crowding = [np.square(np.bincount((rows - slope * columns).astype(np.intp) // 2)).sum() for slope in slopes]
    return np.asarray(np.rint(slopes[np.argmax(crowding)] * np.arange(width)), np.intp)
