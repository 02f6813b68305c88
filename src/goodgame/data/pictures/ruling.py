"""The printed lines of ruled and squared paper."""

from functools import lru_cache

import numpy as np

from goodgame.data.pictures.character import STROKE, main_character
from goodgame.data.pictures.morphology import dilate, erode, stroke_width
from goodgame.engine.arrays import Floats, Ints

MAX_TILT = 0.2
"""The steepest slope of a line: about 11°."""
THICKEST = 0.02
"""As a share of the picture."""
SMALLEST = 48
"""In a smaller picture, a straight line from border to border is more likely a stroke."""
VISIBLE = 0.15
PROBES = 40
"""Places along a line at which it is looked for."""


def without_ruling(ink: Floats) -> Floats:
    """`ink`, in which strokes are about 1, without the lines of its paper."""
    if min(ink.shape) < SMALLEST:
        return ink
    # A line from border to border may stand alone. On a page that does not fill the picture, it takes several.
    for coverage, fewest in ((0.95, 1), (0.55, 4)):
        across, rows = _lines(ink, coverage, fewest)
        down, columns = _lines(ink.T, coverage, fewest)
        if not rows and not columns:
            continue
        # What is darker than the lines, and than two of them where they cross, is a stroke.
        rest = ink * (ink > np.maximum(1.4 * np.maximum(across, down.T), 1.1 * (across + down.T)))
        rest = _bridged(_bridged(rest, ink * bool(rows)).T, ink.T * bool(columns)).T
        character = main_character(rest)
        if character.any() and _stands_clear(character, ink, rows, columns):
            return rest
        if max(rows, columns) > 2 and character.sum() < ink.sum() / (rows + columns):  # only crumbs of lines are left
            return np.zeros_like(ink)
    return ink


def _stands_clear(character: Floats, ink: Floats, rows: int, columns: int) -> bool:
    """Whether the lines run on past both sides of the character. If not, they are its own straight strokes."""
    strokes, lines = character > STROKE, (ink > VISIBLE) & (character == 0)
    if np.median(ink[lines] if lines.any() else 1) < 0.5 * np.median(ink[strokes]) and max(rows, columns) > 1:
        return True
    for axis, count in enumerate((rows, columns)):
        own, all_ink = np.flatnonzero(strokes.any(axis=axis)), np.flatnonzero((ink > VISIBLE).any(axis=axis))
        if count and min(own[0] - all_ink[0], all_ink[-1] - own[-1]) < 0.05 * np.ptp(all_ink):
            return False
    return True


def _lines(ink: Floats, coverage: float, fewest: int) -> tuple[Floats, int]:
    """The thin straight lines that run along this share of the picture's width, and how many they are."""
    height, width = ink.shape
    none = np.broadcast_to(np.float32(0), ink.shape), 0
    drops, probes = _candidates(width)
    reach, probed = len(drops) // 2, ink[:, probes]
    if np.count_nonzero(probed.max(axis=0) > VISIBLE) / PROBES < coverage:
        return none
    # Printed lines are never quite straight in a photo, so look a pixel to each side.
    columns = np.pad(dilate(probed, 1, axes=(0,)).T, [(0, 0), (reach, reach)])
    starts = drops[:, probes] + reach
    seen = np.lib.stride_tricks.sliding_window_view(columns > VISIBLE, height, axis=1)[range(PROBES), starts]
    is_line = seen.view(np.uint8).sum(axis=1, dtype=np.uint8) / PROBES >= coverage
    tilts, rows = np.divmod(np.flatnonzero(is_line), height)
    count = int(np.count_nonzero(np.diff(np.unique(rows), prepend=-3) > 2))
    if count < fewest:
        return none
    lines = np.zeros(ink.shape, np.float32)
    strengths = np.sort(columns[range(PROBES), starts[tilts] + rows[:, None]], axis=1)[:, PROBES * 2 // 3]
    places = np.clip(rows[:, None] + drops[tilts], 0, height - 1) * width + np.arange(width)
    np.maximum.at(lines.ravel(), places.ravel(), np.repeat(strengths, width))
    lines = dilate(lines, 1, axes=(0,))
    is_thin = stroke_width((ink > VISIBLE) & (ink <= 1.4 * lines)) <= 2 + THICKEST * max(ink.shape)
    return (lines, count) if is_thin else none


@lru_cache(maxsize=4)
def _candidates(width: int) -> tuple[Ints, Ints]:
    """How far each line lies below the row that it has in the middle, (tilts, columns), and the columns to probe."""
    reach = int(MAX_TILT * width / 2)
    drops = np.rint(np.outer(np.arange(-reach, reach + 1), np.linspace(-1, 1, width))).astype(np.intp)
    return drops, np.linspace(0, width - 1, PROBES).astype(np.intp)


def _bridged(rest: Floats, ink: Floats) -> Floats:
    """Give back the ink where a stroke goes on both above and below a line that was taken out."""
    reach = 3 + max(ink.shape) // 60
    wide = np.pad(dilate(rest, 1, axes=(1,)), [(reach, reach), (0, 0)])
    closed = erode(dilate(wide, reach, axes=(0,)), reach, axes=(0,))[reach:-reach]
    return np.maximum(rest, np.minimum(ink, closed))
