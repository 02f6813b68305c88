"""The shelf as a table that can be sorted and selected from."""

from collections.abc import Callable, Sequence
from functools import partial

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

from goodgame.ui import theme
from goodgame.ui.shelf.columns import ACCURACY, NAME, NAME_WIDTH, SIZES, ShelfColumn
from goodgame.ui.shelf.rows import Row
from goodgame.ui.widgets.basics import DELETE_KEYS, describe, tooltip
from goodgame.ui.widgets.images import paint_sample
from goodgame.ui.widgets.lettering import LEFT, RIGHT

ROW_HEIGHT = 21
THUMBNAIL = 22
CELL_MARGINS = 12
WIDEST_COLUMN = 360
Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex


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
    Role.ForegroundRole: lambda column, row: QColor(getattr(theme.palette, column.cell(row).ink.value)),
    Role.ToolTipRole: lambda column, row: tooltip(column.cell(row).tip),
    Role.TextAlignmentRole: lambda column, row: column.align,
}


def _outline(rows: Sequence[Row], columns: Sequence[ShelfColumn]) -> object:
    return [(row.key, row.network.layout.shape) for row in rows], [(column.title, column.sample) for column in columns]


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
        self._measured: object = None
        self._text_widths: dict[str, int] = {}
        self.networks.dataChanged.connect(self._share_width)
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

    def whole_widths(self) -> list[int]:
        """How wide each column would have to be to show all of its cells whole."""
        rows, columns, metrics = self.networks.rows, self.networks.columns, self.fontMetrics()
        content = (_outline(rows, columns), [(row.name, row.settings) for row in rows], self.font())
        if content != self._measured:
            self._measured, self._text_widths = content, {}
            for column in (each for each in columns if each.align == LEFT):
                texts = {f"{column.title} ↓", *(column.cell(row).text for row in rows)}
                self._text_widths[column.title] = max(map(metrics.horizontalAdvance, texts)) + CELL_MARGINS
        return [min(self._text_widths.get(each.title, theme.scaled(each.width)), WIDEST_COLUMN) for each in columns]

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
        columns, whole = self.networks.columns, self.whole_widths()
        widths = [min(theme.scaled(column.width), needed) for column, needed in zip(columns, whole, strict=True)]
        # Spare room goes to the columns that are cut short, from the left, so names come first.
        for place, needed in enumerate(whole):
            widths[place] = min(needed, widths[place] + max(0, self.viewport().width() - sum(widths)))
        spare = min(max(0, self.viewport().width() - sum(widths)), 2 * NAME_WIDTH)
        for place, column in enumerate(columns):
            self.setColumnWidth(place, widths[place] + spare * (column is NAME))
