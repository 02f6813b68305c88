"""Rounded boxes and short texts, painted once and then copied. The stage shows the same few at every frame."""

import math
from functools import lru_cache

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter

from goodgame.ui import theme
from goodgame.ui.widgets.lettering import rounded_box


def stamp_box(painter: QPainter, area: QRectF, colour: QColor) -> None:
    image = _box(round(area.width()), round(area.height()), colour.rgb(), painter.deviceTransform().m11())
    painter.drawImage(area.topLeft(), image)


def stamp_text(
    painter: QPainter, area: QRectF, text: str, colour: str, pixels: int, bold: bool = False, across: float = 0.5
) -> None:
    """`across` places it from 0 at the left to 1 at the right. What does not fit is cut short with an ellipsis."""
    left, top, width, height = area.left(), area.top(), area.width(), area.height()
    image, wide, tall = _text(text, int(width), colour, pixels, bold, painter.deviceTransform().m11())
    painter.drawImage(QPoint(round(left + across * (width - wide)), round(top + (height - tall) / 2)), image)


@lru_cache(maxsize=2048)
def text_width(text: str, pixels: int, bold: bool = False) -> float:
    return QFontMetricsF(theme.exact_font(pixels, bold)).horizontalAdvance(text)


@lru_cache(maxsize=1024)
def _box(width: int, height: int, colour: int, scale: float) -> QImage:
    image = _blank(width, height, scale)
    with QPainter(image) as painter:
        rounded_box(painter, QRectF(0, 0, max(1, width), max(1, height)), min(4, width / 2, height / 3), QColor(colour))
    return image


@lru_cache(maxsize=4096)
def _text(
    text: str, most_width: int, colour: str, pixels: int, bold: bool, scale: float
) -> tuple[QImage, float, float]:
    """The picture, with its width and height."""
    metrics = QFontMetricsF(theme.exact_font(pixels, bold))
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, most_width)
    image = _blank(metrics.horizontalAdvance(text), metrics.height(), scale)
    with QPainter(image) as painter:
        painter.setFont(theme.exact_font(pixels, bold))
        painter.setPen(QColor(colour))
        painter.drawText(QPointF(0, metrics.ascent()), text)
    return image, image.width() / scale, image.height() / scale


def _blank(width: float, height: float, scale: float) -> QImage:
    size = (max(1, math.ceil(each * scale)) for each in (width, height))
    image = QImage(next(size), next(size), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(Qt.GlobalColor.transparent)
    return image
