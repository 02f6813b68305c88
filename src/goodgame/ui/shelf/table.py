"""The shelf as a sortable table: each network's figures, or its answers to the stored samples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from goodgame.data.dataset import Dataset
from goodgame.engine.analysis.differences import differing_settings, setting_text
from goodgame.engine.network import Network
from goodgame.engine.passes import neuron_values
from goodgame.engine.samples import as_floats
from goodgame.engine.tasks import CLASSES, NUMBERS, SWITCHES, Task
from goodgame.files.names import natural_order
from goodgame.session.sample import Sample
from goodgame.ui import theme
from goodgame.ui.shelf.rows import LIVE, Row
from goodgame.ui.widgets.basics import DELETE_KEYS, describe, tooltip
from goodgame.ui.widgets.images import paint_sample
from goodgame.ui.widgets.lettering import LEFT, RIGHT, amount, answer_text

ROW_HEIGHT = 21
THUMBNAIL = 22
NAME_WIDTH = 120
LONG_SHAPE = 80
"""The extra width that a shape with filters needs."""
Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Cell:
    text: str = "–"
    order: Any = None
    """What it is sorted by. Cells without it come last."""
    colour: str = field(default_factory=lambda: theme.TEXT)
    tip: str = ""


@dataclass(frozen=True)
class ShelfColumn:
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
    if row.figure is None:
        return Cell("–" if row.fits else "other data", colour=theme.MUTED, tip=row.remark)
    score, tip = row.score, ""
    if score and score.task.has_right_answers:
        tip = f"{score.hits:,} of {score.samples:,}{', those of its classes' * row.is_partial}"
    colour = theme.TEXT if row.is_current else theme.MUTED
    return Cell(f"{'*' * row.is_partial}{row.figure_text}", row.figure, colour, tip)


def _weakest(row: Row) -> Cell:
    if row.weakest is None:
        return Cell(colour=theme.MUTED)
    return Cell(text := "{} · {:.1%}".format(*row.weakest), row.weakest[1], theme.MUTED, text)


def _rmse(row: Row) -> Cell:
    return Cell(amount(row.score.rmse), row.score.rmse) if row.score else Cell(colour=theme.MUTED)


NAME = ShelfColumn("Network", "The one on the stage stays at the top.", NAME_WIDTH, _name, LEFT)
SHAPE = ShelfColumn("Shape", "The size of each layer.", 128, _shape, LEFT)
SIZES = (
    NAME,
    SHAPE,
    ShelfColumn("Parameters", "Weights and biases.", 84, lambda row: Cell(f"{row.parameters:,}", row.parameters)),
    ShelfColumn("Seen", "Samples that it has been trained on.", 68, _seen),
)
ACCURACY = ShelfColumn("Accuracy", "On the samples that your score is measured on.", 72, _accuracy)
FIGURES: dict[Task, tuple[ShelfColumn, ...]] = {
    CLASSES: (*SIZES, ACCURACY, ShelfColumn("Weakest", "The class that it gets right least often.", 72, _weakest)),
    SWITCHES: (*SIZES, ACCURACY),
    NUMBERS: (*SIZES, replace(ACCURACY, title="Fit"), ShelfColumn("RMSE", "Its typical error.", 72, _rmse)),
}


def differences_column(live: Row) -> ShelfColumn:
    def cell(row: Row) -> Cell:
        if row.settings is None or live.settings is None or row.key == LIVE:
            return Cell("", colour=theme.MUTED)
        parts = [setting_text(row.settings, name) for name in differing_settings(row.settings, live.settings)]
        text = ", ".join(parts)
        brief = text if len(parts) < 3 else f"{len(parts)} settings"
        return Cell(brief or "same settings", text, theme.TEXT if text else theme.FAINT, text)

    return ShelfColumn("Differs by", "Its settings that are not those of the live network.", 150, cell, LEFT)


def answers(networks: Mapping[str, Network], samples: Sequence[Sample], dataset: Dataset) -> dict[str, list[Cell]]:
    """What each network says to each sample. An answer that goes against the sample's label is marked."""
    inputs = np.array([as_floats(sample.inputs) for sample in samples])
    with np.errstate(all="ignore"):
        outputs = {key: neuron_values(network, inputs)[-1] for key, network in networks.items()}
    return {
        key: [_answer(network, sample, row, dataset) for sample, row in zip(samples, outputs[key], strict=True)]
        for key, network in networks.items()
    }


def _answer(network: Network, sample: Sample, outputs: Any, dataset: Dataset) -> Cell:
    if sample.is_blank:
        return Cell(colour=theme.MUTED)
    if not dataset.train.task.has_right_answers:
        text, order, is_wrong = answer_text(NUMBERS, outputs, network.classes), tuple(outputs.tolist()), False
    elif not dataset.train.task.has_classes:
        text, order = " ".join(f"{value:.2f}" for value in outputs), tuple(outputs.tolist())
        is_wrong = sample.targets is not None and not SWITCHES.marks(outputs[None], sample.targets[None])[0]
    else:
        name, sure = network.classes[int(outputs.argmax())], float(outputs.max())
        text, order, is_wrong = f"{name} · {sure:.0%}", (natural_order(name), sure), sample.label not in (None, name)
    return Cell(text, order, theme.palette.negative if is_wrong else theme.TEXT, f"{text}{', wrong' * is_wrong}")


