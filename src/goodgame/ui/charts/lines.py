"""Charts of lines over epochs. `paint_chart` needs only a painter; the widget adds the readout under the pointer."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from goodgame.engine.curves import Points
from goodgame.ui import theme
from goodgame.ui.stage.drawing.stamps import text_width
from goodgame.ui.widgets.backdrop import Backdrop
from goodgame.ui.widgets.basics import describe
from goodgame.ui.widgets.lettering import CENTRE, RIGHT, figure, rounded_box, write

AXIS, HEAD, FOOT, LINE = 42, 19, 16, 14
MARK_REACH = 6
PIXELS_A_POINT = 2
SPARSE = 0.3


class Heading(Enum):
    """What a chart gives beside its title."""

    LATEST_VALUES = auto()
    NAMES = auto()
    BARE = auto()


@dataclass(frozen=True, eq=False)
class Line:
    name: str
    colour: str
    epochs: Points
    values: Points
    width: float = 1.8
    ringed: int | None = None
    """The index of a point to draw attention to."""
    brief_name: str = ""


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    lines: Sequence[Line]
    end: float
    """The last epoch on the axis."""
    written: Callable[[float], str] = figure
    in_percent: bool = False
    highest: float = math.inf
    """The most that a value can be."""
    logarithmic: bool = False
    marks: Sequence[tuple[float, str]] = ()
    """Events, each at its epoch."""
    heading: Heading = Heading.LATEST_VALUES
    empty_text: str = ""
    span: tuple[float, float] | None = None
    """The lowest and the highest value to make room for, if the axis is not to follow the lines."""
    unit: str = "epoch"
    """Written before the numbers across."""

    @cached_property
    def ticks(self) -> list[float]:
        """Round heights, from the bottom of the chart to its top. The steep start may leave it once it is a sliver."""
        later = [line.values[line.epochs >= min(0.06 * self.end, 0.5 * line.epochs[-1])] for line in self.lines]
        values = self.heights(np.concatenate(later)) if later else np.array([0.0, 1.0])
        low, high = self.span or (float(values.min()), float(values.max()))
        if self.logarithmic:
            step = float(math.ceil((high - low + 0.01) / 3))
        else:
            low = min(low, high - 0.02) if math.isfinite(self.highest) else 0
            step = _round_step((high - low or 1) / 3)
        first = math.floor(low / step)
        return [step * each for each in range(first, max(first + 1, math.ceil(high / step - 1e-9)) + 1)]

    def heights(self, values: Points) -> Points:
        return np.log10(np.maximum(values, 1e-30)) if self.logarithmic else values

    def tick_text(self, tick: float) -> str:
        if self.logarithmic:
            return f"{10**tick:g}" if -4 < tick < 4 else f"1e{tick:.0f}".replace("-", "−")
        return f"{100 * tick:.4g}%" if self.in_percent else f"{tick:.3g}".replace("-", "−")

    def spots(self, body: QRectF, epochs: Points, heights: Points) -> list[QPointF]:
        low, high = self.ticks[0], min(self.ticks[-1], self.highest)
        across = body.left() + epochs / self.end * body.width()
        up = body.bottom() - np.clip((heights - low) / (high - low), -9, 9) * body.height()
        return [QPointF(x, y) for x, y in zip(across.tolist(), up.tolist(), strict=True)]

    def readings(self, epoch: float) -> list[tuple[Line, int]]:
        """Each line that reaches this epoch, with the index of its nearest point."""
        reaching = (line for line in self.lines if epoch <= line.epochs[-1] + 0.03 * self.end)
        return [(line, int(np.abs(line.epochs - epoch).argmin())) for line in reaching]


def body_of(area: QRectF) -> QRectF:
    return area.adjusted(AXIS, HEAD + 3, -6, -FOOT)


def paint_chart(painter: QPainter, area: QRectF, chart: Chart) -> None:
    body, head = body_of(area), QRectF(area.left(), area.top(), area.width() - 6, LINE)
    taken = write(painter, head, chart.title, pixels=11, bold=True) + 8
    room = head.width() - taken
    texts = next((each for each in _headings(chart) if sum(text_width(text, 11) + 8 for text, _ in each) <= room), [])
    for text, colour in reversed(texts):
        head.setRight(head.right() - write(painter, head.adjusted(taken, 0, 0, 0), text, RIGHT, colour, 11) - 8)
    _paint_axes(painter, body, chart)
    if not chart.lines:
        write(painter, body.adjusted(0, 0, 0, -body.height() / 2), chart.empty_text, CENTRE)  # between two grid lines
    painter.save()
    painter.setClipRect(body.adjusted(-5, -5, 5, 1))
    for epoch, _ in chart.marks:
        x = round(body.left() + epoch / chart.end * body.width())
        painter.fillRect(QRectF(x, body.top(), 1, body.height()), theme.faded(theme.GOLD, 0.55))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for line in chart.lines:
        _paint_line(painter, body, chart, line)
    painter.restore()


def _headings(chart: Chart) -> list[list[tuple[str, str]]]:
    """The texts that may stand beside the title, each with its colour, from the fullest choice to the shortest."""
    if chart.heading is Heading.BARE:
        return []
    if chart.heading is Heading.NAMES:
        full = [(line.name, line.colour) for line in chart.lines]
        brief = [(line.brief_name or line.name, line.colour) for line in chart.lines]
    else:
        full = brief = [(chart.written(line.values[-1]), line.colour) for line in chart.lines]
    return [full, brief, [*brief[:1], ("…", theme.MUTED), *brief[-1:]], brief[:1]]


def _paint_axes(painter: QPainter, body: QRectF, chart: Chart) -> None:
    ticks = np.array([tick for tick in chart.ticks if tick <= chart.highest + 1e-9])
    for tick, spot in zip(ticks.tolist(), chart.spots(body, 0 * ticks, ticks), strict=True):
        painter.fillRect(QRectF(body.left(), round(spot.y()), body.width(), 1), QColor(theme.BORDER))
        if chart.lines:
            place = QRectF(body.left() - AXIS - 4, min(spot.y() - 7, body.bottom() - 11), AXIS, LINE)
            write(painter, place, chart.tick_text(tick), RIGHT, pixels=10)
    foot = QRectF(body.left() - AXIS, body.bottom() + 3, AXIS - 8, LINE - 1)
    write(painter, foot, chart.unit, RIGHT, theme.FAINT, 10)
    step = _round_step(chart.end / max(1, body.width() // 52))
    for epoch in np.arange(0, chart.end * 1.001, step).tolist():
        text = f"{epoch:,.6g}"
        width = text_width(text, 10) + 2
        left = min(body.left() + epoch / chart.end * body.width() - width / 2, body.right() + 6 - width)
        write(painter, QRectF(left, foot.top(), width, foot.height()), text, CENTRE, pixels=10)


def _paint_line(painter: QPainter, body: QRectF, chart: Chart, line: Line) -> None:
    columns = (line.epochs / chart.end * body.width() // PIXELS_A_POINT).astype(np.intp)
    shown = np.union1d(np.unique(columns, return_index=True)[1], [max(0, len(columns) - 2), len(columns) - 1])
    spots = chart.spots(body, line.epochs[shown], chart.heights(line.values[shown]))
    # A solid line between measurements that are far apart would claim more than is known.
    is_sparse = np.diff(line.epochs).max(initial=0) > SPARSE * chart.end
    painter.setPen(QPen(QColor(line.colour), line.width, Qt.PenStyle.DotLine if is_sparse else Qt.PenStyle.SolidLine))
    painter.drawPolyline(spots)
    painter.setPen(QPen(QColor(line.colour), line.width))
    painter.setBrush(QColor(line.colour))
    for spot in spots if is_sparse else spots[-1:]:
        painter.drawEllipse(spot, line.width * 0.8, line.width * 0.8)
    if line.ringed is not None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(_spot(body, chart, line, line.ringed), 4, 4)


def _spot(body: QRectF, chart: Chart, line: Line, index: int) -> QPointF:
    return chart.spots(body, line.epochs[[index]], chart.heights(line.values[[index]]))[0]


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= least * 0.999)


class ChartView(QWidget):
    pointed = Signal(str)
    """The events under the pointer."""

    def __init__(self, parent: QWidget, name: str, tip: str) -> None:
        super().__init__(parent)
        self.chart = Chart("", (), 1)
        self._pointer: float | None = None
        self._backdrop = Backdrop()
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        describe(self, name, tip)

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self._backdrop.clear()
        self.update()

    @property
    def epoch(self) -> float | None:
        """The epoch under the pointer."""
        body = body_of(QRectF(self.rect()))
        if self._pointer is None:
            return None
        return min(max((self._pointer - body.left()) / max(1, body.width()), 0), 1) * self.chart.end

    def readout(self) -> list[tuple[str, str]]:
        """The lines of text under the pointer, each with its colour."""
        if self.epoch is None or not (readings := self.chart.readings(self.epoch)):
            return []
        texts = [(f"{line.name[:24]}  {self.chart.written(line.values[at])}", line.colour) for line, at in readings]
        return [(f"Epoch {self.epoch:,.{2 if self.chart.end < 10 else 1}f}", theme.TEXT), *texts]

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect())
        with QPainter(self) as painter:
            self._backdrop.paint(painter, self, lambda still: paint_chart(still, area, self.chart))
            if (epoch := self.epoch) is not None and (texts := self.readout()):
                self._paint_readout(painter, body_of(area), epoch, texts[: max(2, self.height() // LINE - 1)])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position().x()
        reach, epoch = MARK_REACH / self.width() * self.chart.end, self.epoch or 0
        self.pointed.emit("  ·  ".join([text for at, text in self.chart.marks if abs(at - epoch) < reach][-4:]))
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def _paint_readout(self, painter: QPainter, body: QRectF, epoch: float, texts: list[tuple[str, str]]) -> None:
        x = body.left() + epoch / self.chart.end * body.width()
        painter.fillRect(QRectF(x, body.top(), 1, body.height()), QColor(theme.FAINT))
        for line, index in self.chart.readings(epoch):
            if body.adjusted(-1, -1, 1, 1).contains(spot := _spot(body, self.chart, line, index)):
                rounded_box(painter, QRectF(spot.x() - 3.5, spot.y() - 3.5, 7, 7), 3.5, line.colour, theme.PANEL)
        box = QRectF(0, 0, max(text_width(text, 11) for text, _ in texts) + 16, LINE * len(texts) + 8)
        left = x + 10 if x < body.center().x() else x - 10 - box.width()
        box.moveTo(max(0, min(left, self.width() - box.width())), max(0, body.center().y() - box.height() / 2))
        rounded_box(painter, box, 5, theme.faded(theme.BACKGROUND, 0.92), theme.BORDER)
        for place, (text, colour) in enumerate(texts):
            area = QRectF(box.left() + 7, box.top() + 4 + place * LINE, box.width() - 10, LINE)
            write(painter, area, text, colour=colour, pixels=11)
