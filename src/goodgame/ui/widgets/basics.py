"""Labels, buttons and layouts in the window's style. None of them reads the text that it is given as HTML."""

import html
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from goodgame.ui import glossary, theme
from goodgame.ui.widgets.lettering import LEFT, RIGHT, write

STRETCH = None
CTRL = "⌘" if sys.platform == "darwin" else "Ctrl"
"""What Qt calls Control is the Command key on a Mac, where the real Ctrl+click is a right click."""
DELETE_KEYS = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
"""The key that is labelled “delete” on a Mac sends Backspace."""
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
Item = QWidget | QLayout | int | None
Margins = tuple[int, int, int, int]
Entries = Mapping[str, "Callable[[], object] | Entries"]
"""A menu: what each entry does, or its submenu."""


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so it is always made so, with the text escaped."""
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def menu_text(text: str) -> str:
    """For buttons, tabs and menus, where & would mark a shortcut."""
    return text.replace("&", "&&")


def describe(widget: QWidget, name: str, tip: str) -> None:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    term = glossary.term_for(name, tip) if tip else None
    widget.setToolTip(tooltip(f"{tip} ({glossary.KEY} explains “{term}”.)" if term else tip))


def label(parent: QWidget, text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Its role is one of those in the style sheet, such as muted, small, heading or title."""
    widget = QLabel(text, parent, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def set_role(widget: QWidget, role: str) -> None:
    """Give a widget another of the looks that the style sheet describes."""
    widget.setProperty("role", role)
    widget.style().polish(widget)


def button(parent: QWidget, text: str, tip: str, pressed: Callable[[], object] | None, role: str = "") -> QPushButton:
    """Roles: primary, quiet. A click leaves the keyboard focus where it was, so the keys keep working."""
    widget = QPushButton(menu_text(text), parent, autoDefault=False)
    widget.setProperty("role", role)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    describe(widget, text, tip)
    if pressed:
        widget.clicked.connect(lambda: pressed())
    return widget


def check_box(parent: QWidget, text: str, tip: str, clicked: Callable[[bool], object]) -> QCheckBox:
    widget = QCheckBox(text, parent)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    describe(widget, text, tip)
    widget.clicked.connect(lambda: clicked(widget.isChecked()))
    return widget


def pop_up(widget: QWidget, entries: Entries, at: QPoint | None = None) -> None:
    """Open a menu at a point of the widget, or else under it."""
    menu = QMenu(widget.window())
    menu.aboutToHide.connect(menu.deleteLater)
    fill_menu(menu, entries)
    menu.popup(widget.mapToGlobal(widget.rect().bottomLeft() if at is None else at))


def fill_menu(menu: QMenu, entries: Entries) -> None:
    for old in menu.findChildren(QMenu):
        old.deleteLater()
    menu.clear()
    for text, entry in entries.items():
        if callable(entry):
            menu.addAction(menu_text(text)).triggered.connect(lambda _checked=False, run=entry: run())
        else:
            fill_menu(menu.addMenu(menu_text(text)), entry)
    if not entries:
        menu.addAction("Nothing yet").setEnabled(False)


def row(*items: Item, spacing: int = 8, margins: Margins = (0, 0, 0, 0), grow: Sequence[int] = ()) -> QHBoxLayout:
    """Items are widgets, layouts, gaps in pixels, or STRETCH. Those at the places in `grow` share the spare room."""
    return _filled(QHBoxLayout(), items, spacing, margins, grow)


def column(*items: Item, spacing: int = 8, margins: Margins = (0, 0, 0, 0), grow: Sequence[int] = ()) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margins, grow)


def scrolling(parent: QWidget, page: QWidget) -> QScrollArea:
    """An area that scrolls the page up and down, and leaves the keyboard focus to the page's controls."""
    area = QScrollArea(parent, widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(page)
    return area


def turn_to(stack: QStackedWidget, page: QWidget) -> None:
    """Show another page of the stack."""
    if (focused := QApplication.focusWidget()) and stack.isAncestorOf(focused):
        focused.clearFocus()  # or Qt would pass it to a button of the next page, which Space would press
    stack.setCurrentWidget(page)


def _filled[Box: QBoxLayout](
    box: Box, items: Sequence[Item], spacing: int, margins: Margins, grow: Sequence[int]
) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(*margins)
    for item in items:
        if item is STRETCH:
            box.addStretch(1)
        elif isinstance(item, int):
            box.addSpacing(item)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    for place in grow:
        box.setStretch(place, 1)
    return box


def show_text(widget: QLabel, text: str) -> None:
    """Set a label's text. Without any, it is hidden and takes no room."""
    widget.setText(text)
    widget.setVisible(bool(text))


class Readout(QWidget):
    """One line of text that changes often. Unlike a label, it never makes the window lay itself out again."""

    def __init__(
        self, parent: QWidget, pixels: int = 12, right: bool = False, bold: bool = False, smallest: int = 0
    ) -> None:
        super().__init__(parent)
        self._text = ""
        self._colour: str | None = None
        self._side = RIGHT if right else LEFT
        self._pixels, self._bold, self._smallest = pixels, bold, smallest
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, theme.scaled(self._pixels) + 4)

    def text(self) -> str:
        return self._text

    def set_text(self, text: str, colour: str | None = None) -> None:
        if (text, colour) != (self._text, self._colour):
            self._text, self._colour = text, colour
            self.setAccessibleDescription(text)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            area = QRectF(self.rect())
            write(painter, area, self._text, self._side, self._colour, self._pixels, self._bold, self._smallest)


class Choice(QComboBox):
    """A drop-down list of (value, label). `chosen` is only for what the user picks."""

    chosen = Signal(str)

    def __init__(self, parent: QWidget, name: str, tip: str, options: Mapping[str, str] | None = None) -> None:
        super().__init__(parent)
        self._options: dict[str, str] = {}
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMaxVisibleItems(20)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        describe(self, name, tip)
        self.set_options(options or {})
        self.activated.connect(self._announce)

    @property
    def value(self) -> str:
        return str(self.currentData() or "")

    def set_options(self, options: Mapping[str, str]) -> None:
        if list(options.items()) != list(self._options.items()):
            value, self._options = self.value, dict(options)
            self.clear()
            for key, text in options.items():
                self.addItem(text, key)
            self.set_value(value)

    def set_value(self, value: str) -> None:
        if value in self._options and value != self.value:
            self.setCurrentIndex(self.findData(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past it must not change it

    def _announce(self) -> None:
        self.chosen.emit(self.value)


class Segments(QFrame):
    """A few choices side by side, or `upright` in a column, one of them on."""

    chosen = Signal(str)

    def __init__(self, parent: QWidget, name: str, tip: str, options: Mapping[str, str], upright: bool = False) -> None:
        super().__init__(parent)
        self.setProperty("role", "segments")
        self.value = next(iter(options))
        self.buttons = {
            value: button(self, text, tip, partial(self._choose, value), "segment") for value, text in options.items()
        }
        for each in self.buttons.values():
            each.setCheckable(True)
            each.setAccessibleName(f"{name}: {each.text()}")
            if upright:
                each.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.setLayout((column if upright else row)(*self.buttons.values(), spacing=2, margins=(2, 2, 2, 2)))
        self.setSizePolicy(
            QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred if upright else QSizePolicy.Policy.Fixed
        )
        self.set_value(self.value)

    def set_value(self, value: str) -> None:
        self.value = value
        for key, each in self.buttons.items():
            each.setChecked(key == value)

    def _choose(self, value: str) -> None:
        self.set_value(value)
        self.chosen.emit(value)
