"""Pictures of one filter at work: patch × filter = products, a pooling window, its patches and its whole map."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.neurons import Terms
from goodgame.engine.arrays import Floats
from goodgame.engine.samples import Samples
from goodgame.ui import theme
from goodgame.ui.charts.figures import paint_mosaic
from goodgame.ui.charts.sample_grid import SampleGrid
from goodgame.ui.stage.cells import Pane, boxes
from goodgame.ui.widgets.arrows import arrow
from goodgame.ui.widgets.basics import describe
from goodgame.ui.widgets.images import fitted, image_of, paint_pictures, shares_of
from goodgame.ui.widgets.lettering import CENTRE, sign_colour, write

SIGN_WIDTH = 16
CAPTION = 18


def paint_product(painter: QPainter, area: QRectF, terms: Terms, shape: tuple[int, ...], of_pixels: bool) -> None:
    """Inputs × weights = products, each as (maps, height, width). Pixels have the same colour as on the stage."""
    names = ("pixels" if of_pixels else f"{shape[0]:,} patches" if shape[0] > 1 else "patch", "filter", "products")
    side = area.height() - CAPTION
    inputs = shares_of(-terms.inputs if of_pixels else terms.inputs)
    for place, shares in enumerate([inputs, shares_of(terms.weights), shares_of(terms.contributions)]):
        tile = QRectF(area.left() + round(place * (area.width() - side) / 2), area.top(), side, side)
        paint_mosaic(painter, tile, shares.reshape(shape))
        write(painter, tile.adjusted(-7, side + 2, 7, CAPTION), names[place], CENTRE, pixels=11)
        if place < 2:
            sign = QRectF(tile.right(), tile.top(), (area.width() - 3 * side) / 2, side)
            write(painter, sign, "×="[place], CENTRE, theme.TEXT, 13, bold=True)


def paint_pooling(painter: QPainter, area: QRectF, window: Floats, result: float, name: str) -> None:
    """A window of a map, with NaN for padding, and the one number that pooling makes of it."""
    side, (rows, columns) = area.height() - CAPTION, window.shape
    largest, wide = max(float(np.nanmax(np.abs(window))), abs(result)), min(40.0, 0.55 * area.width() / columns)
    left = round(area.center().x() - (columns * wide + 80) / 2)
    cells = [
        (QRectF(left + column * wide, area.top() + row * side / rows, wide - 1, side / rows - 1), float(value))
        for (row, column), value in np.ndenumerate(window)
    ]
    answer = QRectF(left + columns * wide + 40, area.top() + side / 4, 39, side / 2)
    for cell, value in [*cells, (answer, result)]:
        if not np.isnan(value):
            ground = theme.mix(theme.BACKGROUND, sign_colour(value), abs(value) / (largest or 1))
            painter.fillRect(cell, ground)
            if cell.width() >= 26 and cell.height() >= 12:
                text = f"{value:.2f}" if abs(value) < 10 else f"{value:.3g}"
                write(painter, cell, text if value else "0", CENTRE, theme.ink_on(ground), 11)
    write(painter, QRectF(answer.left() - 40, area.top(), 40, side), "→", CENTRE, theme.TEXT, 13, bold=True)
    write(painter, QRectF(left - 10, area.top() + side + 2, columns * wide + 20, 16), "its map", CENTRE, pixels=11)
    write(painter, QRectF(answer.left() - 15, area.top() + side + 2, 70, 16), name, CENTRE, pixels=11)


class SpotFigure(QWidget):
    """How one spot of a map is made."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._paint: Callable[[QPainter, QRectF], None] | None = None

    def show_figure(self, paint: Callable[[QPainter, QRectF], None], width: int) -> None:
        self._paint = paint
        self.setFixedHeight((width - 2 * SIGN_WIDTH) // 3 + CAPTION)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._paint:
            with QPainter(self) as painter:
                self._paint(painter, QRectF(self.rect()))


class PatchGrid(SampleGrid):
    """Patches are only a few pixels wide, so they are not smoothed."""

    def paint_cell(self, painter: QPainter, samples: Samples, place: int) -> None:
        patch = np.asarray(samples.inputs[place], np.uint8).reshape(samples.picture or -1)
        painter.drawImage(fitted(image := image_of(patch), self.cell(place)), image)


class WholeMap(QWidget):
    """One map, large. The pointer and the arrow keys choose a spot in it."""

    pointed = Signal(int, int)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._values: Floats = np.zeros((1, 1), np.float32)
        self._spot = (0, 0)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        describe(self, "Its whole map", "Point at a spot, or move with the arrow keys, to see how it is made.")

    def show_map(self, values: Floats, spot: tuple[int, int]) -> None:
        self._values, self._spot = values, spot
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        pane, (row, column) = self._pane(), self._spot
        with QPainter(self) as painter:
            paint_pictures(painter, pane.boxes, shares_of(self._values)[None], theme.BACKGROUND)
            painter.setPen(QPen(QColor(theme.GOLD if self.hasFocus() else theme.TEXT), 1.5))
            painter.drawRect(QRectF(*pane.part(0, (row, column, row + 1, column + 1))))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if spot := self._pane().spot_at(0, event.position().x(), event.position().y()):
            self.pointed.emit(*spot)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if any(move := arrow(event)):
            moved = zip(self._spot, move, self._values.shape, strict=True)
            self.pointed.emit(*(int(at + step) % size for at, step, size in moved))

    def _pane(self) -> Pane:
        rows, columns = self._values.shape
        spot = min((self.width() - 2) / columns, (self.height() - 2) / rows)
        spot = int(spot) if spot >= 3 else spot
        return Pane(boxes((self.width() - columns * spot) // 2, 1, columns * spot, rows * spot), (rows, columns))
