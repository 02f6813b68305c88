"""A mark is some ink on a page: a connected shape, or several that belong together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from goodgame.data.pictures.morphology import shapes, stroke_width
from goodgame.engine.arrays import Bools, Ints

MOST_SHAPES = 4000
"""Only the largest shapes of a page are looked at."""


@dataclass(frozen=True, eq=False)
class PageMark:
    points: Ints
    """The (row, column) of each of its pixels."""

    @cached_property
    def box(self) -> Ints:
        """Top, left, bottom and right."""
        return np.concatenate([self.points.min(axis=0), self.points.max(axis=0) + 1])

    @cached_property
    def height(self) -> int:
        return int(self.box[2] - self.box[0])

    @cached_property
    def width(self) -> int:
        return int(self.box[3] - self.box[1])

    @property
    def length(self) -> int:
        return max(self.height, self.width)

    @cached_property
    def mask(self) -> Bools:
        """Its pixels within its box."""
        mask = np.zeros((self.height, self.width), np.bool_)
        mask[tuple((self.points - self.box[:2]).T)] = True
        return mask

    @cached_property
    def pen(self) -> float:
        return stroke_width(np.pad(self.mask, 1))

    @property
    def path(self) -> float:
        """How far the pen went to draw it."""
        return len(self.points) / self.pen

    @property
    def is_blob(self) -> bool:
        """Whether it is a dot or a patch, and not a stroke."""
        return self.length < 2.7 * self.pen

    @cached_property
    def outline(self) -> Ints:
        """Enough of the pixels at its edge to measure a distance by."""
        mask = np.pad(self.mask, 1)
        edge = np.argwhere(self.mask & ~(mask[:-2, 1:-1] & mask[2:, 1:-1] & mask[1:-1, :-2] & mask[1:-1, 2:]))
        some: Ints = edge[:: len(edge) // 200 + 1]
        return some + self.box[:2]

    def distance_to(self, other: PageMark) -> float:
        """The width of the paper between the two, where they come closest."""
        down, across = (self.outline[:, axis, None] - other.outline[:, axis] for axis in (0, 1))
        return float(np.sqrt((down * down + across * across).min())) - 1

    def joined(self, other: PageMark) -> PageMark:
        return PageMark(np.vstack([self.points, other.points]))


def marks_in(strokes: Bools) -> list[PageMark]:
    """The connected shapes that are more than a pixel or two, the largest first."""
    numbers = shapes(strokes)[0][strokes]
    points, areas = np.argwhere(strokes)[np.argsort(numbers, kind="stable")], np.bincount(numbers, minlength=1)
    ends = areas.cumsum()
    largest = np.argsort(-areas, kind="stable")[:MOST_SHAPES]
    return [PageMark(points[ends[each] - areas[each] : ends[each]]) for each in largest if areas[each] > 2]


def boxes_of(marks: Sequence[PageMark]) -> Ints:
    return np.array([mark.box for mark in marks], np.intp).reshape(-1, 4)


def usual_height(marks: Sequence[PageMark]) -> float:
    """The height of a character. Tall and bold marks count for more, so that crumbs and small print do not lower it."""
    if not (strokes := [mark for mark in marks if not mark.is_blob]):
        return 0
    heights, weights = [mark.height for mark in strokes], [mark.height * mark.pen for mark in strokes]
    return float(np.quantile(heights, 0.5, weights=weights, method="inverted_cdf"))
