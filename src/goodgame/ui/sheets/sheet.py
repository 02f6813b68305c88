"""A panel in a window of its own."""

from typing import ClassVar, Self

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Local

FRAME = QSize(20, 40)
"""Room for a title bar and a border."""
MARGINS = (18, 16, 18, 16)


class SheetDialog(Panel):
    title: ClassVar[str]

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.setWindowFlag(Qt.WindowType.Dialog)
        self.setWindowTitle(self.title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        link.changed.connect(self._follow_theme)

    @classmethod
    def open_over(cls, window: QWidget, link: Link) -> Self:
        """Open the sheet, or bring it to the front if it is open already."""
        sheet = next((each for each in window.findChildren(cls) if each.isVisible()), None) or cls(window, link)
        if not sheet.testAttribute(Qt.WidgetAttribute.WA_Moved):
            if not sheet.testAttribute(Qt.WidgetAttribute.WA_Resized):
                sheet.adjustSize()
            else:
                sheet.resize(sheet.size() * theme.scale)
            room = sheet.screen().availableSize().expandedTo(window.window().size()) - FRAME
            sheet.resize(sheet.size().boundedTo(room))
            sheet.move(window.window().geometry().center() - sheet.rect().center())
        sheet.show()
        sheet.activateWindow()
        return sheet

    @classmethod
    def close_over(cls, window: QWidget) -> None:
        for sheet in window.findChildren(cls):
            sheet.close()

    def restyle(self) -> None:
        """The theme has changed. A sheet that keeps colours in its text or its cells must set them again."""

    def _follow_theme(self, changes: Changes) -> None:
        if Local.PALETTE in changes:
            self.restyle()
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()
