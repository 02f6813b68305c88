"""Typing a small table: a column for each input and each output, and a row for each sample."""

from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QSpinBox, QTableWidget, QTableWidgetItem, QWidget

from goodgame.data.tables.typed import BUILT_IN, table_cells, table_from_cells
from goodgame.engine.errors import GoodgameError
from goodgame.engine.tasks import NUMBERS
from goodgame.session.commands import files
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.sheets.columns import AnswerKind
from goodgame.ui.sheets.sheet import MARGINS, SheetDialog
from goodgame.ui.widgets.basics import DELETE_KEYS, STRETCH, button, column, describe, label, row

MOST_CELLS = 20_000
MOST_COLUMNS = 200
ADVICE = "The first row names the columns. An output is a number, or the name of a class. Empty rows are skipped."


class TableEditor(SheetDialog):
    title = "Table"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        dataset = link.snapshot.dataset
        is_small = dataset.train.inputs.size <= MOST_CELLS and dataset.train.inputs.shape[1] < MOST_COLUMNS
        is_editable = dataset.train.picture is None and dataset.labelled and is_small
        self._name = (
            dataset.name if is_editable and all(dataset.name != each.name for each in BUILT_IN.values()) else "My table"
        )
        header, rows, outputs = table_cells(dataset if is_editable else BUILT_IN["xor"])
        self.inputs, self.outputs = self._counter("Inputs", len(header) - outputs), self._counter("Outputs", outputs)
        self._input_count = len(header) - outputs
        self.cells = QTableWidget(len(rows) + 2, len(header), self)
        describe(self.cells, "Table", "Type in the cells, or paste from a spreadsheet.")
        self.cells.setTabKeyNavigation(False)
        self.cells.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.cells.horizontalHeader().setMinimumSectionSize(76)
        self._put([list(header), *map(list, rows)], 0, 0)
        self.cells.cellChanged.connect(self._keep_a_free_row)
        self.kind = AnswerKind(self, NUMBERS if is_editable and dataset.train.task is NUMBERS else None)
        self.note = label(self, ADVICE, "muted", wrap=True)
        self.use = button(
            self, "Use this table", "Play with this table; the network stays if it fits.", self._use, "primary"
        )
        counts = row(
            label(self, "Inputs", "muted"), self.inputs, label(self, "Outputs", "muted"), self.outputs, STRETCH
        )
        self.setLayout(
            column(
                counts,
                self.cells,
                self.note,
                row(label(self, "Whole numbers are", "muted"), self.kind, STRETCH, self.use),
                spacing=10,
                margins=MARGINS,
            )
        )
        self._title_columns()
        self.resize(580, 440)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            lines = QGuiApplication.clipboard().text().splitlines()[: MOST_CELLS // self.cells.columnCount()]
            self._put(
                [line.split("\t") for line in lines],
                max(0, self.cells.currentRow()),
                max(0, self.cells.currentColumn()),
            )
        elif event.key() in DELETE_KEYS:
            for item in self.cells.selectedItems():
                item.setText("")
        else:
            super().keyPressEvent(event)

    def _counter(self, name: str, value: int) -> QSpinBox:
        counter = QSpinBox(self, minimum=1, maximum=max(value, MOST_COLUMNS), value=value)
        counter.setKeyboardTracking(False)
        counter.setFixedWidth(56)
        describe(counter, name, f"How many {name.lower()} the table has.")
        counter.valueChanged.connect(self._fit_columns)
        return counter

    def _put(self, rows: list[list[str]], top: int, left: int) -> None:
        self.cells.setRowCount(max(self.cells.rowCount(), top + len(rows) + 1))
        for down, texts in enumerate(rows, start=top):
            for across, text in enumerate(texts[: self.cells.columnCount() - left], start=left):
                item = QTableWidgetItem(text)
                if down == 0:
                    item.setForeground(QColor(theme.MUTED))
                self.cells.setItem(down, across, item)

    def _fit_columns(self) -> None:
        """Inputs come and go at the end of the inputs, and outputs at the end of the table."""
        while self._input_count > self.inputs.value():
            self._input_count -= 1
            self.cells.removeColumn(self._input_count)
        while self._input_count < self.inputs.value():
            self.cells.insertColumn(self._input_count)
            self._input_count += 1
        self.cells.setColumnCount(self.inputs.value() + self.outputs.value())
        self._title_columns()

    def _title_columns(self) -> None:
        kinds = [("x", "Input", self.inputs.value()), ("y", "Output", self.outputs.value())]
        columns = [
            (f"{letter}{number}", f"{kind} {number}") for letter, kind, count in kinds for number in range(1, count + 1)
        ]
        self.cells.setHorizontalHeaderLabels([title for _, title in columns])
        for across, (name, _) in enumerate(columns):
            if not self._text(0, across):
                self._put([[name]], 0, across)
        self._keep_a_free_row(0)

    def _keep_a_free_row(self, changed: int) -> None:
        self.cells.setRowCount(max(self.cells.rowCount(), changed + 2))
        self.cells.setVerticalHeaderLabels(["Name", *map(str, range(1, self.cells.rowCount()))])

    def _text(self, down: int, across: int) -> str:
        item = self.cells.item(down, across)
        return item.text() if item else ""

    def _use(self) -> None:
        self.use.setFocus()  # ends the edit of a cell
        header, *rows = (
            [self._text(down, across) for across in range(self.cells.columnCount())]
            for down in range(self.cells.rowCount())
        )
        try:
            self.link.send(
                files.edit_table, table_from_cells(self._name, header, rows, self.outputs.value(), self.kind.task)
            )
        except GoodgameError as error:
            self.note.setText(str(error))
        else:
            self.close()
