"""Signed numbers as pictures: a neuron's weights, or the evidence for a class."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from goodgame.engine.arrays import Floats
from goodgame.ui import theme
from goodgame.ui.stage.cells import boxes
from goodgame.ui.widgets.images import paint_pictures, signed_image
from goodgame.ui.widgets.lettering import LEFT, RIGHT, sign_colour, write

MOST_BARS = 32
GAP = 8
CAPTION = 32
LARGEST_CAPTION = 13
SMALLEST_NAME = 8


def paint_signed(
    painter: QPainter,
    area: QRectF,
    values: Floats,
    picture: tuple[int, ...] | None,
    marked: int | None = None,
    name_of: Callable[[int], str] | None = None,
) -> None:
    """Paints values as the picture of this shape. Without one, few values become bars and many become a square."""
    if picture and len(picture) == 3:
        paint_mosaic(painter, area, values.reshape(picture) / (float(np.abs(values).max()) or 1), marked)
        return
    painter.fillRect(area, QColor(theme.palette.paper))
    if picture is None and len(values) <= MOST_BARS:
        height, width = len(values), 1
        _paint_bars(painter, area, values, name_of)
    else:
        side = math.ceil(math.sqrt(len(values)))
        height, width = picture or (math.ceil(len(values) / side), side)
        spare = height * width - len(values)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, 1.9 * width > area.width())
        painter.drawImage(area, signed_image(np.resize(values, (height, width))))
        unused = QRectF(0, 0, area.width() * spare / width, area.height() / height)
        unused.moveBottomRight(area.bottomRight())
        painter.fillRect(unused, QColor(theme.PANEL))
    if marked is not None:
        line, across = divmod(marked, width)
        wide, tall = area.width() / width, area.height() / height
        painter.setPen(QPen(QColor(theme.TEXT), 1.5))
        painter.drawRect(QRectF(area.left() + across * wide, area.top() + line * tall, wide, tall))


def paint_mosaic(painter: QPainter, area: QRectF, shares: Floats, marked: int | None = None) -> None:
    """(maps, height, width) from −1 to 1, as one small picture for each map. `marked` counts through all of them."""
    count, rows, columns = shares.shape
    across = min(count, math.ceil(math.sqrt(count * rows / columns)))
    down, gap = math.ceil(count / across), 0 if count == 1 else min(max(area.width() // (10 * across), 1), 5)
    spot = max(0.01, min(((area.width() + gap) / across - gap) / columns, ((area.height() + gap) / down - gap) / rows))
    wide, tall = spot * columns + gap, spot * rows + gap
    left, top = area.center().x() - (across * wide - gap) / 2, area.center().y() - (down * tall - gap) / 2
    lines, places = np.divmod(np.arange(count), across)
    areas = boxes(left + places * wide, top + lines * tall, wide - gap, tall - gap)
    paint_pictures(painter, areas, shares, theme.BACKGROUND)
    if count == 1 and spot >= 8:
        painter.setPen(QPen(QColor(theme.PANEL), 1))
        painter.drawLines([QLineF(left + at * spot, top, left + at * spot, top + tall) for at in range(1, columns)])
        painter.drawLines([QLineF(left, top + at * spot, left + wide, top + at * spot) for at in range(1, rows)])
    if marked is not None:
        which, row, column = np.unravel_index(marked, shares.shape)
        painter.setPen(QPen(QColor(theme.TEXT), 1.5))
        painter.drawRect(QRectF(areas[which, 0] + column * spot, areas[which, 1] + row * spot, spot, spot))


def _paint_bars(painter: QPainter, area: QRectF, values: Floats, name_of: Callable[[int], str] | None) -> None:
    """If there is room, each bar has its name on the side of the axis that it leaves free."""
    middle, pitch = area.center().x(), area.height() / len(values)
    scale, tall = (area.width() / 2 - 3) / (float(np.abs(values).max()) or 1), min(0.75 * pitch, 14)
    painter.fillRect(QRectF(middle - 0.5, area.top(), 1, area.height()), QColor(theme.BORDER))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for place, value in enumerate(values.tolist()):
        bar = QRectF(middle, area.top() + (place + 0.5) * pitch - tall / 2, value * scale, tall)
        painter.fillRect(bar.normalized(), QColor(sign_colour(value)))
        if name_of and pitch >= SMALLEST_NAME:
            left, side = (middle + 4, LEFT) if value < 0 else (area.left() + 1, RIGHT)
            free = QRectF(left, area.top() + place * pitch, area.width() / 2 - 5, pitch)
            write(painter, free, name_of(place), side, pixels=min(11, int(pitch)), smallest=SMALLEST_NAME)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


@dataclass(frozen=True, eq=False)
class Figure:
    caption: str
    values: Floats | None
    """None while they are being worked out."""
    picture: tuple[int, ...] | None
    """(height, width), or (maps, height, width)."""
    marked: int | None = None
    name_of: Callable[[int], str] | None = None
    """Gives the name of the value at each place."""


class Figures(QWidget):
    """One or two square figures side by side, each above its caption."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.figures: Sequence[Figure] = ()
        self._room = (200, 200)

    def show_figures(self, figures: Sequence[Figure], width: int, height: int) -> None:
        """They become as large as this much room allows."""
        self.figures, self._room = figures, (width, height)
        self.setFixedHeight(self._side() + (CAPTION + 3 if len(figures) > 1 else CAPTION // 2 + 4))
        self.setAccessibleName(", ".join(figure.caption for figure in figures))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        side, share = self._side(), (self.width() + GAP) / max(1, len(self.figures))
        with QPainter(self) as painter:
            for place, figure in enumerate(self.figures):
                area = QRectF(round(place * share + (share - GAP - side) / 2), 0, side, side)
                if figure.values is None:
                    painter.fillRect(area, QColor(theme.palette.paper))
                else:
                    paint_signed(painter, area, figure.values, figure.picture, figure.marked, figure.name_of)
                painter.setFont(theme.exact_font(min(theme.scaled(11), LARGEST_CAPTION)))
                painter.setPen(QColor(theme.MUTED))
                flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(QRectF(place * share, side + 4, share - GAP, CAPTION), flags, figure.caption)

    def _side(self) -> int:
        width, height = self._room
        return max(1, min((width + GAP) // max(1, len(self.figures)) - GAP, height))
