"""Parting characters that touch.

A pen travels further for two characters than for one, but that alone cannot tell an 8 from two 1s. So the shape of a
mark proposes some cuts, and the network helps to judge them.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from goodgame.data.pages.marks import PageMark, usual_height
from goodgame.engine.arrays import Floats

Doubts = Callable[[list[PageMark]], Floats]
"""For each mark, how much the network doubts its own answer to it, from LEAST_DOUBT to 1."""
LEAST_DOUBT = 0.03
"""Networks are often sure and wrong, so any smaller doubt counts as this."""

USUAL_PATH = 2.25
"""How far the pen travels for a digit other than 1, in heights. A page in a more winding hand has its own measure."""
SUSPECT, UNDECIDED, SEVERAL = 1.05, 1.2, 1.7
"""In usual paths: where cuts are first tried, where the path speaks neither way, and where it is surely too long."""
WEIGHT_OF_PATH = 11
"""How much the path counts beside the network's doubts and the cut's cost. It was fitted on training digits."""
MOST_DOUBT = 0.5
SLANTS = (0.0, 0.2, -0.2, 0.4)
CLOSE = 2
"""A cut is left to the network unless it costs this much more than the best one."""
MOST_STROKES = 3
"""Neighbours meet in a place or two. A cut through more strokes than this goes through a character."""
NARROWEST = 0.05
"""The least width of a part, as a share of the mark's height."""
SHORTEST = 0.66
"""The least share of the rows in which a part has ink. The tail of a 2 and the arm of a 4 have less."""
MOST_TRIALS = 60
"""Only this many marks of a page are tried, the widest first."""


class Cut(NamedTuple):
    cost: float
    """About the number of strokes that it crosses."""
    left: PageMark
    right: PageMark


def parted(marks: list[PageMark], doubts: Doubts) -> list[PageMark]:
    """The marks, with those cut apart that are several characters."""
    height = usual_height(marks)

    def path_of(mark: PageMark) -> float:
        return mark.path / max(height, 0.9 * mark.height)

    paths = [path_of(mark) for mark in marks if mark.width > 0.45 * mark.height]  # a 1 says nothing of the rest
    usual = max(USUAL_PATH, float(np.median(paths))) if len(paths) > 4 else USUAL_PATH

    def parts_of(mark: PageMark) -> list[PageMark]:
        path = path_of(mark) / usual
        if path < SUSPECT or mark.width < 0.75 * mark.height or not (cuts := _cuts(mark)):
            return [mark]
        against_whole = math.log(doubts([mark])[0]) + WEIGHT_OF_PATH * math.log(path / UNDECIDED)
        if against_whole - math.log(LEAST_DOUBT) < min(cut.cost for cut in cuts):  # no parts could be good enough
            return [mark]
        pieces = [part for cut in cuts for part in (cut.left, cut.right)]
        doubt = np.log(doubts(pieces))
        # A part that is still several characters is cut again, so the network's doubt about it means nothing yet.
        doubt[[path_of(part) > SEVERAL * usual for part in pieces]] = math.log(MOST_DOUBT / 2)
        pairs = doubt.reshape(-1, 2)
        best = int((pairs.sum(axis=1) + [cut.cost for cut in cuts]).argmin())
        cut, worse_part = cuts[best], pairs[best].max()
        if len(marks) == 1 and worse_part > math.log(MOST_DOUBT):  # a W, say, is no better read in halves
            return [mark]
        if against_whole - worse_part < cut.cost:
            return [mark]
        return [*parts_of(cut.left), *parts_of(cut.right)]

    marks = sorted(marks, key=lambda mark: -mark.width)
    return [*(part for mark in marks[:MOST_TRIALS] for part in parts_of(mark)), *marks[MOST_TRIALS:]]


def _cuts(mark: PageMark) -> list[Cut]:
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
                cuts.append(Cut(float(costs[place]), left, right))
                costs[np.abs(at - place) < 0.12 * mark.height] = np.inf
    least = min((cut.cost for cut in cuts), default=0)
    return [cut for cut in cuts if cut.cost < least + CLOSE]
