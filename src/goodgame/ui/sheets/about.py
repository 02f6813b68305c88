"""The About box."""

from PySide6.QtWidgets import QWidget

from goodgame import __version__
from goodgame.data.home import home_folder
from goodgame.ui.link import Link
from goodgame.ui.sheets.sheet import MARGINS, SheetDialog
from goodgame.ui.widgets.basics import STRETCH, button, column, label, row

CREDITS = (
    "It succeeds goodgame|one (2020), whose training rule is the Classic preset. The code is under the MIT licence.",
    "The MNIST digits are by Yann LeCun, Corinna Cortes and Christopher Burges, from NIST's data (CC BY-SA 3.0).",
    "Built with NumPy, Qt for Python (LGPL 3), pyqtgraph, Pillow and safetensors. "
    "The typeface is Inter, by the Inter Project Authors (SIL Open Font License).",
)


class About(SheetDialog):
    title = "About goodgame"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        icon = label(self)
        icon.setPixmap(parent.windowIcon().pixmap(64, 64))
        name = label(self, f"goodgame {__version__}", "title")
        head = row(
            icon,
            column(STRETCH, name, label(self, "A neural network you can put your hands in."), STRETCH),
            STRETCH,
            spacing=14,
        )
        lines = [label(self, text, "muted", wrap=True) for text in (*CREDITS, f"Your work is kept in {home_folder()}")]
        close = button(self, "Close", "Close this window.", self.close)
        self.setLayout(column(head, *lines, row(STRETCH, close), spacing=12, margins=MARGINS))
        self.setFixedWidth(470)
