"""For views that paint themselves: lines of text that fit, rounded boxes, short numbers and colours."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from goodgame.engine.arrays import Floats
from goodgame.engine.samples import NO_CLASS
from goodgame.engine.tasks import Task, amount_text
from goodgame.ui import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
UNCLIPPED_LINE = int(Qt.TextFlag.TextDontClip | Qt.TextFlag.TextSingleLine)
LOWEST_R2 = -9
GOLDEN_TURN = 0.381966
NEXT_TO_NOTHING = 1e-6
"""A smaller number has too many zeros to read."""
FORMS = {1e-4: ".6f", 1e-2: ".4f", 1: ".3f", 100: ".2f", 1e9: ",.0f"}
"""How a number is written, by the size that it is below."""
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def write(
    painter: QPainter,
    area: QRectF,
    text: str,
    side: Qt.AlignmentFlag = LEFT,
    colour: str | QColor | None = None,
    pixels: int = 12,
    bold: bool = False,
    smallest: int = 0,
) -> float:
    """One line, muted unless it is given a colour, and cut short if it does not fit. Returns its width.

    At a larger text size it grows only as far as it has room. It may shrink to `smallest` before it is cut short.
    """
    smallest = smallest or pixels
    for size in range(max(pixels, min(theme.scaled(pixels), int(area.height()))), smallest - 1, -1):
        painter.setFont(theme.exact_font(size, bold))
        if size == smallest or painter.fontMetrics().horizontalAdvance(text) <= area.width():
            break
    painter.setPen(QColor(colour or theme.MUTED))
    metrics = painter.fontMetrics()
    if (width := metrics.horizontalAdvance(text)) > area.width():
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()))
    painter.drawText(area, int(side) | UNCLIPPED_LINE, text)
    return min(width, area.width())


def fitting(area: QRectF, pixels: int, *wordings: str) -> str:
    """The first of these wordings that fits in the area, or else the last."""
    metrics = QFontMetrics(theme.exact_font(pixels))
    return next((text for text in wordings if metrics.horizontalAdvance(text) <= area.width()), wordings[-1])


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this keeps the case of the rest, which may hold one of the user's names."""
    return text[:1].upper() + text[1:]


def rounded_box(painter: QPainter, area: QRectF, radius: float, fill: str | QColor, edge: str | None = None) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(edge) if edge else Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(area, radius, radius)


def figure(value: float, signed: bool = False) -> str:
    """About three digits, with a real minus sign. A value that is not zero never reads as exactly zero."""
    if not math.isfinite(value):
        return "–"
    if 0 < (size := abs(value)) < NEXT_TO_NOTHING:
        return "≈0"
    form = next((form for below, form in FORMS.items() if size < below), ".1e")
    return written(value, "+" * signed + form)


def written(value: float, form: str) -> str:
    """In this format, with a real minus sign, and with a large power of ten as schools write it."""
    digits, _, power = f"{value:{form}}".replace("-", "−").partition("e+")
    return "0" if not value else f"{digits}×10{power.lstrip('0').translate(RAISED)}" if power else digits


def equals(number: str) -> str:
    """The end of a calculation whose result is this text, which may be a bound or a rough value."""
    words = {">": "is more than ", "<": "is less than ", "≈": "≈ "}
    return words[number[0]] + number[1:] if number[0] in words else f"= {number}"


def fine(value: float, signed: bool = False) -> str:
    """A weight, with enough digits to show a small change."""
    return f"{value:{'+' if signed else ''}{'.5f' if abs(value) < 100 else '.6g'}}".replace("-", "−")


def amount(value: float) -> str:
    return amount_text(value).replace("-", "−")


def score_text(task: Task, value: float) -> str:
    """An accuracy or an R². R² has no lower limit, and no value if all true values are the same."""
    if not value >= LOWEST_R2:
        return "–" if math.isnan(value) else f"{task.figure_name} < −{-LOWEST_R2}"
    return task.figure_text(value).replace("-", "−")


def answer_text(task: Task, outputs: Floats, names: Sequence[str]) -> str:
    """One sample's outputs or targets, as the answer that they stand for."""
    return task.answer(outputs, names) if task.has_right_answers else "; ".join(map(amount, outputs.tolist()))


def percent(share: float) -> str:
    """Whole per cent, but 0% and 100% only when they are exact."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def sign_colour(value: float) -> str:
    return theme.palette.positive if value > 0 else theme.palette.negative if value < 0 else theme.MUTED


def class_colour(index: int) -> QColor:
    if index < len(theme.CLASS_COLOURS):
        return QColor(theme.FAINT if index == NO_CLASS else theme.CLASS_COLOURS[index])
    return QColor.fromHsvF(index * GOLDEN_TURN % 1, 0.35 + 0.2 * (index % 3), 0.95 if theme.palette.is_dark else 0.65)
