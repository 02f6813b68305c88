"""The card that leads through an experiment or an exercise, above the stage or at the top of the side bar."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLabel, QSizePolicy, QWidget

from goodgame.session.commands import experiments
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.widgets.basics import STRETCH, Item, button, column, label, row, scrolling

MARGINS = (14, 6, 12, 8)
GAP = 4
TALLEST, TALLEST_UPRIGHT = 0.22, 0.52
"""As shares of the window's height. A longer text scrolls."""


class StepCard(Panel):
    """A heading with buttons, over two columns."""

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.place, self.title = label(self, "", "heading"), label(self, "", "card_title")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.leave = button(self, "Close", "Put this card away.", link.bound(experiments.leave), "quiet")
        self.task, self.awaited, self.result = (label(self, "", role, wrap=True) for role in ("", "awaited", "result"))
        self.go = button(self, "", "", None)
        self._upright = False
        self._page = QWidget(self)
        self._scroller = scrolling(self, self._page)
        self._scroller.setMinimumHeight(20)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)

    def lay_out(self, buttons: list[QWidget], left: list[Item], right: list[Item]) -> None:
        self._columns = [QWidget(self._page), QWidget(self._page)]
        for box, items in zip(self._columns, (left, right), strict=True):
            box.setLayout(column(*items, STRETCH, spacing=GAP))
            box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._body = row(*self._columns, spacing=18, grow=[0, 1])
        self._page.setLayout(self._body)
        self._head = row(self.place, self.title, self.go, *buttons, self.leave, spacing=8, grow=[1])
        self._whole = column(self._head, self._scroller, spacing=GAP, margins=MARGINS)
        self.setLayout(self._whole)

    def move_into(self, parent: QWidget, upright: bool) -> None:
        """Go to the top of this widget's column. An `upright` card has everything in one narrow column."""
        if parent is self.parentWidget() or not isinstance(box := parent.layout(), QBoxLayout):
            return
        self._upright, is_hidden = upright, self.isHidden()
        box.insertWidget(0, self)
        self._body.setDirection(QBoxLayout.Direction.TopToBottom if upright else QBoxLayout.Direction.LeftToRight)
        self._body.setSpacing(2 * GAP if upright else 18)
        for place in range(len(self._columns)):
            self._body.setStretch(place, 0 if upright else 1)
        for part in (self.title, self.go):
            (self._head if upright else self._whole).removeWidget(part)
        (self._whole if upright else self._head).insertWidget(1, self.title, 0 if upright else 1)
        (self._whole if upright else self._head).insertWidget(3 if upright else 2, self.go)
        self._head.setStretch(0, int(upright))
        self.setHidden(is_hidden)
        self.updateGeometry()

    def fit(self) -> None:
        """Call this when the texts have changed. An empty column leaves its room to the other."""
        for box in self._columns:
            box.setVisible(any(each.isVisibleTo(box) for each in box.findChildren(QLabel)))
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        # Room is left for the scroll bar even while it is hidden. Otherwise, once it shows, it might never go away.
        width = self.width() - MARGINS[0] - MARGINS[2] - self._scroller.verticalScrollBar().sizeHint().width()
        heights = [self._head.sizeHint().height(), self._page.heightForWidth(width)]
        if self._upright:
            heights += [self.title.sizeHint().height()] + [self.go.sizeHint().height()] * self.go.isVisibleTo(self)
        tallest = (TALLEST_UPRIGHT if self._upright else TALLEST) * self.window().height()
        return QSize(250, min(MARGINS[1] + sum(heights) + GAP * (len(heights) - 1) + MARGINS[3], round(tallest)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()
