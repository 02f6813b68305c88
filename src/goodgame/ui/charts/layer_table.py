"""Each layer's health in one line: its weights, its active and dead neurons, and its gradient."""

import math

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from goodgame.engine.analysis.health import BINS, LayerHealth
from goodgame.ui import theme
from goodgame.ui.stage.cells import boxes
from goodgame.ui.stage.drawing.batches import draw_rectangles
from goodgame.ui.widgets.arrows import arrow
from goodgame.ui.widgets.basics import describe
from goodgame.ui.widgets.lettering import LEFT, RIGHT, figure, fitting, percent, rounded_box, sign_colour, write

HEAD = 18
REACH_WIDTH = 42
LOWEST_LINE, TALLEST_LINE = 30, 130
COLUMNS = {"LAYER": 0.0, "WEIGHTS": 0.17, "NEURONS": 0.46, "GRADIENT": 0.82}
"""Where each starts, as a share of the width."""
GRADIENT_POWERS = (-5, 1)
TIP = (
    "For each layer: a histogram of its incoming weights; the share of its neurons that fire on an average sample, "
    "and those that are dead; and the length of the loss's gradient, on a logarithmic bar."
)


class LayerTable(QAbstractScrollArea):
    chosen = Signal(int)

    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.layers: dict[int, LayerHealth] = {}
        self.current = 1
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(LOWEST_LINE // 2)
        describe(self, "Layers", TIP)

    def show_layers(self, layers: dict[int, LayerHealth], current: int) -> None:
        self.layers, self.current = layers, current
        self._lay_out()
        self.viewport().update()

    def line(self, layer: int) -> QRectF:
        top = HEAD + (layer - 1) * self._pitch() - self.verticalScrollBar().value()
        return QRectF(0, top, self.viewport().width(), self._pitch() - 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            self.paint_table(painter)

    def paint_table(self, painter: QPainter) -> None:
        head = QRectF(0, 0, self.viewport().width(), HEAD)
        painter.fillRect(self.viewport().rect(), QColor(theme.PANEL))
        for layer, health in self.layers.items():
            if (line := self.line(layer)).intersects(QRectF(self.viewport().rect())):
                self._paint_line(painter, line, health, layer == self.current)
        painter.fillRect(head, QColor(theme.PANEL))
        for title, area in zip(COLUMNS, _cells(head), strict=True):
            write(painter, area, title, pixels=11, bold=True)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.position().y() >= HEAD:
            self._choose(int(event.position().y() - self.line(1).top()) // self._pitch() + 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if down := arrow(event)[0]:
            self._choose(self.current + down)

    def _choose(self, layer: int) -> None:
        if layer in self.layers:
            line, bar = self.line(layer), self.verticalScrollBar()
            bar.setValue(bar.value() + int(min(line.top() - HEAD, max(0, line.bottom() - self.viewport().height()))))
            self.chosen.emit(layer)

    def _paint_line(self, painter: QPainter, line: QRectF, health: LayerHealth, is_current: bool) -> None:
        ground = theme.CONTROL if is_current else theme.PANEL
        fill = theme.mix(ground, theme.palette.negative, 0.3 if health.is_off else 0.14 * health.is_nearly_off)
        edge = theme.FAINT if is_current and self.hasFocus() else None
        rounded_box(painter, line.adjusted(0.5, 0.5, -0.5, -0.5), 5, fill, edge)
        name, weights, neurons, gradient = _cells(line)
        write(painter, name, health.name, colour=theme.TEXT if is_current or health.is_off else theme.MUTED)
        _paint_histogram(painter, weights.adjusted(0, 3, -REACH_WIDTH, -3), health)
        write(painter, weights, f"±{figure(health.reach)}", RIGHT, pixels=10)
        if len(health.dead):
            _paint_neurons(painter, neurons, health)
        low, high = GRADIENT_POWERS
        strength = (math.log10(health.gradient) - low) / (high - low) if health.gradient > 0 else 0
        write(painter, _meter(painter, gradient, strength, 0), figure(health.gradient), colour=theme.TEXT, pixels=11)

    def _pitch(self) -> int:
        return min(max((self.viewport().height() - HEAD) // max(1, len(self.layers)), LOWEST_LINE), TALLEST_LINE)

    def _lay_out(self) -> None:
        height = self.viewport().height()
        self.verticalScrollBar().setRange(0, max(0, HEAD + len(self.layers) * self._pitch() - height))
        self.verticalScrollBar().setPageStep(height)


def _cells(line: QRectF) -> list[QRectF]:
    starts = [line.width() * share for share in COLUMNS.values()]
    return [
        QRectF(start + 8, line.top(), stop - start - 12, line.height())
        for start, stop in zip(starts, [*starts[1:], line.width()], strict=True)
    ]


def _paint_histogram(painter: QPainter, area: QRectF, health: LayerHealth) -> None:
    heights = np.where(health.histogram, np.maximum(1, area.height() * health.histogram / health.histogram.max()), 0)
    wide = area.width() / BINS
    bars = boxes(area.left() + wide * np.arange(BINS), area.bottom() - heights, 0.85 * wide, heights)
    painter.setPen(Qt.PenStyle.NoPen)
    signs = np.sign(np.arange(BINS) - BINS // 2)
    draw_rectangles(painter, bars, signs, lambda sign: painter.setBrush(theme.faded(sign_colour(sign), 0.85)))


def _paint_neurons(painter: QPainter, area: QRectF, health: LayerHealth) -> None:
    dead, size = int(health.dead.sum()), len(health.dead)
    # A neuron that is stuck on fires and is dead. The bar counts it once, as dead.
    words = _meter(painter, area, float(health.firing[~health.dead].sum()) / size, dead / size)
    if health.is_off:
        taken = write(painter, words, "Switched off", LEFT, theme.TEXT, 11, bold=True)
    else:
        taken = write(painter, words, f"{percent(health.active)} active", colour=theme.TEXT, pixels=11)
    words.setLeft(words.left() + taken + 6)
    text = fitting(words, 11, f"{dead:,} of {size:,} dead", f"{dead:,} dead")
    write(painter, words, text, RIGHT, theme.TEXT if dead else theme.MUTED, 11)


def _meter(painter: QPainter, area: QRectF, good: float, bad: float) -> QRectF:
    """A bar that fills with good from the left and with bad from the right. Returns the place for its caption."""
    bar = QRectF(area.left(), area.center().y() + 4, area.width(), 5)
    painter.fillRect(bar, QColor(theme.BACKGROUND))
    painter.fillRect(bar.adjusted(0, 0, -bar.width() * (1 - min(max(good, 0), 1)), 0), QColor(theme.palette.accent))
    painter.fillRect(bar.adjusted(bar.width() * (1 - bad), 0, 0, 0), QColor(theme.palette.negative))
    return QRectF(area.left(), bar.top() - 16, area.width(), 15)
