"""The strip above the stage that leads through an experiment or an exercise. It takes no room from the inspector."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from goodgame.session.commands import experiments
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.widgets.basics import STRETCH, Item, button, column, label, row, scrolling

MARGINS = (14, 6, 12, 8)
GAP = 4
TALLEST_SHARE = 0.22
"""Of the window's height. A longer text scrolls."""


class StepCard(Panel):
    """A heading with buttons, over two columns."""

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.place, self.title = label(self, "", "heading"), label(self, "", "card_title")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.leave = button(self, "Close", "Put this card away.", link.bound(experiments.leave), "quiet")
        self.task, self.awaited, self.result = (label(self, "", role, wrap=True) for role in ("", "awaited", "result"))
        self.go = button(self, "", "", None)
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
        self._page.setLayout(row(*self._columns, spacing=18, grow=[0, 1]))
        self._head = row(self.place, self.title, self.go, *buttons, self.leave, spacing=10, grow=[1])
        self.setLayout(column(self._head, self._scroller, spacing=GAP, margins=MARGINS))

    def fit(self) -> None:
        """After the texts have changed: an empty column leaves its room to the other."""
        for box in self._columns:
            box.setVisible(any(each.isVisibleTo(box) for each in box.findChildren(QLabel)))
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        # As if the scroll bar were showing, or it might never go away again.
        width = self.width() - MARGINS[0] - MARGINS[2] - self._scroller.verticalScrollBar().sizeHint().width()
        around = MARGINS[1] + self._head.sizeHint().height() + GAP + MARGINS[3]
        return QSize(250, min(around + self._page.heightForWidth(width), round(TALLEST_SHARE * self.window().height())))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()


def say(widget: QLabel, text: str) -> None:
    """A label without text takes no room."""
    widget.setText(text)
    widget.setVisible(bool(text))
