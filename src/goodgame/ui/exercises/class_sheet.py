"""The table of a class: who has met which goal, and what they wrote."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QPlainTextEdit, QTableWidget, QTableWidgetItem, QWidget

from goodgame.engine.errors import GoodgameError
from goodgame.files.names import suggested_name
from goodgame.session.commands import games
from goodgame.session.exercises.marking import ClassTable, HandIn, mark
from goodgame.ui import dialogs, theme
from goodgame.ui.link import Link
from goodgame.ui.sheets.sheet import MARGINS, SheetDialog
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.jobs import Job
from goodgame.ui.widgets.basics import button, column, describe, label, row, tooltip

WIDEST_COLUMN = 460


class ClassSheet(SheetDialog):
    title = "The class"
    watches = (Field.DATASET, Local.PALETTE)

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.marked: ClassTable | None = None
        self._paths: list[Path] = []
        self._marking = Job[ClassTable | GoodgameError](self, link, self._arrive)
        self.heading, self.note = label(self, "", "title"), label(self, "", "muted", wrap=True)
        self.goals = label(self, "", "muted", wrap=True)
        self.grid = QTableWidget(self)
        self.grid.setShowGrid(False)
        self.grid.setWordWrap(False)
        self.grid.setTabKeyNavigation(False)
        describe(self.grid, "The class", "Each goal is measured again from the networks. Choose a row to read it.")
        self.grid.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.grid.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.grid.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.grid.verticalHeader().hide()
        self.grid.horizontalHeader().setStretchLastSection(True)
        self.grid.horizontalHeader().setMaximumSectionSize(WIDEST_COLUMN)
        self.grid.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.grid.horizontalHeader().setHighlightSections(False)
        self.grid.itemSelectionChanged.connect(self._show_chosen)
        self.detail = QPlainTextEdit(self, readOnly=True, tabChangesFocus=True)
        self.detail.setProperty("role", "field")
        describe(self.detail, "The chosen hand-in", "Its goals and its written answers in full.")
        tip = "Open this student's game in the window. Yours is kept under File › Earlier Games."
        self.open = button(self, "Open this game", tip, self._open)
        self.export = button(self, "Save as CSV…", "Save the table with every answer.", self._export, "primary")
        foot = row(self.note, self.open, self.export, grow=[0])
        self.setLayout(
            layout := column(self.heading, self.goals, self.grid, self.detail, foot, spacing=10, margins=MARGINS)
        )
        layout.setStretch(2, 3)
        layout.setStretch(3, 2)
        self.setAcceptDrops(True)
        self.resize(min(1060, parent.width() - 60), min(620, parent.height() - 80))

    def mark(self, paths: list[Path]) -> None:
        self._paths, self.marked = paths, None
        self._show("Measuring every goal from the networks…")
        self._marking.ask(object(), _marked, paths)

    def refresh(self, changes: Changes) -> None:
        if self.marked:
            self._show(self.note.text())
        elif self._marking.busy:  # a job drops its answer when other data is opened
            self.mark(self._paths)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dialogs.files_in(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        """Files that are dropped here join the table."""
        self.mark([*self._paths, *dialogs.files_in(event.mimeData())])

    def _arrive(self) -> None:
        result = self._marking.result
        self.marked = result if isinstance(result, ClassTable) else None
        self._show(self.marked.basis if self.marked else str(result))

    def _show(self, note: str) -> None:
        table, chosen = self.marked, max(self.grid.currentRow(), 0)
        self.note.setText(note)
        self.heading.setText(table.paper.title if table else self.title)
        self.export.setEnabled(table is not None)
        goals = [f"Step {number}: {goal}" for number, goal in table.paper.goals] if table else []
        self.goals.setText("   ·   ".join(goals))
        steps = [f"Step {number}" for number, _ in table.paper.goals] if table else []
        header = ["Student", "Goals", "Answers", *steps, "Remark"]
        self.grid.setRowCount(0)
        self.grid.setColumnCount(len(header))
        self.grid.setHorizontalHeaderLabels(header)
        for place, each in enumerate(table.rows if table else ()):
            self.grid.insertRow(place)
            for column_number, (text, colour) in enumerate(_cells(each)):
                self.grid.setItem(place, column_number, item := QTableWidgetItem(text))
                item.setForeground(QColor(colour))
                item.setToolTip(tooltip(text))
            if each.paper is None:
                self.grid.setSpan(place, 1, 1, len(header) - 1)
        for place in range(len(header) - 1):  # the last takes the room that is left
            self.grid.resizeColumnToContents(place)
        self.grid.selectRow(chosen)
        self._show_chosen()

    def _chosen(self) -> HandIn | None:
        return self.marked.rows[self.grid.currentRow()] if self.marked and self.grid.currentRow() >= 0 else None

    def _show_chosen(self) -> None:
        chosen = self._chosen()
        self.open.setEnabled(bool(chosen and chosen.paper))
        self.detail.setPlainText(_in_full(chosen) if chosen else "")

    def _open(self) -> None:
        if chosen := self._chosen():
            self.link.send(games.open_game, chosen.path)

    def _export(self) -> None:
        if table := self.marked:
            write = dialogs.writer(self.link, table.to_csv)
            dialogs.choose_target(
                self, "Save the table", suggested_name(table.paper.title), {".csv": "CSV table"}, write
            )


def _marked(paths: list[Path]) -> ClassTable | GoodgameError:
    try:
        return mark(paths)
    except GoodgameError as error:
        return error


def _cells(row: HandIn) -> list[tuple[str, str]]:
    """The text and the colour of each cell."""
    name = (row.student or row.path.name, theme.TEXT)
    if row.paper is None:
        return [name, (row.remark, theme.GOLD)]
    goals = [
        (f"✓ {each.text}", theme.palette.positive) if each.passed else (f"✗ {each.text}", theme.MUTED)
        for each in row.goals
    ]
    met, answered = f"{row.goals_met} of {len(goals)}", f"{row.answered} of {len(row.answers)}"
    return [name, (met, theme.TEXT), (answered, theme.TEXT), *goals, (row.remark, theme.GOLD)]


def _in_full(row: HandIn) -> str:
    parts = [f"{row.path.name}\n{row.remark}".strip()]
    if paper := row.paper:
        goals = [
            (number, f"{goal}\n{'Met' if each.passed else 'Not met'}: {each.text}")
            for (number, goal), each in zip(paper.goals, row.goals, strict=True)
        ]
        answers = [
            (number, f"{question}\n{answer or '(no answer)'}")
            for (number, question), answer in zip(paper.questions, row.answers, strict=True)
        ]
        parts += [f"Step {number}: {text}" for number, text in (*answers, *goals)]
    return "\n\n".join(parts)