class ShelfModel(QAbstractTableModel):
    """The first row, which is the live network, stays at the top however the others are sorted."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[Row] = []
        self.columns: Sequence[ShelfColumn] = ()
        self._sorted_by, self._descending = "", False

    def show(self, rows: Sequence[Row], columns: Sequence[ShelfColumn]) -> None:
        live, *kept = rows
        if column := next((each for each in (*columns, *SIZES, ACCURACY) if each.title == self._sorted_by), None):
            known = [row for row in kept if column.cell(row).order is not None]
            known.sort(key=lambda row: column.cell(row).order, reverse=self._descending)
            kept = known + [row for row in kept if row not in known]
        if _outline([live, *kept], columns) == _outline(self.rows, self.columns):
            self.rows, self.columns = [live, *kept], columns
            self.dataChanged.emit(self.index(0, 0), self.index(len(kept), len(columns) - 1))
        else:
            self.beginResetModel()
            self.rows, self.columns = [live, *kept], columns
            self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if 0 <= column < len(self.columns):
            self._sorted_by, self._descending = self.columns[column].title, order == Qt.SortOrder.DescendingOrder
            self.show(self.rows, self.columns)

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        column, row = self.columns[index.column()], self.rows[index.row()]
        return CELL_ROLES[role](column, row) if role in CELL_ROLES else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if orientation == Qt.Orientation.Vertical or section >= len(self.columns):
            return None
        column = self.columns[section]
        answers: dict[int, object] = {
            Role.DisplayRole: column.title + (" ↓" if self._descending else " ↑") * (column.title == self._sorted_by),
            Role.ToolTipRole: tooltip(f"{column.tip} Click to sort."),
            Role.TextAlignmentRole: column.align,
            Role.InitialSortOrderRole: int(column.align == RIGHT),  # figures begin with the largest
        }
        return answers.get(role)


CELL_ROLES: dict[int, Callable[[ShelfColumn, Row], object]] = {
    Role.DisplayRole: lambda column, row: column.cell(row).text,
    Role.ForegroundRole: lambda column, row: QColor(column.cell(row).colour),
    Role.ToolTipRole: lambda column, row: tooltip(column.cell(row).tip),
    Role.TextAlignmentRole: lambda column, row: column.align,
}


def _outline(rows: Sequence[Row], columns: Sequence[ShelfColumn]) -> object:
    return [row.key for row in rows], [(column.title, column.sample) for column in columns]


class Headings(QHeaderView):
    """The column of a stored picture is headed by that picture."""

    def __init__(self, parent: QWidget, shelf: ShelfModel) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._shelf = shelf
        self.picture: tuple[int, int] | None = None
        self.setProperty("role", "compact")
        self.setFixedHeight(THUMBNAIL + 2)
        self.setSectionsClickable(True)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def paintSection(self, painter: QPainter, area: QRect, place: int) -> None:
        if (sample := self._shelf.columns[place].sample) and self.picture:
            painter.fillRect(area, QColor(theme.PANEL))
            square = QRectF(area.center().x() - THUMBNAIL / 2, area.top(), THUMBNAIL, THUMBNAIL)
            paint_sample(painter, square, sample.inputs, self.picture)
        else:
            super().paintSection(painter, area, place)


class ShelfTable(QTableView):
    key_pressed = Signal(int)
    """Return, Delete or F2."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.networks = ShelfModel(self)
        self.headings = Headings(self, self.networks)
        self.setHorizontalHeader(self.headings)
        self.setModel(self.networks)
        self.setSortingEnabled(True)
        self.headings.setSortIndicatorShown(False)  # the title has an arrow, which takes less room
        self.headings.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._selected_before: list[str] = []
        self.networks.modelAboutToBeReset.connect(self._note_selection)
        self.networks.modelReset.connect(self._lay_out)
        describe(self, "Shelf", "")
        self.setProperty("role", "compact")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)

    @property
    def selected(self) -> list[str]:
        places = sorted(index.row() for index in self.selectionModel().selectedRows())
        return [self.networks.rows[place].key for place in places]

    def select(self, keys: Sequence[str]) -> None:
        flags = QItemSelectionModel.SelectionFlag
        self.clearSelection()
        for place, row in enumerate(self.networks.rows):
            if row.key in keys:
                self.selectionModel().setCurrentIndex(self.networks.index(place, 0), flags.Select | flags.Rows)

    def sort_entries(self) -> dict[str, Callable[[], object]]:
        return {each.title: partial(self._sort_by, place) for place, each in enumerate(self.networks.columns)}

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = Qt.Key
        if event.key() in DELETE_KEYS:
            self.key_pressed.emit(keys.Key_Delete)
        elif event.key() in (keys.Key_Return, keys.Key_Enter, keys.Key_F2):
            self.key_pressed.emit(event.key())
        elif event.key() == keys.Key_Space:
            event.ignore()  # it trains and pauses, here as everywhere
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _sort_by(self, place: int) -> None:
        """As a click on the heading does: figures from the largest down, and the other way round the second time."""
        was_descending = self.headings.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        is_again = place == self.headings.sortIndicatorSection()
        self.sortByColumn(
            place, Qt.SortOrder(not was_descending if is_again else self.networks.columns[place].align == RIGHT)
        )

    def _note_selection(self) -> None:
        self._selected_before = self.selected

    def _lay_out(self) -> None:
        self._share_width()
        self.select(self._selected_before)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._share_width()

    def _share_width(self) -> None:
        self.verticalHeader().setDefaultSectionSize(max(ROW_HEIGHT, theme.scaled(ROW_HEIGHT - 3)))
        spare = self.viewport().width() - sum(theme.scaled(column.width) for column in self.networks.columns)
        for_shape = min(max(0, spare) // 2, LONG_SHAPE)
        extra = {SHAPE: for_shape, NAME: min(max(0, spare) - for_shape, 2 * NAME_WIDTH)}
        for place, column in enumerate(self.networks.columns):
            self.setColumnWidth(place, theme.scaled(column.width) + extra.get(column, 0))
