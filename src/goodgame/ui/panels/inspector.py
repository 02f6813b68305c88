"""The inspector: a close look at the neuron, weight or class under the pointer."""

from PySide6.QtWidgets import QWidget

from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.widgets.basics import STRETCH, column, label


class Inspector(Panel):
    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.setLayout(column(label(self, "INSPECTOR", "heading"), STRETCH, margins=(14, 14, 14, 14)))
