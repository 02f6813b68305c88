"""Text in views that paint themselves: short numbers, lines that fit, and a colour for each class."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from goodgame.ui import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
GOLDEN_TURN = 0.381966


def write(
    painter: QPainter,
    area: QRectF,
    text: str,
    side: Qt.AlignmentFlag = LEFT,
    colour: str | QColor = theme.MUTED,
    pixels: int = 12,
    bold: bool = False,
) -> float:
    """One line, cut short if it does not fit. Returns its width."""
    painter.setFont(theme.font(pixels, bold))
    painter.setPen(QColor(colour))
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()))
    painter.drawText(area, side | Qt.TextFlag.TextDontClip | Qt.TextFlag.TextSingleLine, fitted)
    return painter.fontMetrics().horizontalAdvance(fitted)


def figure(value: float, signed: bool = False) -> str:
    """About three digits, with a real minus sign. A value that is not zero never reads as zero."""
    if not math.isfinite(value):
        return "–"
    size = abs(value)
    form = ".1e" if size >= 1e5 or 0 < size < 0.001 else ".3f" if size < 1 else ".2f" if size < 100 else ",.0f"
    return f"{value:{'+' if signed else ''}{form}}".replace("-", "−") if value else "0"


def percent(share: float) -> str:
    """Whole per cent, but 0% and 100% only when they are exact."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def sign_colour(value: float) -> str:
    return theme.palette.positive if value > 0 else theme.palette.negative if value < 0 else theme.MUTED


def class_colour(index: int) -> QColor:
    if index < len(theme.CLASS_COLOURS):
        return QColor(theme.CLASS_COLOURS[index])
    return QColor.fromHsvF(index * GOLDEN_TURN % 1, 0.35 + 0.2 * (index % 3), 0.95)
