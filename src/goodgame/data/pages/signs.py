"""Decimal points, commas and minus signs. They are told by their shape and place, and no network sees them."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from goodgame.data.pages.marks import PageMark, boxes_of
from goodgame.engine.arrays import Ints

TALLEST = 0.6
"""The height of a long comma. Like the other lengths here, it is a share of the height of the characters beside it."""
NEAR, FAR = 0.8, 2
"""The most paper between a sign and the character that it keeps to, and between it and the one on its other side."""
LEADING = 0.5
"""The most paper after the point that starts a number such as .5."""
SURROUNDINGS = 3
"""Other stray marks within this distance show that the paper is dirty."""


class SignKind(StrEnum):
    POINT = "."
    COMMA = ","
    MINUS = "-"


@dataclass(frozen=True, eq=False)
class SignMark:
    kind: SignKind
    mark: PageMark
    following: PageMark
    """The character that it stands before."""
    is_leading: bool
    """Whether it starts a number, as a minus does, or the point of .5. Otherwise it keeps to the character before."""


def stands_as_sign(mark: PageMark, character: PageMark) -> bool:
    """Whether a mark is beside a character as a sign would be. A loose stroke is above, below or within it."""
    is_beside = not character.box[1] < mark.box[[1, 3]].mean() < character.box[3]
    return is_beside and _kind(mark, character.box[None]) is not None


def signs_among(small: list[PageMark], characters: list[PageMark]) -> list[SignMark]:
    """Those of the `small` marks that are signs. Before a character there is at most a minus and one other."""
    if not characters:
        return []
    boxes, pen = boxes_of(characters), float(np.median([mark.pen for mark in characters]))
    signs = [sign for mark in small if (sign := _as_sign(mark, characters, boxes, pen))]
    if points := {sign.following: sign.mark for sign in signs if sign.kind is not SignKind.MINUS}:
        # The minus of -.5 stands further from its digit, so look again with each point as a part of that digit.
        wider = boxes_of([each.joined(points[each]) if each in points else each for each in characters])
        rest = set(small) - {sign.mark for sign in signs}
        again = (_as_sign(mark, characters, wider, pen) for mark in small if mark in rest)
        signs += [sign for sign in again if sign and sign.kind is SignKind.MINUS]
    centres = boxes_of(small).reshape(-1, 2, 2).mean(axis=1)
    areas = np.array([len(mark.points) for mark in small])
    is_stray = np.isin(np.arange(len(small)), [small.index(sign.mark) for sign in signs], invert=True)

    def is_alone(sign: SignMark) -> bool:
        """It is not one of many specks, nor half of a colon or an equals sign."""
        own = small.index(sign.mark)
        down, across = np.abs(centres - centres[own]).T / sign.following.height
        is_alike = (areas > 0.4 * areas[own]) & (areas < 2.5 * areas[own])
        is_dirty = (is_alike & is_stray & (np.hypot(down, across) < SURROUNDINGS)).sum() > 1
        return not is_dirty and (is_alike & (down < 0.8) & (across < 0.2)).sum() == 1

    largest_last = sorted(filter(is_alone, signs), key=lambda sign: len(sign.mark.points))
    return list({(sign.following, sign.kind is SignKind.MINUS): sign for sign in largest_last}.values())


def _as_sign(mark: PageMark, characters: list[PageMark], boxes: Ints, pen: float) -> SignMark | None:
    row, column = mark.box.reshape(2, 2).mean(axis=0)
    tops, lefts, bottoms, rights = boxes.T
    heights, widths = bottoms - tops, rights - lefts
    gaps = np.maximum(lefts - mark.box[3], mark.box[1] - rights)
    is_near = (tops < row) & (row < bottoms + 0.35 * heights) & (gaps < FAR * heights)
    # A point may be tucked under the bar of a 7.
    before, after = is_near & (column > rights - 0.35 * widths), is_near & (column < lefts + 0.15 * widths)
    if not after.any() or (is_near & ~before & ~after).any():
        return None
    beside = [int(np.where(side, gaps, np.inf).argmin()) for side in (before, after) if side.any()]
    kind, following = _kind(mark, boxes[beside]), characters[beside[-1]]
    is_leading = kind is SignKind.MINUS or len(beside) < 2 or bool(gaps[beside[0]] > NEAR * heights[beside[0]])
    reach = NEAR if kind is SignKind.MINUS else LEADING
    if kind is None or (is_leading and gaps[beside[-1]] > reach * heights[beside[-1]]):
        return None
    is_by_the_pen = min(mark.height, mark.width) >= 0.5 * pen and len(mark.points) >= 0.7 * pen**2
    is_cut_off = mark.box[1] == 0 and len(characters) == 1
    return SignMark(kind, mark, following, is_leading) if is_by_the_pen and not is_cut_off else None


def _kind(mark: PageMark, beside: Ints) -> SignKind | None:
    """What a mark would be beside the characters with these boxes."""
    top, _, bottom, _ = beside.mean(axis=0)
    start, stop = (mark.box[[0, 2]] - top) / (bottom - top)
    middle, height, width = (start + stop) / 2, stop - start, mark.width / (bottom - top)
    if 0.3 < middle < 0.75 and width > 2 * height and height < 0.3 and 0.2 < width < 1.2:
        return SignKind.MINUS
    if start < 0.6 or start > 1.1 or stop < 0.8 or height > TALLEST or width > 0.35:
        return None
    has_tail = not mark.is_blob or height > (1.1 if stop > 1.1 else 1.5) * width
    if height > 0.17 and has_tail:
        return SignKind.COMMA if stop > 1 and height > 0.8 * width else None
    return SignKind.POINT if width < 2 * height else None
