"""The shelf as a sortable table: each network's figures, or its answers to the stored samples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from goodgame.data.dataset import Dataset
from goodgame.engine.network import Network
from goodgame.engine.passes import neuron_values
from goodgame.engine.samples import as_floats
from goodgame.engine.tasks import SWITCHES
from goodgame.files.names import natural_order
from goodgame.session.sample import Sample
from goodgame.ui import theme
from goodgame.ui.shelf.rows import LIVE, Row
from goodgame.ui.stage.painting import LEFT, RIGHT
from goodgame.ui.widgets.basics import describe, tooltip
from goodgame.ui.widgets.images import paint_sample

ROW_HEIGHT = 21
THUMBNAIL = 22
NAME_WIDTH = 120


@dataclass(frozen=True)
class Cell:
    text: str = "–"
    order: Any = None
    """What it is sorted by. Cells without it come last."""
    colour: str = theme.TEXT
    tip: str = ""


@dataclass(frozen=True)
class Column:
    title: str
    tip: str
    width: int
    cell: Callable[[Row], Cell]
    align: Qt.AlignmentFlag = RIGHT
    sample: Sample | None = None
    """Shown in the heading."""


def _name(row: Row) -> Cell:
    colour = theme.palette.positive if row.key == LIVE else theme.MUTED if row.is_foreign else theme.TEXT
    return Cell(
        row.name + " (other data)" * row.is_foreign,
        natural_order(row.name),
        colour,
        f"{row.name}. {row.remark}".strip(),
    )


def _shape(row: Row) -> Cell:
    return Cell(str(row.network.layout), row.network.sizes, theme.MUTED, str(row.network.layout))


def _seen(row: Row) -> Cell:
    return Cell("imported" if row.seen is None else f"{row.seen:,}", row.seen, theme.MUTED)


def _accuracy(row: Row) -> Cell:
    if row.accuracy is None:
        return Cell("–" if row.fits else "other data", colour=theme.MUTED, tip=row.remark)
    tip = f"{row.score.hits:,} of {row.score.samples:,}{', those of its classes' * row.is_partial}" if row.score else ""
    colour = theme.TEXT if row.is_current else theme.MUTED
    return Cell(f"{'*' * row.is_partial}{row.accuracy:.2%}", row.accuracy, colour, tip)


def _weakest(row: Row) -> Cell:
    if row.weakest is None:
        return Cell(colour=theme.MUTED)
    return Cell(text := "{} · {:.1%}".format(*row.weakest), row.weakest[1], theme.MUTED, text)


NAME = Column("Network", "The one on the stage stays at the top.", NAME_WIDTH, _name, LEFT)
FIGURES = (
    NAME,
    Column("Shape", "The size of each layer.", 116, _shape, LEFT),
    Column("Parameters", "Weights and biases.", 84, lambda row: Cell(f"{row.parameters:,}", row.parameters)),
    Column("Seen", "Samples that it has been trained on.", 68, _seen),
    Column("Accuracy", "On the test set of the present data.", 72, _accuracy),
    Column("Weakest", "The class that it gets right least often.", 72, _weakest),
)


def answers(networks: Mapping[str, Network], samples: Sequence[Sample], dataset: Dataset) -> dict[str, list[Cell]]:
    """What each network says to each sample. An answer that goes against the sample's label is marked."""
    inputs = np.stack([as_floats(sample.inputs) for sample in samples])
    with np.errstate(all="ignore"):
        outputs = {key: neuron_values(network, inputs)[-1] for key, network in networks.items()}
    return {
        key: [_answer(network, sample, row, dataset) for sample, row in zip(samples, outputs[key], strict=True)]
        for key, network in networks.items()
    }


def _answer(network: Network, sample: Sample, outputs: Any, dataset: Dataset) -> Cell:
    if sample.is_blank:
        return Cell(colour=theme.MUTED)
    if dataset.train.targets is not None:
        text, order = " ".join(f"{value:.2f}" for value in outputs), tuple(outputs.tolist())
        is_wrong = sample.targets is not None and not SWITCHES.marks(outputs[None], sample.targets[None])[0]
    else:
        name, sure = network.classes[int(outputs.argmax())], float(outputs.max())
        text, order, is_wrong = f"{name} · {sure:.0%}", (natural_order(name), sure), sample.label not in (None, name)
    return Cell(text, order, theme.palette.negative if is_wrong else theme.TEXT, f"{text}{', wrong' * is_wrong}")


