"""From the ink on a page to its characters: what is not writing goes, and the strokes of a character are joined."""

import numpy as np

from goodgame.data.pages.marks import PageMark, boxes_of, marks_in, usual_height
from goodgame.data.pages.signs import TALLEST, SignMark, signs_among, stands_as_sign
from goodgame.data.pages.touching import Doubts, parted
from goodgame.data.pictures.character import is_binding, is_printed_box
from goodgame.engine.arrays import Floats

STROKE = 0.3
"""The share of the ink's strength from which a pixel belongs to a stroke."""
SMALLEST = 7
"""The least height of a character, in pixels."""
WHOLE = 0.68
"""A mark that is this share of the usual height can be a character by itself."""
REACH = 0.45
"""How far a loose stroke may stand from its character, as a share of the usual height."""
SKIP = 0.07
"""A pen that skips leaves a gap of up to this share of the usual height."""


def characters_in(ink: Floats, doubts: Doubts) -> tuple[list[PageMark], list[SignMark]]:
    """The characters and the signs, in no order. `ink` runs from 0 for paper to 1."""
    # A mark that is faint all over may be writing that shows through the paper.
    clear = [mark for mark in marks_in(ink > STROKE) if ink[tuple(mark.points.T)].max() > 0.6]
    marks = _writing(clear, ink.shape)
    unwritten = set(clear) - set(marks)  # decimal points that stand in line can look like punched holes
    for _ in range(3):  # if most characters are in pieces, their height is known only once some are joined
        if not (height := usual_height(marks)):
            return [], []
        marks = _joined(marks, height, doubts)
        if usual_height(marks) < 1.1 * height:
            break
    found = _of_usual_size(marks, ink.shape)
    if not found:
        return [], []
    if whole := _as_one(found, marks, doubts):
        return [whole], []
    characters, limit = parted(found, doubts), TALLEST * usual_height(found)
    small = [mark for mark in (*marks, *filter(unwritten.__contains__, clear)) if mark.height < limit]
    signs = signs_among(small, [mark for mark in characters if mark.height >= limit])
    taken = {sign.mark for sign in signs}
    return [mark for mark in characters if mark not in taken], signs


