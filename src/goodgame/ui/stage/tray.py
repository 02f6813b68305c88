"""The tray under the input. It holds Clear, the pen's width, the switch for centring and the storage slots."""

from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy, QWidget

from goodgame.session.commands import playing, stage
from goodgame.session.state import SLOTS
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.stage.geometry import TRAY_PADDING
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import STRETCH, button, check_box, column, describe, label, pop_up, row
from goodgame.ui.widgets.hint import Hint
from goodgame.ui.widgets.images import paint_sample
from goodgame.ui.widgets.lettering import rounded_box

PEN_SIZES = range(1, 8)
DEFAULT_PEN = 3
SLOT_HINT = Hint("Storage slot", "left-click loads it (an empty one clears)", "right-click stores the shown sample")


def pen_size(link: Link) -> int:
    return link.snapshot.preferences.window.pen or DEFAULT_PEN


def set_pen(link: Link, size: int) -> None:
    link.send(playing.remember, pen=min(max(size, PEN_SIZES[0]), PEN_SIZES[-1]))


class Slot(QAbstractButton):
    def __init__(self, parent: QWidget, link: Link, number: int) -> None:
        super().__init__(parent)
        self._link, self._number = link, number
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        describe(self, f"Slot {number}", f"Slot {number}: {'; '.join(SLOT_HINT.gestures)}.")
        self.setStatusTip(str(SLOT_HINT))
        self.clicked.connect(self._load)

    def paintEvent(self, event: QPaintEvent) -> None:
        snapshot, area = self._link.snapshot, QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        sample = snapshot.slots[self._number]
        with QPainter(self) as painter:
            edge = theme.TEXT if self.hasFocus() else theme.FAINT if self.underMouse() else theme.BORDER
            ground = "black" if snapshot.dataset.train.picture else theme.CONTROL
            rounded_box(painter, area, 6, ground if sample else theme.BACKGROUND, edge)
            shown = sample and sample.prepared(snapshot.dataset, snapshot.preferences.normalise)
            if shown and shown.fits(snapshot.dataset):
                square = QRectF(0, 0, *[min(area.width(), area.height()) - 5] * 2)
                square.moveCenter(area.center())
                paint_sample(painter, square, shown.inputs, snapshot.dataset.train.picture)
            else:
                painter.setFont(theme.font(9 if sample else 12))
                painter.setPen(QColor(theme.FAINT))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "other\ndata" if sample else str(self._number))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self._store()
        else:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Menu:
            self._store()
        else:
            super().keyPressEvent(event)

    def _load(self) -> None:
        self._link.send(stage.load, self._number)

    def _store(self) -> None:
        self._link.send(stage.store, self._number, self._link.shown.sample)


class Tray(Panel):
    watches = (Field.SLOTS, Field.PREFERENCES, Field.DATASET, Local.WALK)

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # or each frame of the stage would paint it again
        self.clear = button(self, "Clear", "Wipe the input, ready for a new drawing.", link.shown.clear)
        self.pen = button(self, "Pen", "Choose the width of the pen.", self._offer_pens)
        self.centre = check_box(
            self,
            "Centre my digit",
            "Size and centre drawings as MNIST's digits were; the coloured pixels are what the network receives.",
            lambda on: link.prefer(normalise=on),
        )
        self.storage = QWidget(self)
        self.slots = [Slot(self.storage, link, number) for number in range(SLOTS)]
        slots = QGridLayout()
        slots.setSpacing(4)
        for number, slot in enumerate(self.slots):
            slots.addWidget(slot, *divmod(number, SLOTS // 2))
        controls = row(self.clear, self.pen, self.centre, STRETCH, spacing=5)
        self.storage.setLayout(column(label(self.storage, "SAMPLE STORAGE", "heading"), slots, spacing=4))
        self.setLayout(column(controls, self.storage, spacing=6, margins=(TRAY_PADDING,) * 4))

    def magnify(self, factor: float) -> None:
        """Its text grows with the stage, which may have less room to grow than the rest of the window."""
        sizes = {"QPushButton": 13, "QCheckBox": 12, "QLabel": 11}
        sheet = " ".join(f"{kind} {{ font-size: {int(size * factor)}px; }}" for kind, size in sizes.items())
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.BACKGROUND))
            rounded_box(painter, QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, theme.CARD, theme.BORDER)

    def refresh(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        self.pen.setText(f"Pen {pen_size(self.link)}")
        self.centre.setChecked(snapshot.preferences.normalise)
        self.pen.setVisible(snapshot.dataset.train.picture is not None)
        self.centre.setVisible(snapshot.dataset.train.picture is not None and not self.link.walk.is_on)
        self.update()

    def _offer_pens(self) -> None:
        sizes = {f"Pen {size}": partial(set_pen, self.link, size) for size in PEN_SIZES}
        pop_up(self.pen, sizes)