class Headings(QHeaderView):
    """A stored sample heads its column itself."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self.columns: Sequence[Column] = ()
        self.picture: tuple[int, int] | None = None
        self.setStyleSheet("QHeaderView::section { padding: 2px 3px; font-size: 12px; }")
        self.setFixedHeight(THUMBNAIL + 2)
        self.setSectionsClickable(True)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def paintSection(self, painter: QPainter, area: QRect, place: int) -> None:
        if (sample := self.columns[place].sample) and self.picture:
            painter.fillRect(area, QColor(theme.PANEL))
            square = QRectF(area.center().x() - THUMBNAIL / 2, area.top(), THUMBNAIL, THUMBNAIL)
            paint_sample(painter, square, sample.inputs, self.picture)
        else:
            super().paintSection(painter, area, place)


class ShelfTable(QTableWidget):
    key_pressed = Signal(int)
    """Return, Delete or F2."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.keys: list[str] = []
        """Of the rows, from the top."""
        self._rows: Sequence[Row] = ()
        self._columns: Sequence[Column] = ()
        self._cells: dict[tuple[int, int], Cell] = {}
        self._sorted_by, self._descending = "", False
        describe(self, "Shelf", "")
        self.setFont(theme.font(12))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.headings = Headings(self)
        self.setHorizontalHeader(self.headings)
        self.headings.sectionClicked.connect(self.sort_by)

    @property
    def selected(self) -> list[str]:
        return [self.keys[place] for place in sorted(index.row() for index in self.selectionModel().selectedRows())]

    def select(self, keys: Sequence[str]) -> None:
        flags, model = QItemSelectionModel.SelectionFlag, self.selectionModel()
        model.clearSelection()
        for key in keys:
            if key in self.keys:
                model.setCurrentIndex(self.model().index(self.keys.index(key), 0), flags.Select | flags.Rows)

    def show_rows(self, rows: Sequence[Row], columns: Sequence[Column], picture: tuple[int, int] | None) -> None:
        """Only the cells that changed are touched, and the selection follows its networks."""
        headings_change = [(each.title, each.sample) for each in columns] != [
            (each.title, each.sample) for each in self._columns
        ]
        settled = () if headings_change or rows is not self._rows else self._columns
        self._rows, self._columns = rows, columns
        self.headings.columns, self.headings.picture = columns, picture
        if headings_change:
            self._show_headings()
        rows, selected = self._in_order(), self.selected
        keys, self.keys = self.keys, [row.key for row in rows]
        if keys != self.keys:
            self.selectionModel().clearSelection()
            self.setRowCount(len(rows))
            self._cells = {place: cell for place, cell in self._cells.items() if place[0] < len(rows)}
            self.select(selected)
        for place, column in enumerate(columns):
            if keys != self.keys or not any(column is each for each in settled):
                self._show_column(place, rows)

    def _show_column(self, place: int, rows: Sequence[Row]) -> None:
        column = self._columns[place]
        for line, row in enumerate(rows):
            if (cell := column.cell(row)) != self._cells.get((line, place)):
                self._cells[line, place] = cell
                item = self.item(line, place) or self._new_item(line, place)
                item.setText(cell.text)
                item.setForeground(QColor(cell.colour))
                item.setToolTip(tooltip(cell.tip))

    def sort_by(self, place: int) -> None:
        """Names go from A to Z first, and figures from the largest down. Sorting again turns the order round."""
        column = self._columns[place]
        self._descending = not self._descending if column.title == self._sorted_by else column.align == RIGHT
        self._sorted_by = column.title
        self._show_headings()
        self.show_rows(list(self._rows), self._columns, self.headings.picture)

    def sort_entries(self) -> dict[str, Callable[[], object]]:
        return {each.title: partial(self.sort_by, place) for place, each in enumerate(self._columns)}

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = Qt.Key
        if event.key() in (keys.Key_Return, keys.Key_Enter, keys.Key_Delete, keys.Key_F2):
            self.key_pressed.emit(event.key())
        elif event.key() == keys.Key_Space:
            event.ignore()  # it trains and pauses, here as everywhere
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _in_order(self) -> list[Row]:
        live, *kept = self._rows
        column = next((each for each in (*self._columns, *FIGURES) if each.title == self._sorted_by), None)
        if column is None:
            return [live, *reversed(kept)]
        orders = {row: column.cell(row).order for row in kept}
        known = sorted((row for row in kept if orders[row] is not None), key=orders.__getitem__)
        return [live, *(reversed(known) if self._descending else known), *(row for row in kept if orders[row] is None)]

    def _new_item(self, line: int, place: int) -> QTableWidgetItem:
        item = QTableWidgetItem()
        item.setTextAlignment(self._columns[place].align)
        self.setItem(line, place, item)
        return item

    def _show_headings(self) -> None:
        selected, self._cells = self.selected, {}
        self.clearContents()
        self.setColumnCount(len(self._columns))
        for place, column in enumerate(self._columns):
            arrow = (" ↓" if self._descending else " ↑") * (column.title == self._sorted_by)
            item = QTableWidgetItem(column.title + arrow)
            item.setTextAlignment(column.align)
            item.setToolTip(tooltip(f"{column.tip} Click to sort."))
            self.setHorizontalHeaderItem(place, item)
        self._share_width()
        self.select(selected)

    def _share_width(self) -> None:
        spare = self.viewport().width() - sum(column.width for column in self._columns)
        for place, column in enumerate(self._columns):
            self.setColumnWidth(place, column.width + (min(max(0, spare), 2 * NAME_WIDTH) if column is NAME else 0))