def _writing(marks: list[PageMark], page: tuple[int, ...]) -> list[PageMark]:
    """The marks without punched holes, spirals and frames."""
    is_solid = np.array([mark.is_blob for mark in marks], np.bool_)
    marks = [mark for mark, bad in zip(marks, is_binding(boxes_of(marks), is_solid, page), strict=True) if not bad]
    boxes = boxes_of(marks)
    strokes = boxes[[not mark.is_blob and mark.height >= SMALLEST for mark in marks]]

    def is_frame(mark: PageMark) -> bool:
        inside = strokes[(strokes[:, :2] > mark.box[:2]).all(axis=1) & (strokes[:, 2:] < mark.box[2:]).all(axis=1)]
        for top, left, bottom, right in (inside - np.tile(mark.box[:2], 2))[:8]:
            row, column = mark.mask[(top + bottom) // 2], mark.mask[:, (left + right) // 2]
            sides = sum(bool(side.any()) for side in (row[:left], row[right:], column[:top], column[bottom:]))
            if sides == 4 and (bottom - top > mark.height / 4 or len(inside) > 1) and mark.length > 12 * mark.pen:
                return True
        return mark.length > 20 * mark.pen and is_printed_box(mark.mask)

    return [mark for mark in marks if not is_frame(mark)]


def _joined(marks: list[PageMark], height: float, doubts: Doubts) -> list[PageMark]:
    """Join the nearest pairs first, as long as the result can be one character."""
    boxes, pairs = boxes_of(marks), []
    for one, box in enumerate(boxes):
        after, before = boxes[one + 1 :, :2] - box[2:], box[:2] - boxes[one + 1 :, 2:]
        gaps = np.maximum(after, before).max(axis=1)
        near = np.argsort(gaps, kind="stable")[:6]
        if marks[one].length > height / 10:
            others = one + 1 + near[gaps[near] < REACH * height]
            pairs += [(marks[one].distance_to(marks[other]), one, other) for other in others.tolist()]
    groups, owners = dict(enumerate(marks)), np.arange(len(marks))
    for distance, *pair in sorted(pairs):
        one, other = owners[pair].tolist()
        if one != other and _belong_together(groups[one], groups[other], distance, height, doubts):
            groups[one] = groups[one].joined(groups.pop(other))
            owners[owners == other] = one
    return list(groups.values())


def _belong_together(one: PageMark, other: PageMark, distance: float, height: float, doubts: Doubts) -> bool:
    short, tall = sorted((one, other), key=lambda mark: mark.height)
    size = float(np.clip(tall.height, height, 1.5 * height))
    down, across = (max(one.box[end], other.box[end]) - min(one.box[end - 2], other.box[end - 2]) for end in (2, 3))
    gap = distance / size
    if down > 1.55 * size or across > max(1.5 * size, 1.05 * max(one.width, other.width)):
        return False
    if gap > SKIP and tall.height >= WHOLE * size and stands_as_sign(short, tall):
        return False
    shared = (one.width + other.width - across) / min(one.width, other.width)
    is_stacked = shared > 0.5 and one.height + other.height - down < 0.5 * short.height
    if short.is_blob:
        return bool(gap < 0.12)
    if short.height < 0.45 * size:  # such as the bar of a 5 or the foot of a 1
        return bool(gap < (REACH if is_stacked else 0.3 if short.width > short.height else 0.2))
    is_stepped = shared > 0 and down > 1.2 * tall.height and across < 0.8 * down  # as the two strokes of a 4 are
    if short.height < WHOLE * size or is_stacked or is_stepped:
        return bool(gap < (0.25 if is_stacked else 0.16) and across < 1.1 * max(size, down))
    # Two marks of full height are neighbours, unless a pen has only skipped between them.
    is_hairline = gap < SKIP and distance < max(one.pen, other.pen)
    if gap > 0.15 or across > (1.25 if is_hairline else 0.9) * down:
        return False
    whole, *apart = doubts([one.joined(other), one, other])
    return bool(whole <= max(apart) if is_hairline else whole < max(apart) / 3)


def _of_usual_size(marks: list[PageMark], page: tuple[int, ...]) -> list[PageMark]:
    """The marks without specks, dashes, the edges of the sheet, and what the picture's border has cut off."""

    def at_border(mark: PageMark) -> bool:
        return bool((mark.box[:2] == 0).any() or (mark.box[2:] == page).any())

    marks = [mark for mark in marks if mark.height >= SMALLEST and not mark.is_blob and mark.width < 6 * mark.height]
    inner = [mark for mark in marks if not at_border(mark)]
    is_tight = usual_height(marks) > 0.7 * page[0] and page[1] > 1.15 * page[0]
    height = usual_height(marks if is_tight else inner)
    rows = boxes_of(inner)[:, [0, 2]].mean(axis=1)

    def is_cut_off(mark: PageMark) -> bool:
        """A character may just touch the border, but then it is in a row of others, and as large as they are."""
        is_wide_enough = mark.width > 0.5 * height or 0 < mark.box[1] < mark.box[3] < page[1]
        is_in_a_row = (np.abs(rows - mark.box[[0, 2]].mean()) < height / 2).sum() >= (1 if is_wide_enough else 3)
        return at_border(mark) and not is_tight and not (is_in_a_row and 0.75 < mark.height / height < 1.4)

    return [mark for mark in marks if 0.45 * height <= mark.height <= 3 * height and not is_cut_off(mark)]


def _as_one(found: list[PageMark], marks: list[PageMark], doubts: Doubts) -> PageMark | None:
    """A few marks that stand close and not side by side may be one character, drawn in separate strokes."""
    if not 1 < len(found) <= 8:
        return None
    whole = PageMark(np.vstack([mark.points for mark in found]))
    gap = max(min(mark.distance_to(other) for other in marks[:20] if other is not mark) for mark in found)
    is_compact = gap < 0.2 * whole.height and whole.height / 3 < whole.width < 1.4 * whole.height
    if not is_compact or min(mark.height for mark in found) > 0.75 * whole.height:
        return None
    if whole.height > 1.4 * usual_height(found) and max(mark.path / mark.length for mark in found) < 1.6:
        return whole  # they are all plain strokes
    if len(found) > 3:  # such as two rows of two, of which a poor network may be sure as well
        return None
    doubt, *others = doubts([whole, *found])
    return whole if doubt < min(0.25, max(others) / 2) else None
