"""A scrolling grid of thumbnails. It paints only what is in view, so 60,000 cost no more than 60."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from goodgame.engine.arrays import Floats, Ints, Pixels
from goodgame.engine.samples import Samples
from goodgame.ui import theme
from goodgame.ui.stage.drawing.stamps import stamp_text, text_width
from goodgame.ui.widgets.basics import describe
from goodgame.ui.widgets.images import paint_sample
from goodgame.ui.widgets.lettering import CENTRE, amount, write

GAP = 7
HEADING_HEIGHT = 18
"""The line above a grid has a fixed height, so that the grid holds still when a button appears there."""
CAPTION = 17
CAPTION_STEP = 16
TABLE_ROW_HEIGHT, NAMED_ROW_HEIGHT = 26, 32
VALUE_WIDTH = 62
TABLE_ROW_WIDTHS = (128, 192, 256, 320)
"""A row of a table is as wide as its caption needs, in steps so that the grid holds still."""


def _paint_values(painter: QPainter, area: QRectF, names: Sequence[str], values: Floats | Pixels) -> None:
    """As many of a row's values as fit, each under its name."""
    painter.fillRect(area, QColor(theme.CONTROL))
    count = min(len(names), int(area.width() // VALUE_WIDTH))
    ellipsis = 12 * (count < len(names))
    width, half = (area.width() - ellipsis) / count, area.height() / 2 - 1
    for place, (name, value) in enumerate(zip(names[:count], values[:count].tolist(), strict=False)):
        top = QRectF(area.left() + place * width + 2, area.top() + 1, width - 4, half)
        write(painter, top, name, CENTRE, pixels=10, smallest=9)
        write(painter, top.translated(0, half), amount(value), CENTRE, theme.TEXT, 11, smallest=8)
    if ellipsis:
        write(painter, area.adjusted(area.width() - ellipsis - 2, 0, 0, 0), "…", pixels=11)


class SampleGrid(QAbstractScrollArea):
    chosen = Signal(int)
    """The row, in the samples, that was clicked or reached with the keys."""
    selection_changed = Signal()
    input_names: Sequence[str] = ()
    """With these, a row of a table shows each value under its name."""

    def __init__(self, parent: QWidget | None, name: str, tip: str, side: int = 54, select_many: bool = False) -> None:
        super().__init__(parent)
        self.rows: Ints = np.empty(0, np.intp)
        self.selected: set[int] = set()
        self.empty_text = ""
        """What to do next, shown while there are no rows."""
        self.samples: Samples | None = None
        self._caption: Callable[[int], str] | None = None
        self._side = self._width = self._height = side
        self._select_many = select_many
        self._current = -1
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.verticalScrollBar().setSingleStep(24)
        describe(self, name, tip)

    def show_rows(self, samples: Samples | None, rows: Ints, caption: Callable[[int], str] | None = None) -> None:
        """Show these rows of the samples, each above the caption that the function gives for its row."""
        if samples is not self.samples:
            self.selected = set()
            self.selection_changed.emit()
        self.samples, self.rows, self._caption = samples, rows, caption
        self._width = self._height = self._side
        if samples is not None and samples.picture is None and caption:
            needed = max((text_width(caption(int(row)), 11) for row in rows[:20]), default=0)
            needed = max(needed, VALUE_WIDTH * len(self.input_names))
            self._width = next((width for width in TABLE_ROW_WIDTHS if width >= needed), TABLE_ROW_WIDTHS[-1])
            self._height = NAMED_ROW_HEIGHT if self.input_names else TABLE_ROW_HEIGHT
        elif caption:  # long class names get room beside the picture
            needed = max((text_width(caption(int(row)), 11) for row in rows[:40]), default=0)
            self._width = self._side + CAPTION_STEP * min(6, max(0, math.ceil((needed - self._side) / CAPTION_STEP)))
        self._lay_out()
        self.viewport().update()

    def cell(self, place: int) -> QRectF:
        """Where the thumbnail at this place in the order is."""
        line, across = divmod(place, self._columns())
        top = line * self._pitch() - self.verticalScrollBar().value()
        return QRectF(across * (self._width + GAP) + 2, top + 2, self._width, self._height)

    @property
    def capacity(self) -> int:
        """How many whole thumbnails are in view at the top."""
        return self._columns() * max(1, self.viewport().height() // self._pitch())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            view = self.viewport().rect()
            painter.fillRect(view, QColor(theme.PANEL))
            if self.samples is None or not len(self.rows):
                painter.setPen(QColor(theme.MUTED))
                painter.drawText(view, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.empty_text)
                return
            for place in self._in_view():
                self.paint_cell(painter, self.samples, place)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for place in self._in_view():
            if self.cell(place).adjusted(0, 0, GAP, self._pitch() - self._height).contains(event.position()):
                self._choose(place, event.modifiers())
                return

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, count = Qt.Key, len(self.rows)
        moves = {keys.Key_Left: -1, keys.Key_Right: 1, keys.Key_Up: -self._columns(), keys.Key_Down: self._columns()}
        moves |= {keys.Key_Home: -count, keys.Key_End: count}
        move = next((move for key, move in moves.items() if key == event.key()), None)
        if move is None or not count:
            super().keyPressEvent(event)
            return
        self._choose(max(0, min(self._current + move if self._current >= 0 else 0, count - 1)), event.modifiers())
        cell, bar = self.cell(self._current), self.verticalScrollBar()
        below = cell.top() + self._pitch() - self.viewport().height()
        bar.setValue(bar.value() + int(min(cell.top() - 2, max(0, below))))

    def _choose(self, place: int, modifiers: Qt.KeyboardModifier) -> None:
        row = int(self.rows[place])
        if self._select_many and modifiers & Qt.KeyboardModifier.ShiftModifier and self._current >= 0:
            self.selected |= set(self.rows[min(place, self._current) : max(place, self._current) + 1].tolist())
        elif self._select_many and modifiers & Qt.KeyboardModifier.ControlModifier:
            self.selected ^= {row}
        else:
            self.selected = {row}
        self._current = place
        self.viewport().update()
        self.selection_changed.emit()
        self.chosen.emit(row)

    def paint_cell(self, painter: QPainter, samples: Samples, place: int) -> None:
        row, cell = int(self.rows[place]), self.cell(place)
        margin = (self._width - self._height) / 2 if samples.picture else 0
        picture = cell.adjusted(margin, 0, -margin, 0)
        if self.input_names:
            _paint_values(painter, cell, self.input_names, samples.inputs[row])
        else:
            paint_sample(painter, picture, samples.inputs[row], samples.picture)
        if row in self.selected:
            painter.setPen(QPen(QColor(theme.TEXT if self.hasFocus() else theme.palette.accent), 2))
            painter.drawRect(picture)
        if self._caption:
            text, width = self._caption(row), self._width + 4
            pixels = min(theme.scaled(11), CAPTION - 3)
            if text_width(text, pixels) > width:
                pixels = 11
                text = QFontMetrics(theme.exact_font(pixels)).elidedText(text, Qt.TextElideMode.ElideMiddle, width)
            stamp_text(painter, QRectF(cell.left() - 3, cell.bottom(), width + 2, CAPTION), text, theme.MUTED, pixels)

    def _in_view(self) -> range:
        first = self.verticalScrollBar().value() // self._pitch() * self._columns()
        return range(first, min(len(self.rows), first + (self.height() // self._pitch() + 2) * self._columns()))

    def _columns(self) -> int:
        return max(1, (self.viewport().width() + GAP - 4) // (self._width + GAP))

    def _pitch(self) -> int:
        return self._height + GAP + (CAPTION - 3 if self._caption else 0)

    def _lay_out(self) -> None:
        lines = -(-len(self.rows) // self._columns())
        self.verticalScrollBar().setRange(0, max(0, lines * self._pitch() - self.viewport().height()))
        self.verticalScrollBar().setPageStep(self.viewport().height())
