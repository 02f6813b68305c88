"""A slider with its name above it, and its value, which can be typed."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QSlider, QStyle, QWidget

from goodgame.files.numbers import typed_number
from goodgame.ui import theme
from goodgame.ui.widgets.basics import ENTER_KEYS, column, describe, label, row
from goodgame.ui.widgets.lettering import rounded_box

KNOB = 6
UNLIMITED = 2**24 - 1


class Track(QSlider):
    """A standard slider in the window's look, which jumps to where it is clicked."""

    moved = Signal()
    """The user moved it. Setting its value from code does not send this."""

    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self.setFixedHeight(2 * KNOB + 4)
        self.rangeChanged.connect(lambda low, high: self.setPageStep(max(1, (high - low) // 10)))
        self.actionTriggered.connect(self._announce)

    @property
    def knobs(self) -> list[int]:
        return [self.value()]

    def fill_room(self) -> None:
        """Take all the room that there is. This is for a plot that works as a slider."""
        self.setMaximumHeight(UNLIMITED)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setCursor(Qt.CursorShape.SizeHorCursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        middle, knobs = self.height() / 2, [self._x(knob) for knob in self.knobs]
        start, end = [0, *knobs][-2:]
        with QPainter(self) as painter:
            rounded_box(painter, QRectF(0, middle - 2, self.width(), 4), 2, theme.CONTROL)
            if not self.isEnabled():
                return
            rounded_box(painter, QRectF(start, middle - 2, end - start, 4), 2, theme.palette.accent)
            for x in knobs:
                if self.hasFocus():
                    painter.setBrush(QColor(theme.palette.accent))
                    painter.drawEllipse(QPointF(x, middle), KNOB + 2, KNOB + 2)
                painter.setBrush(QColor(theme.TEXT))
                painter.drawEllipse(QPointF(x, middle), KNOB, KNOB)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            jump = Qt.MouseButton(self.style().styleHint(QStyle.StyleHint.SH_Slider_AbsoluteSetButtons))
            where = (event.position(), event.globalPosition())
            super().mousePressEvent(QMouseEvent(event.type(), *where, jump, jump, event.modifiers()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past it must not change it

    def _announce(self) -> None:
        if self.sliderPosition() != self.value():
            self.setValue(self.sliderPosition())
            self.moved.emit()

    def _x(self, position: int) -> float:
        share = (position - self.minimum()) / max(1, self.maximum() - self.minimum())
        return KNOB + 2 + share * (self.width() - 2 * KNOB - 4)


class RangeTrack(Track):
    """Qt has no slider with two knobs, so this one hands its own to the end that is being moved."""

    _other = 0

    @property
    def knobs(self) -> list[int]:
        return sorted((self.value(), self._other))

    def set_knobs(self, still: int, moving: int) -> None:
        self._other = still
        self.setValue(moving)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.set_knobs(*sorted(self.knobs, key=lambda knob: -abs(self._x(knob) - event.position().x())))
        super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """With Shift, the keys move the start of the range."""
        self.set_knobs(*sorted(self.knobs, reverse=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)))
        super().keyPressEvent(event)


class ValueField(QLineEdit):
    """Shows a value as plain text until it is clicked. While the user types, updates wait."""

    typed = Signal(str)
    refused = Signal(str)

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

    def number(self, text: str, whole: bool = False) -> float | None:
        """The value of typed text, or None after a refusal. The words that the field itself shows after it may stay."""
        _, space, unit = self._shown.partition(" ")
        decimal_mark = ("," if "." in text else ".") if whole else ""  # in a whole number, 1.000 is a thousand
        value = typed_number(text.removesuffix(space + unit), decimal_mark)
        if math.isnan(value) or (whole and (value < 0 or not value.is_integer())):
            self.refused.emit(f"“{text[:40]}” is not a {'whole number, like 250' if whole else 'number, like 0.01'}.")
            return None
        return int(value) if whole else value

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
        if event.key() in ENTER_KEYS:
            self.deselect()

    def _finish(self) -> None:
        if self.isModified():
            text = self.text()
            self.setText(self._shown)
            self.typed.emit(text)


class LabelledTrack(QWidget):
    """A name, a value field and a track, to which its owner gives a meaning."""

    def __init__(self, parent: QWidget, name: str, tip: str, track: type[Track] = Track) -> None:
        super().__init__(parent)
        self.field, self.track = ValueField(self), track(self)
        self.field.setAlignment(Qt.AlignmentFlag.AlignRight)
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


class Slider(LabelledTrack):
    chosen = Signal(object)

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
        is_word = self._scale.zero_means and text.strip().lower() == self._scale.zero_means.lower()
        if (value := 0 if is_word else self.field.number(text, self._scale.whole)) is not None:
            self.chosen.emit(value)
