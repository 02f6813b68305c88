"""The card of the experiment that is on."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel


class ExperimentCard(Panel):
    tab_wanted = Signal(str)
    action_wanted = Signal(str)

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.hide()
