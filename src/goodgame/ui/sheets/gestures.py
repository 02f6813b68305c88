"""Help: every gesture and key, taken from where each is declared."""

import html
import re
from collections.abc import Iterable, Iterator

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QTextBrowser, QWidget

from goodgame.ui import theme
from goodgame.ui.actions import table as actions
from goodgame.ui.link import Link
from goodgame.ui.panels import class_bars
from goodgame.ui.sheets.sheet import MARGINS, SheetDialog
from goodgame.ui.stage import stage, tray
from goodgame.ui.widgets.basics import column

RULES = (
    "The network learns from the training samples and from your own. The test samples are its exam, so it never "
    "learns from those. Your score is the share of the exam that it gets right. Everything can be undone."
)


class Gestures(SheetDialog):
    title = "Gestures and keys"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        hints = [*stage.HINTS.values(), f"Storage slot:  {tray.SLOT_HINT}", f"Class accuracy bar:  {class_bars.HINT}"]
        sections = {"The mouse": [hint.replace("  ·  ", "; ").split(":  ", 1) for hint in hints]}
        sections |= {f"Keys: {title.replace('&', '')}": list(_keys(items)) for title, items in actions.MENUS.items()}
        self.page = QTextBrowser(self)
        self.page.setAccessibleName(self.title)
        self.page.setHtml(f"<p>{RULES}</p>" + "".join(_section(*section) for section in sections.items() if section[1]))
        self.setLayout(column(self.page, margins=MARGINS))
        self.resize(820, 620)


def _keys(items: Iterable["actions.MenuItem"]) -> Iterator[list[str]]:
    for item in items:
        if isinstance(item, actions.Submenu) and isinstance(item.entries, tuple):
            rows = list(_keys(item.entries))
            if rows and all(re.search(r"Slot \d", text) for _, text in rows):
                rows = [[f"{rows[0][0]} to {rows[-1][0]}", f"{item.text.replace('&', '')}."]]
            yield from rows
        elif isinstance(item, actions.Action) and item.keys:
            keys = " or ".join(QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in item.keys)
            yield [keys, f"{item.text.replace('&', '').rstrip('…')}. {item.tip}"]


def _section(title: str, rows: list[list[str]]) -> str:
    cells = "".join(
        f'<tr><td width="170">{html.escape(what)}</td><td style="color: {theme.MUTED}">{html.escape(does)}</td></tr>'
        for what, does in rows
    )
    return f'<h3>{html.escape(title)}</h3><table cellpadding="3">{cells}</table>'
