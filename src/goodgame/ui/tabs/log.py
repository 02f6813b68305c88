"""The log of runs and everything else that happened, beside the history, in which a click goes back or forward."""

import time

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from goodgame.engine.analysis.tabular import Table
from goodgame.session.commands import playing
from goodgame.session.state import Note, NoteKind
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import column, describe, label, row


class LogPanel(Panel):
    watches = (Field.LOG, Field.HISTORY, Field.HISTORY_POSITION, Local.PALETTE)

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.log, self.history = QListWidget(self), QListWidget(self)
        describe(self.log, "Log", "Runs, edits and lessons, with what each did to the score.")
        describe(self.history, "History", "Click an entry to go back, or forward again, to just after it.")
        self.log.setWordWrap(True)
        self.history.setUniformItemSizes(True)
        self.history.setFixedWidth(300)
        self.history.currentRowChanged.connect(self._go_to)
        left = column(label(self, "LOG, NEWEST FIRST", "heading"), self.log, spacing=4)
        self.setLayout(
            row(left, column(label(self, "HISTORY: CLICK TO GO THERE", "heading"), self.history, spacing=4), spacing=20)
        )

    def refresh(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        if changes & {Field.LOG, Local.PALETTE}:
            lines = [
                (_line(note), theme.TEXT if note.kind == NoteKind.INFO else theme.GOLD)
                for note in reversed(snapshot.log)
            ]
            _fill(self.log, lines or [("Runs, edits and lessons will be listed here.", theme.MUTED)])
        if changes & {Field.HISTORY, Field.HISTORY_POSITION, Local.PALETTE}:
            names, position = ("Start", *snapshot.history), snapshot.history_position
            self.history.blockSignals(True)
            colours = (theme.TEXT if at <= position else theme.FAINT for at in range(len(names)))
            _fill(self.history, list(zip(names, colours, strict=True)))
            self.history.setCurrentRow(position)
            self.history.blockSignals(False)

    def table(self) -> Table:
        notes = self.link.snapshot.log
        return ("time", "event"), [
            (time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(note.time)), note.text) for note in notes
        ]

    def _go_to(self, position: int) -> None:
        if position >= 0:
            self.link.send(playing.go_to, position)


def _line(note: Note) -> str:
    return f"{time.strftime('%d %b %H:%M', time.localtime(note.time))}    {note.text}"


def _fill(view: QListWidget, lines: list[tuple[str, str]]) -> None:
    """Reuses the items, so that the scroll position stays."""
    while view.count() > len(lines):
        view.takeItem(view.count() - 1)
    for place, (text, colour) in enumerate(lines):
        item = view.item(place) or QListWidgetItem(view)
        item.setText(text)
        item.setForeground(QColor(colour))
