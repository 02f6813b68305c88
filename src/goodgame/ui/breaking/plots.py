"""A plot of shares against an amount, which is also the slider for that amount. `paint_plot` needs only a painter."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from goodgame.ui import theme
from goodgame.ui.stage.drawing.stamps import text_width
from goodgame.ui.widgets.backdrop import Backdrop
from goodgame.ui.widgets.basics import describe
from goodgame.ui.widgets.lettering import LEFT, RIGHT, rounded_box, write
from goodgame.ui.widgets.slider import KNOB, Track

HEAD, FOOT, INSET, AXIS = 20, 21, KNOB + 2, 32


@dataclass(frozen=True)
class ShareLine:
    colour: str
    amounts: Sequence[float]
    shares: Sequence[float]


@dataclass(frozen=True)
class SharePlot:
    title: str
    stops: Sequence[float]
    """The amounts that the slider stops at, evenly spaced."""
    written: Callable[[float], str]
    usual: float
    """The amount that changes nothing."""
    lines: Sequence[ShareLine] = ()
    floor: float = 0.0
    """The share at the bottom of the plot. Its top is 100%."""

    def point(self, area: QRectF, amount: float, share: float) -> QPointF:
        body, low, high = _body(area).adjusted(INSET, 5, -INSET, 0), self.stops[0], self.stops[-1]
        across, up = (amount - low) / (high - low), (share - self.floor) / (1 - self.floor)
        return QPointF(body.left() + across * body.width(), body.bottom() - up * body.height())


def paint_plot(painter: QPainter, area: QRectF, plot: SharePlot) -> None:
    """Paints everything but the knob."""
    body = _body(area)
    rounded_box(painter, body, 5, theme.BACKGROUND)
    for share in (1, (1 + plot.floor) / 2):
        y = round(plot.point(area, plot.usual, share).y())
        painter.fillRect(QRectF(body.left() + INSET, y, body.width() - 2 * INSET, 1), QColor(theme.WELL))
    foot = QRectF(body.left() + 2, area.bottom() - 13, body.width() - 4, 13)
    for side, amount in ((LEFT, plot.stops[0]), (RIGHT, plot.stops[-1])):
        write(painter, foot, plot.written(amount), side, theme.MUTED, 10)
    for line in reversed(plot.lines):
        known = [each for each in zip(line.amounts, line.shares, strict=True) if math.isfinite(each[1])]
        if not (points := [plot.point(area, *each) for each in known]):
            continue
        if line is plot.lines[0]:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.faded(line.colour, 0.1))
            painter.drawPolygon([*points, *(QPointF(each.x(), body.bottom()) for each in (points[-1], points[0]))])
        painter.setPen(QPen(QColor(line.colour), 1.6))
        painter.drawPolyline(points)


def paint_axis(painter: QPainter, area: QRectF, plot: SharePlot) -> None:
    """The shares, in an area to the left of one plot or of a row of them."""
    for share in (1, (1 + plot.floor) / 2, plot.floor):
        place = QRectF(area.left(), plot.point(area, plot.usual, share).y() - 7, area.width(), 14)
        write(painter, place, f"{100 * share:.4g}%", RIGHT, pixels=10)


def paint_knob(painter: QPainter, area: QRectF, plot: SharePlot, amount: float, has_focus: bool = False) -> None:
    """The heading, and the slider at this amount."""
    is_moved, head = amount != plot.usual, QRectF(area.left() + 2, area.top(), area.width() - 4, HEAD - 4)
    colour, written = theme.TEXT if is_moved else theme.MUTED, plot.written(amount)
    if has_focus or text_width(f"{plot.title}  {written}", 12) <= head.width():  # else only the title has room
        head.setRight(head.right() - write(painter, head, written, RIGHT, colour, 12, is_moved) - 4)
    write(painter, head, plot.title, colour=colour)
    knob, start = (plot.point(area, each, plot.floor) for each in (amount, plot.usual))
    rounded_box(painter, QRectF(area.left(), knob.y() - 2, area.width(), 4), 2, theme.CONTROL)
    rounded_box(painter, QRectF(start, knob).normalized().adjusted(0, -2, 0, 2), 2, theme.palette.accent)
    if is_moved:
        top = _body(area).top()
        painter.fillRect(QRectF(knob.x() - 0.5, top, 1, knob.y() - top), theme.faded(theme.TEXT, 0.45))
        for line in reversed(plot.lines):
            if math.isfinite(share := float(np.interp(amount, line.amounts, line.shares))):
                painter.setBrush(QColor(line.colour))
                painter.drawEllipse(plot.point(area, amount, share), 3.2, 3.2)
    for colour, radius in [(theme.palette.accent, KNOB + 2)] * has_focus + [(theme.TEXT, KNOB)]:
        painter.setBrush(QColor(colour))
        painter.drawEllipse(knob, radius, radius)


def _body(area: QRectF) -> QRectF:
    return area.adjusted(0, HEAD, 0, -FOOT)


class PlotSlider(Track):
    replotted = Signal()

    def __init__(self, parent: QWidget, plot: SharePlot, tip: str) -> None:
        super().__init__(parent)
        self.plot, self._backdrop = plot, Backdrop()
        self.setRange(0, len(plot.stops) - 1)
        self.fill_room()
        self.reset()
        describe(self, plot.title, f"{tip} Right-click to put it back.")

    @property
    def amount(self) -> float:
        return self.plot.stops[self.value()]

    def reset(self) -> None:
        self.setValue(self.plot.stops.index(self.plot.usual))

    def show_lines(self, lines: Sequence[ShareLine], floor: float = 0.0) -> None:
        if (plot := replace(self.plot, lines=lines, floor=floor)) != self.plot:
            self.plot = plot
            self._backdrop.clear()
            self.update()
            self.replotted.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self.reset()
            self.moved.emit()
        super().mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect())
        with QPainter(self) as painter:
            self._backdrop.paint(painter, self, lambda still: paint_plot(still, area, self.plot))
            paint_knob(painter, area, self.plot, self.amount, self.hasFocus())


class ShareAxis(QWidget):
    def __init__(self, parent: QWidget, slider: PlotSlider) -> None:
        super().__init__(parent)
        self._slider = slider
        self.setFixedWidth(AXIS)
        slider.replotted.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_axis(painter, QRectF(self.rect()), self._slider.plot)
