"""Drawing thousands of lines or rectangles in a few calls, straight from a NumPy array."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shiboken6
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from goodgame.engine.arrays import Ints

Shapes = NDArray[np.float64]
"""(n, 4): x1, y1, x2, y2 for lines; x, y, width, height for rectangles."""
Dress = Callable[[int], object]
"""Sets the painter up for the shapes of one level."""


def draw_lines(painter: QPainter, lines: Shapes, levels: Ints, dress: Dress) -> None:
    _draw(painter.drawLines, QLineF, lines, levels, dress)


def draw_rectangles(painter: QPainter, rectangles: Shapes, levels: Ints, dress: Dress) -> None:
    _draw(painter.drawRects, QRectF, rectangles, levels, dress)


def _draw(method: Any, kind: type, shapes: Shapes, levels: Ints, dress: Dress) -> None:
    """One call for each level, those nearest to zero first."""
    # Qt reads four doubles a shape from an address and checks nothing, so the layout is enforced here.
    if shapes.shape != (len(levels), 4):
        raise ValueError(f"expected ({len(levels)}, 4), not {shapes.shape}")
    if not len(levels):
        return
    order = (np.abs(levels) * 2 + (levels > 0)).argsort(kind="stable")
    shapes, levels = np.ascontiguousarray(shapes[order], np.float64), levels[order]
    starts = [0, *((levels[1:] != levels[:-1]).nonzero()[0] + 1).tolist()]
    address = shapes.ctypes.data
    for level, start, stop in zip(levels[starts].tolist(), starts, [*starts[1:], len(levels)], strict=True):
        dress(level)
        method(shiboken6.wrapInstance(address + 32 * start, kind), stop - start)
