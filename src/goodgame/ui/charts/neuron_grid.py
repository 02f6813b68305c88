"""A scrolling grid with a picture for each neuron of a layer."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QWidget

from goodgame.engine.arrays import Floats
from goodgame.engine.samples import Samples
from goodgame.ui import theme
from goodgame.ui.charts.figures import paint_signed
from goodgame.ui.charts.sample_grid import SampleGrid
from goodgame.ui.stage.frame import Silence
from goodgame.ui.widgets.lettering import CENTRE, write

SIDES = (168, 140, 112, 100, 84, 70, 56, 46)
FEW_PIXELS = 11
"""Coarser pictures than this need a wider gap, or they seem to run into each other."""


class NeuronGrid(SampleGrid):
    pointed = Signal(int)
    """The neuron under the pointer, or −1."""

    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent, "Neurons", "Each neuron's weights, at its own scale. Click one to pin it.", SIDES[-1])
        self.tiles: Floats = np.empty((0, 0), np.float32)
        self.states: Sequence[Silence | None] = ()
        self._shape: tuple[int, ...] | None = None
        self.sides: Sequence[int] = SIDES
        self.marked: int | None = None
        self.setMouseTracking(True)

    def show_tiles(
        self, tiles: Floats, shape: tuple[int, ...] | None, names: Sequence[str], states: Sequence[Silence | None]
    ) -> None:
        self.tiles, self._shape, self.states, rows = tiles, shape, states, np.arange(len(tiles))
        self.show_rows(Samples(tiles, rows, (), (1, tiles.shape[1])), rows, names.__getitem__)

    def cell(self, place: int) -> QRectF:
        gap = 6 if self._shape and self._shape[-1] <= FEW_PIXELS else 0
        return super().cell(place).adjusted(0, 0, -gap, -gap)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(next((place for place in self._in_view() if self.cell(place).contains(event.position())), -1))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(-1)

    def _lay_out(self) -> None:
        """The tiles are as large as they can be with all of them in view."""
        for side in self.sides:
            self._width = self._height = side
            if -(-len(self.rows) // self._columns()) * self._pitch() <= self.viewport().height():
                break
        super()._lay_out()

    def paint_cell(self, painter: QPainter, samples: Samples, place: int) -> None:
        cell, state = self.cell(place), self.states[place]
        paint_signed(painter, cell, self.tiles[place], self._shape)
        if state:
            painter.fillRect(cell, theme.faded(theme.PANEL, 0.8))
            colour = theme.palette.negative if state is Silence.DEAD else theme.GOLD
            write(painter, cell, state, CENTRE, colour, bold=True)
        if place == self.marked:
            painter.setPen(QPen(QColor(theme.TEXT), 2))
            painter.drawRect(cell)
        if self._caption:
            write(painter, cell.adjusted(0, cell.height(), 0, 17), self._caption(place), CENTRE, pixels=11)
