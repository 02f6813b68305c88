"""The pen. It draws on a canvas finer than the input grid, from which the network's input is made."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from goodgame.engine.arrays import Floats, Pixels
from goodgame.session.sample import Sample
from goodgame.ui import theme
from goodgame.ui.widgets.images import fitted, image_of, rgb, shaded_image
from goodgame.ui.widgets.lettering import CENTRE, write

CANVAS = 112
"""Pixels along the canvas's longer side: four to each of MNIST's."""
PEN_UNIT = 3.0
ERASER_SCALE = 1.6
RECEIVED = 56


class Stroke:
    """One stroke, from a press to its release. Points are shares of the grid's width and height."""

    def __init__(
        self, on: Sample, picture: tuple[int, int], start: QPointF, pen: float, erases: bool, box: float
    ) -> None:
        self.on, self.erases, self._picture, self._box = on, erases, picture, box
        scale = CANVAS / max(picture)
        self._canvas = QImage(round(picture[1] * scale), round(picture[0] * scale), QImage.Format.Format_Grayscale8)
        self._canvas.fill(0)
        under = image_of(np.asarray(on.inputs, np.uint8).reshape(picture) if on.ink is None else on.ink)
        with QPainter(self._canvas) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(fitted(under, QRectF(self._canvas.rect())), under)
        width = pen * PEN_UNIT * (ERASER_SCALE if erases else 1)
        self._pen = QPen(QColor("black" if erases else "white"), width, c=Qt.PenCapStyle.RoundCap)
        self._pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        self._last = self._reached = self._on_canvas(start)
        self._paint(self._last, self._last + QPointF(0.01, 0))

    def extend(self, point: QPointF) -> None:
        """Curve through the midpoints, so that a quick hand leaves no kinks. A sharp turn is a corner, and stays."""
        point = self._on_canvas(point)
        if QPointF.dotProduct(self._last - self._reached, point - self._last) <= 0:
            self._paint(self._last, self._last)
        self._paint(self._last, (self._last + point) / 2)
        self._last = point

    def finish(self, point: QPointF) -> None:
        self.extend(point)
        self._paint(self._last, self._last)

    def sample(self, normalise: bool) -> Sample:
        canvas = self._canvas
        rows = np.frombuffer(canvas.constBits(), np.uint8).reshape(canvas.height(), canvas.bytesPerLine())
        ink: Pixels = rows[:, : canvas.width()].copy()
        return Sample.drawn(ink, self._picture, normalise, self.on.held_out, self._box)

    def _on_canvas(self, point: QPointF) -> QPointF:
        return QPointF(point.x() * self._canvas.width(), point.y() * self._canvas.height())

    def _paint(self, bend: QPointF, end: QPointF) -> None:
        path = QPainterPath(self._reached)
        path.quadTo(bend, end)
        self._reached = end
        with QPainter(self._canvas) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.strokePath(path, self._pen)


def paint_ink(painter: QPainter, area: QRectF, ink: Pixels) -> None:
    """Paints the ink where the user put it, before any centring."""
    layers = np.empty((*ink.shape, 4), np.uint8)
    layers[..., :3], layers[..., 3] = rgb(theme.TEXT), ink
    image = image_of(layers)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(fitted(image, area), image)


def paint_received(painter: QPainter, card: QRectF, pixels: Floats) -> None:
    """The pixels that the network receives, small in the card's upper right corner."""
    image = shaded_image(-pixels, theme.WELL)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    is_roomy = card.width() >= 4 * RECEIVED
    side = RECEIVED if is_roomy else RECEIVED / 2
    area = QRectF(card.right() - side - 6, card.top() + 5, side, side)
    painter.drawImage(fitted(image, area), image)
    if is_roomy:
        write(painter, QRectF(area.left() - 4, area.bottom() + 1, side + 8, 13), "it receives", CENTRE, pixels=10)
