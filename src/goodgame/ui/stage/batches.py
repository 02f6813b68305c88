"""Drawing thousands of lines or rectangles in one call, straight from a NumPy array."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shiboken6
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from goodgame.engine.arrays import Ints

Shapes = NDArray[np.float64]
"""(n, 4): x1, y1, x2, y2 for lines; x, y, width, height for rectangles."""


def draw_lines(painter: QPainter, lines: Shapes) -> None:
    _draw(painter.drawLines, QLineF, lines)


def draw_rectangles(painter: QPainter, rectangles: Shapes) -> None:
    _draw(painter.drawRects, QRectF, rectangles)


def by_level(shapes: Shapes, levels: Ints) -> Iterator[tuple[int, Shapes]]:
    """The shapes grouped by colour level, the faintest first."""
    order = np.argsort(np.abs(levels) * 2 + (levels > 0), kind="stable")
    shapes, levels = shapes[order], levels[order]
    starts = [0, *(np.flatnonzero(np.diff(levels)) + 1).tolist()] if len(levels) else []
    for start, stop in zip(starts, [*starts[1:], len(levels)], strict=False):
        yield int(levels[start]), shapes[start:stop]


def _draw(method: Any, kind: type, shapes: Shapes) -> None:
    """Qt reads four doubles a shape from this address and checks nothing, so the layout is enforced here."""
    if shapes.ndim != 2 or shapes.shape[1] != 4:
        raise ValueError(f"expected (n, 4), not {shapes.shape}")
    shapes = np.ascontiguousarray(shapes, np.float64)
    if len(shapes):
        method(shiboken6.wrapInstance(shapes.ctypes.data, kind), len(shapes))
