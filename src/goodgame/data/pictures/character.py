"""Picking the character out from the other marks on a page: specks, frames and bits of its neighbours."""

import numpy as np

from goodgame.data.pictures.morphology import (
    bounds,
    centre_weights,
    corners_of,
    dilate,
    edge_strength,
    shapes,
    stroke_width,
)
from goodgame.engine.arrays import Bools, Floats, Ints

STROKE = 0.25
"""The share of the ink's strength from which a pixel belongs to a stroke."""
MAX_MARKS = 200
"""Only the most prominent marks are considered."""
SOFT_EDGE = 60
"""A character is this many times as long as the faint edges of its strokes are wide."""
HAIRLINE = 24
"""A printed box is at least this many times as long as its lines are wide."""
MARGIN = 0.16
"""Holes and spirals lie within this share of a page from its edge."""
SPECK = 0.008
"""A mark that is shorter than this share of the page is too small to be a hole."""
TURNS = 8
"""This many equal marks in line are a spiral."""


def main_character(ink: Floats) -> Floats:
    """`ink` with only the most prominent mark, and the marks that are part of the same character."""
    page, character = ink.shape, np.zeros_like(ink)
    if not (strokes := ink > STROKE).any():
        return character
    written = bounds(strokes, 1 + max(page) // SOFT_EDGE)  # the rest is blank, and need not be looked at
    ink, strokes, corner = ink[written], strokes[written], np.array([side.start for side in written])
    numbers, boxes = shapes(strokes)
    edges = np.square(edge_strength(ink)) * centre_weights(page)[written]
    masses, prominence = (np.bincount(numbers[strokes], weights[strokes])[1:] for weights in (ink, edges))
    at_border = (boxes[:, :2] + corner == 0).any(axis=1) | (boxes[:, 2:] + corner == page).any(axis=1)
    lengths = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    is_blob = (masses > 0.45 * lengths**2) | (lengths < 4)
    is_dot = is_blob & (lengths < max(4, max(page) / 12))
    prominence *= np.where(at_border, 0.25, 1) * np.select([is_dot, is_blob], [0.05, 0.3], 1)
    marks = np.argsort(-prominence)[:MAX_MARKS]
    marks = marks[~is_binding(boxes[marks] + np.tile(corner, 2), is_blob[marks], page)]
    for mark in marks[:2]:
        if _is_frame(numbers == mark + 1, boxes[mark], boxes[marks[~is_blob[marks]]]):
            marks = marks[marks != mark]
    while len(marks) and is_printed_box(numbers == marks[0] + 1):
        marks = marks[1:]
    if not len(marks):
        return character
    main = marks[0]
    if not at_border[main]:
        marks = marks[~at_border[marks] | (lengths[marks] < 1.5 * lengths[main])]
    parts = _gathered(marks, boxes, masses.astype(np.float32), is_dot)
    if len(parts) >= 5 or not is_dot[parts].all():
        is_kept = np.zeros(len(boxes) + 1, np.float32)
        is_kept[parts + 1] = 1
        character[written] = ink * dilate(is_kept.take(numbers), 1 + int(lengths[main]) // SOFT_EDGE)
    return character


def is_binding(boxes: Ints, is_blob: Bools, page: tuple[int, ...]) -> Bools:
    """Which marks are punched holes or the turns of a spiral: equal marks that stand in line along an edge.

    Holes are solid, or are rings that stand far apart. It takes three rings unless they are perfectly round, as a
    ruled line may spoil their shape. Turns are many, and run along most of the edge.
    """
    found, sizes = np.zeros(len(boxes), np.bool_), boxes[:, 2:] - boxes[:, :2]
    longest = sizes.max(axis=1)
    is_round = np.ptp(sizes, axis=1) <= 1 + 0.06 * longest
    for across, along in ((0, 1), (1, 0)):
        near, far, length = boxes[:, across], boxes[:, across + 2], page[across]
        is_odd = is_blob | (np.minimum(near, length - far) < 0.025 * length) | (sizes[:, 1] > 1.5 * sizes[:, 0])
        writing = np.sort(sizes[~is_odd & ~is_round, 0])
        as_tall = np.searchsorted(writing, 1.25 * sizes[:, 0]) - np.searchsorted(writing, 0.8 * sizes[:, 0])
        is_suspect = (longest > SPECK * max(page)) & (longest < MARGIN * max(page)) & (is_odd | is_round)
        for in_margin in (far < MARGIN * length, near > (1 - MARGIN) * length):
            marks = np.flatnonzero(in_margin & is_suspect & (is_blob | (as_tall < TURNS)))
            alike = (np.abs(sizes[marks, None] - sizes[marks]) <= 1 + 0.25 * sizes[marks]).all(axis=2)
            alike &= np.abs(near[marks, None] - near[marks]) < 0.05 * length
            distances = alike * np.abs(boxes[marks, None, along] - boxes[marks, along]) / page[along]
            apart = (distances > 0.15).sum(axis=1)
            is_ring = (is_round[marks] | (apart > 1)) & (apart == alike.sum(axis=1) - 1) & (as_tall[marks] < 3)
            found[marks[(apart > 0) & (is_blob[marks] | is_ring)]] = True
            turns = marks[is_odd[marks] & (alike.sum(axis=1) >= TURNS)]
            if len(turns) and np.ptp(boxes[turns, along]) > 0.6 * page[along]:  # with the scraps between the turns
                found |= in_margin & (near < np.median(far[turns])) & (far > np.median(near[turns]))
    return found


def sides_reached(mask: Bools) -> int:
    return sum(bool(side.any()) for side in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))


def _gathered(marks: Ints, boxes: Ints, masses: Floats, is_dot: Bools) -> Ints:
    """The first mark with those near it. A stroke, such as the bar of a 5, may stand further off than a crumb."""
    joined = marks == marks[0]
    boxes, masses = boxes[marks], masses[marks]
    while True:
        near, far = boxes[joined, :2].min(axis=0), boxes[joined, 2:].max(axis=0)
        size = (far - near).max()
        after, before = boxes[:, None, :2] - boxes[joined, 2:], boxes[joined, :2] - boxes[:, None, 2:]
        gaps = np.maximum(after, before)
        is_stroke = (masses > 0.06 * masses[joined].sum()) & ~is_dot[marks]
        # Neighbouring characters stand to the side, so the reach is shorter that way.
        reach = np.where(is_stroke[:, None], np.multiply([0.5, 0.33], size), max(2, 0.05 * size))
        wider = joined | (gaps <= reach[:, None]).all(axis=2).any(axis=1)
        if (wider == joined).all():
            return np.asarray(marks[joined])
        joined = wider


def is_printed_box(mark: Bools) -> bool:
    """Whether a mark is four thin, straight sides and nothing else. A 0 is rounder, narrower or written more boldly."""
    points = np.argwhere(mark)
    corners = corners_of(points)
    sides = np.roll(corners, -1, axis=0) - corners
    lengths = np.hypot(*sides.T)
    if lengths.min() < HAIRLINE or lengths[0] < 0.6 * lengths[1]:
        return False
    width = stroke_width(mark)
    offsets = points[:, None] - corners
    distances = np.abs(offsets[..., 0] * sides[:, 1] - offsets[..., 1] * sides[:, 0]) / lengths
    on_side = distances < width + 0.015 * lengths.max()
    is_closed = (on_side.sum(axis=0) > 0.4 * width * lengths).all()
    return bool(HAIRLINE * width < lengths.max() and is_closed and on_side.any(axis=1).mean() > 0.97)


def _is_frame(mark: Bools, box: Ints, others: Ints) -> bool:
    """Whether a mark is a box or a ring drawn round another that is large enough to be a character."""
    size = box[2:] - box[:2]
    inside = (others[:, :2] > box[:2]).all(axis=1) & (others[:, 2:] < box[2:]).all(axis=1)
    for top, left, bottom, right in others[inside & (others[:, 2] - others[:, 0] > size[0] / 4)]:
        row, column = (top + bottom) // 2, (left + right) // 2
        around = (mark[row, :left], mark[row, right:], mark[:top, column], mark[bottom:, column])
        if all(side.any() for side in around) and not mark[top:bottom, left:right].any():
            return True
    return False
