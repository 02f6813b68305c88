"""A slider with its name above it, and its value, which can be typed."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractSlider, QLineEdit, QSizePolicy, QWidget

from goodgame.engine.errors import GoodgameError
from goodgame.ui import theme
from goodgame.ui.widgets.basics import column, describe, label, row

KNOB = 6


class Track(QAbstractSlider):
    """The groove and knob. With `start` set, it has a second knob there, for a range."""

    moved = Signal()
    """Only for what the user does."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.start: int | None = None
        self._drags_start = False
        self.setOrientation(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedHeight(2 * KNOB + 4)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        middle, end = self.height() / 2, self._x(self.value())
        start = 0 if self.start is None else self._x(self.start)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.CONTROL))
            painter.drawRoundedRect(QRectF(0, middle - 2, self.width(), 4), 2, 2)
            if not self.isEnabled():
                return
            painter.setBrush(QColor(theme.palette.accent))
            painter.drawRoundedRect(QRectF(start, middle - 2, end - start, 4), 2, 2)
            for x in [end] if self.start is None else [start, end]:
                if self.hasFocus():
                    painter.setBrush(QColor(theme.palette.accent))
                    painter.drawEllipse(QPointF(x, middle), KNOB + 2, KNOB + 2)
                painter.setBrush(QColor(theme.TEXT))
                painter.drawEllipse(QPointF(x, middle), KNOB, KNOB)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            x = event.position().x()
            self._drags_start = self.start is not None and x < (self._x(self.start) + self._x(self.value())) / 2
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            share = (event.position().x() - KNOB - 2) / max(1, self.width() - 2 * KNOB - 4)
            self._move_to(round(self.minimum() + min(1, max(0, share)) * (self.maximum() - self.minimum())))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """With Shift, the keys move the start of a range."""
        keys, span = Qt.Key, self.maximum() - self.minimum()
        page = max(1, span // 10)
        moves = {keys.Key_Left: -1, keys.Key_Down: -1, keys.Key_Right: 1, keys.Key_Up: 1}
        moves |= {keys.Key_PageDown: -page, keys.Key_PageUp: page, keys.Key_Home: -span, keys.Key_End: span}
        move = next((move for key, move in moves.items() if key == event.key()), None)
        if move is None:
            event.ignore()
            return
        self._drags_start = self.start is not None and bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self._move_to((self.start or 0 if self._drags_start else self.value()) + move)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past it must not change it

    def _move_to(self, position: int) -> None:
        before = (self.start, self.value())
        if self._drags_start:
            self.start = max(self.minimum(), min(position, self.value()))
            self.update()
        else:
            self.setValue(max(position, self.start or self.minimum()))
        if (self.start, self.value()) != before:
            self.moved.emit()

    def _x(self, position: int) -> float:
        share = (position - self.minimum()) / max(1, self.maximum() - self.minimum())
        return KNOB + 2 + share * (self.width() - 2 * KNOB - 4)


class ValueField(QLineEdit):
    """Shows a value as plain text until it is clicked. While the user types, updates wait."""

    typed = Signal(str)

    def __init__(self, parent: QWidget, role: str = "value") -> None:
        super().__init__(parent)
        self._shown = ""
        self._is_fresh = False
        self.setProperty("role", role)
        self.editingFinished.connect(self._finish)

    def show_text(self, text: str) -> None:
        self._shown = text
        if not (self.hasFocus() and (self.isModified() or self.hasSelectedText())) and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._is_fresh = event.reason() == Qt.FocusReason.MouseFocusReason and self.property("role") == "value"

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._is_fresh:
            self._is_fresh = False
            self.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setText(self._shown)
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.deselect()

    def _finish(self) -> None:
        if self.isModified():
            text = self.text()
            self.setText(self._shown)
            self.typed.emit(text)


class LabelledTrack(QWidget):
    """A name, a value field and a track, to which its owner gives a meaning."""

    def __init__(self, parent: QWidget, name: str, tip: str) -> None:
        super().__init__(parent)
        self.field, self.track = ValueField(self), Track(self)
        self.field.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.field.setFixedHeight(18)
        self.name = label(self, name, "muted")
        describe(self, name, tip)
        describe(self.track, name, tip)
        describe(self.field, f"{name}, typed", f"{tip} Click to type a value.")
        self.setLayout(column(row(self.name, self.field, spacing=4), self.track, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)


@dataclass(frozen=True)
class Scale:
    """The round values that a slider stops at, and how a value is written. Typed values need not be among them."""

    stops: tuple[float, ...]
    written: Callable[[float], str] = "{:g}".format
    zero_means: str = ""
    whole: bool = False

    def nearest(self, value: float) -> int:
        return min(range(len(self.stops)), key=lambda index: abs(self.stops[index] - value))

    def text(self, value: float) -> str:
        return self.zero_means if self.zero_means and not value else self.written(value)


def round_stops(low: float, high: float) -> tuple[float, ...]:
    """1, 1.5, 2, 3, 4, 5, 7, 10, 15… from `low` to `high`."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    stops = (float(f"{step}e{power}") for power in powers for step in (1, 1.5, 2, 3, 4, 5, 7))
    return tuple(stop for stop in stops if low <= stop <= high)


def parse_number(text: str, whole: bool) -> float:
    """The number that the text starts with. Whole numbers may have thousands separators, others a decimal comma."""
    plain = text.strip().replace("−", "-")
    pattern = (
        r"\d{1,3}(?:[,.'’\s]\d{3})+(?!\d)|\d+(?![.,]?\d)" if whole else r"-?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?"
    )
    found = re.match(pattern, plain[:40], re.ASCII)
    if not found:
        raise GoodgameError(f"“{text[:40]}” is not a {'whole ' if whole else ''}number.")
    return int(re.sub(r"\D", "", found[0])) if whole else float(found[0].replace(",", "."))


class Slider(LabelledTrack):
    chosen = Signal(object)
    refused = Signal(str)

    def __init__(self, parent: QWidget, name: str, tip: str, scale: Scale) -> None:
        super().__init__(parent, name, tip)
        self._scale = scale
        self.track.setRange(0, len(scale.stops) - 1)
        self.track.moved.connect(self._slid)
        self.field.typed.connect(self._typed)

    def set_value(self, value: float) -> None:
        if not self.track.isSliderDown():
            self.track.setValue(self._scale.nearest(value))
            self.field.show_text(self._scale.text(value))

    def _slid(self) -> None:
        value = self._scale.stops[self.track.value()]
        self.field.show_text(self._scale.text(value))
        self.chosen.emit(int(value) if self._scale.whole else value)

    def _typed(self, text: str) -> None:
        try:
            is_word = self._scale.zero_means and text.strip().lower() == self._scale.zero_means.lower()
            self.chosen.emit(0 if is_word else parse_number(text, self._scale.whole))
        except GoodgameError as error:
            self.refused.emit(str(error))
