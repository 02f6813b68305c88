"""What every figure has: a title, a line on what was measured, the view itself and a legend."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QWidget

from goodgame.ui import theme
from goodgame.ui.charts.curve_lines import WRAPPED
from goodgame.ui.stage.drawing.legend import Key, key_width, paint_legend
from goodgame.ui.widgets.lettering import CENTRE, write

MARGIN, TITLE, LINE, AXIS_NAME = 18, 26, 18, 18
NARROWEST = 0.8
"""However thin the figure, its view keeps this share of its usual width and height."""


@dataclass(frozen=True, eq=False)
class Plate:
    title: str
    caption: str
    paint: Callable[[QPainter, QRectF], object]
    """Paints the view in an area whose corner is at (0, 0)."""
    keys: Sequence[Key] = ()
    across: str = ""
    up: str = ""
    """These two name the axes."""
    room: tuple[int, int] = (720, 405)
    """It is laid out as if it had about this many pixels, and then magnified, so its text suits any size."""
    caption_lines: int = 1
    """The least room for the caption, so that the frames of an animation line up."""


def paint_plate(painter: QPainter, size: tuple[int, int], plate: Plate) -> None:
    shares = [side / room for side, room in zip(size, plate.room, strict=True)]
    scale = min(math.sqrt(math.prod(shares)), min(shares) / NARROWEST)
    painter.fillRect(QRectF(0, 0, *size), QColor(theme.BACKGROUND))
    painter.scale(scale, scale)
    area = QRectF(MARGIN, MARGIN - 6, size[0] // scale - 2 * MARGIN, size[1] // scale - 2 * MARGIN + 14)
    if plate.title:
        write(painter, take_top(area, TITLE), plate.title, colour=theme.TEXT, pixels=18, bold=True)
    text = QFontMetrics(theme.font(12)).boundingRect(area.toRect(), WRAPPED, plate.caption)
    painter.setFont(theme.font(12))
    painter.setPen(QColor(theme.MUTED))
    painter.drawText(take_top(area, max(text.height(), 15 * plate.caption_lines) + 10), WRAPPED, plate.caption)
    for keys in reversed(_lines_of(plate.keys, area.width())):
        paint_legend(painter, _take_bottom(area, LINE), keys)
    _take_bottom(area, 4)
    area.setLeft(area.left() + AXIS_NAME * bool(plate.up))
    if plate.across:
        write(painter, _take_bottom(area, AXIS_NAME), plate.across, CENTRE, theme.TEXT)
    write_upright(painter, QRectF(area.left() - AXIS_NAME - 2, area.top(), AXIS_NAME, area.height()), plate.up)
    with within(painter, area) as inner:
        plate.paint(painter, inner)


def write_upright(painter: QPainter, area: QRectF, text: str) -> None:
    painter.save()
    painter.translate(area.bottomLeft())
    painter.rotate(-90)
    write(painter, QRectF(0, 0, area.height(), area.width()), text, CENTRE, theme.TEXT)
    painter.restore()


@contextmanager
def within(painter: QPainter, area: QRectF) -> Iterator[QRectF]:
    """Paint as if this area were all that there is, as a widget does."""
    painter.save()
    painter.translate(round(area.left()), round(area.top()))
    yield QRectF(0, 0, int(area.width()), int(area.height()))
    painter.restore()


def cells_of(area: QRectF, count: int, columns: int, gap: float = 16) -> list[QRectF]:
    lines = math.ceil(count / columns)
    wide, tall = (area.width() + gap) / columns, (area.height() + gap) / lines
    corners = (divmod(place, columns) for place in range(count))
    return [QRectF(area.left() + x * wide, area.top() + y * tall, wide - gap, tall - gap) for y, x in corners]


def sized[Widget: QWidget](widget: Widget, area: QRectF) -> Widget:
    """One of the window's own views, laid out for this area. The process has no screen, so nothing appears."""
    widget.setFixedSize(area.size().toSize())
    widget.show()
    return widget


def take_top(area: QRectF, height: float) -> QRectF:
    """Cuts a strip off the area, and returns it."""
    area.setTop(area.top() + height)
    return QRectF(area.left(), area.top() - height, area.width(), height)


def _take_bottom(area: QRectF, height: float) -> QRectF:
    area.setBottom(area.bottom() - height)
    return QRectF(area.left(), area.bottom(), area.width(), height)


def _lines_of(keys: Sequence[Key], width: float) -> list[list[Key]]:
    lines: list[list[Key]] = []
    for key in keys:
        if not lines or sum(map(key_width, [*lines[-1], key])) > width:
            lines.append([])
        lines[-1].append(key)
    return lines
