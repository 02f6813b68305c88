"""Rounded boxes and short texts, painted once and then copied. The stage shows the same few at every frame.

In a figure they are painted in place, so that they stay shapes and text.
"""

import math
from functools import lru_cache

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter

from goodgame.ui import theme
from goodgame.ui.widgets.lettering import rounded_box
from goodgame.ui.widgets.magnifying import MagnifyingPainter


def stamp_box(painter: QPainter, area: QRectF, colour: QColor) -> None:
    if isinstance(painter, MagnifyingPainter):
        painter.save()
        _paint_box(painter, area, colour)
        painter.restore()
        return
    image = _box(round(area.width()), round(area.height()), colour.rgb(), painter.deviceTransform().m11())
    painter.drawImage(area.topLeft(), image)


def stamp_text(
    painter: QPainter, area: QRectF, text: str, colour: str, pixels: int, bold: bool = False, across: float = 0.5
) -> None:
    """`across` places it from 0 at the left to 1 at the right. What does not fit is cut short with an ellipsis."""
    left, top, width, height = area.left(), area.top(), area.width(), area.height()
    if isinstance(painter, MagnifyingPainter):
        text, metrics = _elided(text, int(width), pixels, bold)
        corner = QPointF(
            left + across * (width - metrics.horizontalAdvance(text)), top + (height - metrics.height()) / 2
        )
        painter.save()
        _paint_text(painter, corner, text, colour, pixels, bold)
        painter.restore()
        return
    image, wide, tall = _text(text, int(width), colour, pixels, bold, painter.deviceTransform().m11())
    painter.drawImage(QPoint(round(left + across * (width - wide)), round(top + (height - tall) / 2)), image)


@lru_cache(maxsize=2048)
def text_width(text: str, pixels: int, bold: bool = False) -> float:
    return QFontMetricsF(theme.exact_font(pixels, bold)).horizontalAdvance(text)


@lru_cache(maxsize=1024)
def _box(width: int, height: int, colour: int, scale: float) -> QImage:
    image = _blank(width, height, scale)
    with QPainter(image) as painter:
        _paint_box(painter, QRectF(0, 0, max(1, width), max(1, height)), QColor(colour))
    return image


@lru_cache(maxsize=4096)
def _text(
    text: str, most_width: int, colour: str, pixels: int, bold: bool, scale: float
) -> tuple[QImage, float, float]:
    """The picture, with its width and height."""
    text, metrics = _elided(text, most_width, pixels, bold)
    image = _blank(metrics.horizontalAdvance(text), metrics.height(), scale)
    with QPainter(image) as painter:
        _paint_text(painter, QPointF(), text, colour, pixels, bold)
    return image, image.width() / scale, image.height() / scale


def _paint_box(painter: QPainter, area: QRectF, colour: QColor) -> None:
    rounded_box(painter, area, min(4, area.width() / 2, area.height() / 3), colour)


def _elided(text: str, most_width: int, pixels: int, bold: bool) -> tuple[str, QFontMetricsF]:
    metrics = QFontMetricsF(theme.exact_font(pixels, bold))
    return metrics.elidedText(text, Qt.TextElideMode.ElideRight, most_width), metrics


def _paint_text(painter: QPainter, corner: QPointF, text: str, colour: str, pixels: int, bold: bool) -> None:
    painter.setFont(theme.exact_font(pixels, bold))
    painter.setPen(QColor(colour))
    painter.drawText(corner + QPointF(0, QFontMetricsF(painter.font()).ascent()), text)


def _blank(width: float, height: float, scale: float) -> QImage:
    size = (max(1, math.ceil(each * scale)) for each in (width, height))
    image = QImage(next(size), next(size), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(Qt.GlobalColor.transparent)
    return image
