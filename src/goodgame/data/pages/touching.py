"""Parting characters that touch.

Shape alone cannot tell a wide 2 from two narrow digits. So shape proposes some cuts, and the network judges them.
"""

import math
from collections.abc import Callable

import numpy as np

from goodgame.data.pages.marks import PageMark, usual_height
from goodgame.engine.arrays import Floats

Doubts = Callable[[list[PageMark]], Floats]
"""For each mark, how much the network doubts its own answer to it, from just above 0 to 1."""

USUAL_BULK = 1.65
"""A mark's bulk is its width times the length of its strokes, both in heights. Two digits have 4 times as much."""
SUSPECT, UNDECIDED, UNDECIDED_ALONE = 1.5, 2.4, 2.9
"""In usual bulks: where cuts are first tried, and where shape speaks neither for nor against them."""
SEVERAL = 3
SURE = 0.25
WEIGHT_OF_BULK = 4
SLANTS = (0.0, 0.2, -0.2, 0.4)
CLOSE = 1.5
"""A cut is left to the network unless it crosses this many more strokes than the best one."""
MOST_STROKES = 2
"""Neighbours meet in a place or two. A cut through more strokes goes through a character, such as a wide 3."""
NARROWEST = 0.15
"""The least width of a part, as a share of the mark's height."""
SHORTEST = 0.66
"""The least share of the rows in which a part has ink. The tail of a 2 and the arm of a 4 have less."""
MOST_TRIALS = 60
"""Only this many marks of a page are tried, the widest first."""


def parted(marks: list[PageMark], doubts: Doubts) -> list[PageMark]:
    """The marks, with those cut apart that are several characters."""
    height = usual_height(marks)
    bulks = [_bulk(mark, height) for mark in marks if mark.width > 0.45 * mark.height]  # a 1 says nothing of the rest
    usual = float(np.median(bulks)) if len(bulks) > 4 else USUAL_BULK
    undecided = UNDECIDED if len(bulks) > 4 else UNDECIDED_ALONE

    def parts_of(mark: PageMark) -> list[PageMark]:
        bulk = _bulk(mark, height) / usual
        if bulk < SUSPECT or mark.width < 0.85 * mark.height or not (cuts := _cuts(mark)):
            return [mark]
        pieces = [part for cut in cuts for part in cut]
        costs = np.log(doubts([mark, *pieces]))
        # A part that is still several characters is cut again, so the network's doubt about it means nothing yet.
        costs[1:][[_bulk(part, height) > SEVERAL * usual for part in pieces]] = math.log(SURE)
        whole, pairs = costs[0], costs[1:].reshape(-1, 2)
        best = int(pairs.sum(axis=1).argmin())
        if len(marks) == 1 and pairs[best].max() > math.log(SURE):  # a W, say, is no better read in halves
            return [mark]
        if whole - pairs[best].max() + WEIGHT_OF_BULK * math.log(bulk / undecided) < 0:
            return [mark]
        return [each for part in cuts[best] for each in parts_of(part)]

    marks = sorted(marks, key=lambda mark: -mark.width)
    return [*(part for mark in marks[:MOST_TRIALS] for part in parts_of(mark)), *marks[MOST_TRIALS:]]


def _bulk(mark: PageMark, height: float) -> float:
    return mark.width * mark.path / max(height, 0.9 * mark.height) ** 2


def _cuts(mark: PageMark) -> list[tuple[PageMark, PageMark]]:
    """At each slant, the two straight cuts that cross the fewest strokes and leave parts of a character's height."""
    rows, columns = (mark.points - mark.box[:2]).T
    cuts = []
    for slant in SLANTS:
        places = np.rint(columns + slant * rows).astype(np.intp)
        places -= places.min()
        is_inked = np.zeros((places.max() + 1, mark.height + 1), np.bool_)
        is_inked[places, rows] = True
        strokes = (is_inked[:, :-1] & ~is_inked[:, 1:]).sum(axis=1)
        crossed = 0.7 * strokes + 0.2 * is_inked.sum(axis=1) / mark.pen
        before, after = (np.logical_or.accumulate(is_inked[::way]).sum(axis=1)[::way] for way in (1, -1))
        at = np.arange(len(crossed))
        is_fair = (strokes <= MOST_STROKES) & (np.minimum(before, after) >= SHORTEST * mark.height)
        is_fair &= np.minimum(at, at[::-1]) >= NARROWEST * mark.height
        # Characters are about equally wide, so a cut is better the nearer it is to a whole number of them.
        pitch = len(at) / max(2, round(len(at) / (0.75 * mark.height)))
        costs = np.where(is_fair, crossed + 4 * np.abs(at / pitch - np.rint(at / pitch).clip(1)), np.inf)
        for _ in range(2):
            if np.isfinite(costs[place := costs.argmin()]):
                left, right = (PageMark(mark.points[side]) for side in (places < place, places >= place))
                cuts.append((costs[place], left, right))
                costs[np.abs(at - place) < 0.12 * mark.height] = np.inf
    least = min((cost for cost, *_ in cuts), default=0)
    return [(left, right) for cost, left, right in cuts if cost < least + CLOSE]
