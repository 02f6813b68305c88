"""The main window: the panels, together with the menus, keys and dropped files that act on them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from goodgame.session.keys import ActionKey
from goodgame.session.process.delta import Field
from goodgame.ui.actions import files as file_actions
from goodgame.ui.actions.menu_bar import Menus
from goodgame.ui.link import Link
from goodgame.ui.panel_window import PanelWindow
from goodgame.ui.sheets.columns import ColumnsSheet
from goodgame.ui.sheets.inferred import InferredSheet
from goodgame.ui.state.changes import Changes
from goodgame.ui.widgets.basics import ENTER_KEYS, describe


class Window(PanelWindow):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self.setAcceptDrops(True)
        self.menus = Menus(self)
        for key, button in self.top_bar.buttons.items():
            describe(button, button.text(), self.menus.by_key[key].statusTip())
        for panel in (self.top_bar, self.banner, self.stage, self.experiment):
            panel.action_wanted.connect(self.menus.trigger)
        link.changed.connect(self._open_sheets)
        self._open_sheets({Field.QUESTION})

    def _open_sheets(self, changes: Changes) -> None:
        """Some files need a sheet: a page of characters, a table with unclear columns, or a network that is refused."""
        snapshot = self.link.snapshot
        if Field.PAGE in changes and snapshot.page and not snapshot.page.is_drawn:  # a sheet would interrupt drawing
            self.menus.trigger(ActionKey.PAGE)
        if Field.QUESTION in changes and snapshot.question:
            ColumnsSheet.close_over(self)
            ColumnsSheet.open_over(self, self.link)
        if Field.OPENED in changes and snapshot.opened:
            InferredSheet.close_over(self)
            if snapshot.opened.is_refused:
                InferredSheet.open_over(self, self.link)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_escape, is_typing = event.key() == Qt.Key.Key_Escape, isinstance(self.focusWidget(), QLineEdit)
        if is_escape and self.appearance.is_presenting and not is_typing:
            self.toggle_presenting()
        elif is_escape or (event.key() in ENTER_KEYS and is_typing):
            self.stage.setFocus()
        elif not self.menus.take_key(event):
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if file_actions.can_take(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        file_actions.take(self, event.mimeData())
