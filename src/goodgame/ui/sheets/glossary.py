"""Help: the glossary, open at the word that the control under the pointer uses."""

import html
from typing import Self

from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QLineEdit, QTextBrowser, QWidget

from goodgame.ui import theme
from goodgame.ui.glossary import TERMS, term_for
from goodgame.ui.link import Link
from goodgame.ui.sheets.sheet import MARGINS, SheetDialog
from goodgame.ui.widgets.basics import column, describe


class Glossary(SheetDialog):
    title = "Glossary"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.search = QLineEdit(self, placeholderText="Look up a word")
        describe(self.search, "Look up a word", "Show only the entries that contain this text.")
        self.search.textChanged.connect(self._show_entries)
        self.page = QTextBrowser(self)
        self.page.setAccessibleName(self.title)
        self.setLayout(column(self.search, self.page, margins=MARGINS))
        self._show_entries("")
        self.resize(620, 520)

    @classmethod
    def open_over(cls, window: QWidget, link: Link) -> Self:
        term = _term_of(QApplication.widgetAt(QCursor.pos())) or _term_of(QApplication.focusWidget())
        sheet = super().open_over(window, link)
        sheet.search.setText(term or "")
        sheet.search.selectAll()
        return sheet

    def restyle(self) -> None:
        self._show_entries(self.search.text())

    def _show_entries(self, text: str) -> None:
        """Entries that are named by the text come before those that only mention it."""
        wanted = text.strip().lower()
        found = [term for term, meaning in TERMS.items() if wanted in f"{term} {meaning}".lower()]
        rows = "".join(
            f'<tr><td width="150"><b>{html.escape(term)}</b></td>'
            f'<td style="color: {theme.MUTED}">{html.escape(TERMS[term])}</td></tr>'
            for term in sorted(found, key=lambda term: wanted not in term.lower())
        )
        self.page.setHtml(f'<table cellpadding="6">{rows}</table>' if rows else "No entry has that word.")


def _term_of(widget: QWidget | None) -> str | None:
    while widget and not widget.toolTip():
        widget = widget.parentWidget()
    return term_for(widget.accessibleName(), widget.accessibleDescription()) if widget else None
