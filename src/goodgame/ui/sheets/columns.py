"""The first rows of a table under each column's role, which a click changes."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent, QShortcut
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from goodgame.data.request import Request
from goodgame.data.tables.roles import Role
from goodgame.engine.tasks import CLASSES, NUMBERS, TASKS, Task
from goodgame.session.commands import files
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.sheets.sheet import MARGINS, SheetDialog
from goodgame.ui.widgets.basics import ENTER_KEYS, STRETCH, Segments, button, column, describe, label, row

ADVICE = "Click a column to make it an input or the answer, or to leave it out."
KINDS = {"": "Automatic", CLASSES.key: "Classes", NUMBERS.key: "A quantity"}
REASONS = {
    Role.EMPTY: "empty",
    Role.ROW_NUMBERS: "identifiers",
    Role.FREE_TEXT: "free text",
    Role.COPY: "a copy",
    Role.CLOCK: "a clock",
}
LONGEST_TEXT = 28
"""Longer titles and cells are cut, so that one column of remarks cannot fill the sheet."""


class AnswerKind(Segments):
    def __init__(self, parent: QWidget, task: Task | None) -> None:
        super().__init__(parent, "Whole numbers", "What an answer of whole numbers stands for.", KINDS)
        self.set_value(task.key if task and task.key in KINDS else "")

    @property
    def task(self) -> Task | None:
        return TASKS.get(self.value)


class ColumnsSheet(SheetDialog):
    """Shows the snapshot's `question`."""

    title = "Columns"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        assert link.snapshot.question is not None
        self.question = question = link.snapshot.question
        preview = question.preview
        self.roles = [Role.INPUT if index in preview.kept else role for index, role in enumerate(preview.roles)]
        heading = f"What is the answer in {preview.name}?" if question.candidates else preview.name
        self.cells = self._table()
        self.suggestions = [
            button(self, _cut(name), "Make this the answer.", partial(self._suggest, columns))
            for name, columns in question.candidates.items()
        ]
        self.kind = AnswerKind(self, question.task)
        self.summary = label(self, role="muted")
        self.use = button(self, "Use these columns", "Open the table with a fresh network.", self._use, "primary")
        offer = [label(self, "It could be", "muted"), *self.suggestions] if self.suggestions else []
        self.setLayout(
            column(
                label(self, heading, "title", wrap=True),
                row(*offer, STRETCH),
                self.cells,
                label(self, ADVICE, "muted"),
                row(label(self, "Whole-number answers are", "muted"), self.kind, STRETCH),
                row(self.summary, STRETCH, self.use),
                spacing=12,
                margins=MARGINS,
            )
        )
        self._show_roles()
        self.resize(min(max(self.cells.horizontalHeader().length() + 40, 720), 1100), 490)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.use.click()
        else:
            super().keyPressEvent(event)

    def _table(self) -> QTableWidget:
        preview = self.question.preview
        table = QTableWidget(len(preview.rows) + 1, len(preview.titles), self)
        describe(table, "Columns", f"{ADVICE} Space does the same.")
        table.setHorizontalHeaderLabels(list(map(_cut, preview.titles)))
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        table.setTabKeyNavigation(False)
        table.setWordWrap(False)
        table.verticalHeader().hide()
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for down, texts in enumerate([[""] * len(preview.titles), *preview.rows]):
            for across, text in enumerate(texts):
                table.setItem(down, across, item := QTableWidgetItem(_cut(text)))
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
        header = table.horizontalHeader()
        header.setMinimumSectionSize(84)
        table.resizeColumnsToContents()
        if header.length() < 680:
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.cellClicked.connect(lambda _, across: self._next_role(across))
        table.cellDoubleClicked.connect(lambda _, across: self._next_role(across))
        header.sectionClicked.connect(self._next_role)
        table.setCurrentCell(1, 0)
        space = QShortcut(Qt.Key.Key_Space, table, context=Qt.ShortcutContext.WidgetShortcut)
        space.activated.connect(lambda: self._next_role(table.currentColumn()))
        return table

    def restyle(self) -> None:
        self._show_roles()

    def _next_role(self, across: int) -> None:
        """A column that cannot be an input, such as free text, can still be the answer."""
        found = self.question.preview.roles[across]
        left_out = found if found in REASONS else Role.IGNORED
        cycle = {Role.EMPTY: [left_out], Role.FREE_TEXT: [Role.ANSWER, left_out]}.get(
            found, [Role.INPUT, Role.ANSWER, left_out]
        )
        self.roles[across] = cycle[(cycle.index(self.roles[across]) + 1) % len(cycle)]
        self._show_roles()

    def _suggest(self, columns: tuple[int, ...]) -> None:
        found = self.question.preview.roles
        self.roles = [found[across] if role is Role.ANSWER else role for across, role in enumerate(self.roles)]
        for across in columns:
            self.roles[across] = Role.ANSWER
        self._show_roles()
        self.cells.scrollTo(self.cells.model().index(0, columns[0]))

    def _show_roles(self) -> None:
        colours = {Role.INPUT: theme.palette.accent, Role.ANSWER: theme.palette.positive}
        for across, role in enumerate(self.roles):
            colour = colours.get(role, theme.FAINT)
            for down in range(self.cells.rowCount()):
                item = self.cells.item(down, across)
                assert item is not None
                if down == 0:
                    item.setText(REASONS.get(role, role).capitalize())
                    item.setFont(theme.font(13, bold=role in colours))
                    item.setForeground(QColor(colour if role in colours else theme.MUTED))
                    item.setBackground(theme.mix(theme.PANEL, colour, 0.2))
                else:
                    item.setForeground(QColor(theme.TEXT if role in colours else theme.FAINT))
                    item.setBackground(theme.mix(theme.PANEL, colour, 0.08 * (role is Role.ANSWER)))
        preview, inputs = self.question.preview, self.roles.count(Role.INPUT)
        answers = _cut(", ".join(preview.titles[number - 1] for number in self._numbers(Role.ANSWER)))
        plan = f"Learn {answers} from {inputs:,} column{'s' * (inputs != 1)}, in {preview.row_count:,} rows."
        self.summary.setText("Choose the answer." if not answers else plan if inputs else "Choose an input.")
        self.use.setEnabled(bool(answers and inputs))

    def _numbers(self, wanted: Role) -> tuple[int, ...]:
        return tuple(number for number, role in enumerate(self.roles, start=1) if role is wanted)

    def _use(self) -> None:
        found = self.question.preview.roles
        kept = tuple(number for number in self._numbers(Role.INPUT) if found[number - 1] is not Role.INPUT)
        request = Request(self._numbers(Role.ANSWER), self._numbers(Role.IGNORED), kept, self.kind.task)
        self.link.send(files.open_data, self.question.path, request)
        self.close()


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_TEXT else f"{text[: LONGEST_TEXT - 1]}…"
