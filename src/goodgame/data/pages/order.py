"""The order in which characters are read: row by row, from left to right, with the gaps between numbers."""

from enum import StrEnum
from itertools import pairwise

import numpy as np

from goodgame.engine.arrays import Floats, Ints

WIDE_GAP = 1.6
"""Two characters are in different numbers if they are this many times further apart than neighbours usually are."""
CLEAR = 0.7
"""A space is also at least this share of the characters' height."""


class Gap(StrEnum):
    """What comes before a character, as it is written in the page's text."""

    NONE = ""
    SPACE = " "
    ROW = "\n"


def reading_order(boxes: Ints) -> list[tuple[int, Gap]]:
    """The index of each (top, left, bottom, right) box in turn, with what comes before it."""
    centres = ((boxes[:, :2] + boxes[:, 2:]) / 2).astype(np.float32)
    heights = boxes[:, 2] - boxes[:, 0]
    rows = _rows(centres, heights)
    steps = [centres[right, 1] - centres[left, 1] for row in rows for left, right in pairwise(row)]
    order: list[tuple[int, Gap]] = []
    for row in rows:
        order.append((row[0], Gap.ROW if order else Gap.NONE))
        own = np.diff(centres[row, 1])
        for left, right in pairwise(row):
            usual = np.quantile(own if len(own) > 3 else steps, 0.4, method="lower")
            is_far = centres[right, 1] - centres[left, 1] > WIDE_GAP * usual
            is_clear = boxes[right, 1] - boxes[left, 3] > CLEAR * np.median(heights[row])
            order.append((right, Gap.SPACE if is_far and is_clear else Gap.NONE))
    return order


def _rows(centres: Floats, heights: Ints) -> list[list[int]]:
    """From left to right, each character carries on the row that has lately been nearest to its level."""
    levels = centres[:, 0] - _slope(centres, float(np.median(heights))) * centres[:, 1]
    rows: list[list[int]] = []
    ends: list[float] = []
    for index in np.argsort(centres[:, 1], kind="stable").tolist():
        distances = abs(np.array(ends) - float(levels[index]))
        nearest = int(distances.argmin()) if rows else -1
        if rows and abs(ends[nearest] - levels[index]) < 0.65 * heights[[index, *rows[nearest][-2:]]].max():
            rows[nearest].append(index)
            ends[nearest] = (ends[nearest] + levels[index]) / 2
        else:
            rows.append([index])
            ends.append(levels[index])
    return sorted(rows, key=lambda row: levels[row].mean())


def _slope(centres: Floats, height: float) -> float:
    """The usual slope from a character to its neighbour on the right, if enough have one."""
    down, across = (centres[:, axis] - centres[:, axis, None] for axis in (0, 1))
    is_beside = (np.abs(down) < 0.4 * across) & (across < 4 * height)
    ones = np.flatnonzero(is_beside.any(axis=1))
    others = np.where(is_beside, across + 2 * np.abs(down), np.inf).argmin(axis=1)[ones]
    return float(np.median(down[ones, others] / across[ones, others])) if len(ones) > 2 else 0
