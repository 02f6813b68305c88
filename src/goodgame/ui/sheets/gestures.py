"""Help: every gesture and key, taken from where each is declared."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QTextBrowser, QWidget

from goodgame.ui import theme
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
        hints = [*stage.HINTS.values(), tray.SLOT_HINT, class_bars.HINT]
        sections = {"The mouse": [[hint.subject, "; ".join(hint.gestures)] for hint in hints]}
        assert isinstance(parent, QMainWindow)
        for menu in parent.menuBar().findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            rows = [row for each in (menu, *menu.findChildren(QMenu)) for row in _keys(each)]
            sections[f"Keys: {menu.menuAction().iconText()}"] = rows
        self.page = QTextBrowser(self)
        self.page.setAccessibleName(self.title)
        self._sections = {title: rows for title, rows in sections.items() if rows}
        self.restyle()
        self.setLayout(column(self.page, margins=MARGINS))
        self.resize(820, 620)

    def restyle(self) -> None:
        self.page.setHtml(f"<p>{RULES}</p>" + "".join(_section(*section) for section in self._sections.items()))


def _keys(menu: QMenu) -> list[list[str]]:
    """A row for each action that has a key. A series of actions that are explained alike gets one row."""
    actions, rows = [action for action in menu.actions() if action.data()], []
    for action in actions:
        keys = " or ".join(QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in action.data())
        rows.append([keys, f"{action.iconText()}. {action.statusTip()}"])
    if len(actions) > 1 and len({action.statusTip() for action in actions}) == 1:
        return [[f"{rows[0][0]} to {rows[-1][0]}", f"{menu.menuAction().iconText()}."]]
    return rows


def _section(title: str, rows: list[list[str]]) -> str:
    cells = "".join(
        f'<tr><td width="170">{html.escape(what)}</td><td style="color: {theme.MUTED}">{html.escape(does)}</td></tr>'
        for what, does in rows
    )
    return f'<h3>{html.escape(title)}</h3><table cellpadding="3">{cells}</table>'
