"""A confusion matrix: a row for each label, a column for each answer."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from goodgame.engine.arrays import Ints
from goodgame.ui import theme
from goodgame.ui.widgets.arrows import arrow
from goodgame.ui.widgets.backdrop import Backdrop
from goodgame.ui.widgets.basics import describe
from goodgame.ui.widgets.images import image_of, rgb
from goodgame.ui.widgets.lettering import CENTRE, RIGHT, write

HEAD = 15
SMALLEST_TEXT = 8
WIDEST = 440


class Matrix(QWidget):
    chosen = Signal(int, int)
    pointed = Signal(int, int)
    """Both give (label, answer)."""

    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.current: tuple[int, int] | None = None
        self._classes: tuple[str, ...] = ()
        self._counts: Ints = np.empty((0, 0), np.intp)
        self._backdrop = Backdrop()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        describe(self, "Confusion matrix", "Rows are labels and columns are answers. Click a cell to see its samples.")

    def show_counts(self, classes: tuple[str, ...], counts: Ints) -> None:
        self._classes, self._counts = classes, counts
        digits = len(f"{counts.max():,}")
        wide = max(28, 7 * digits, min(64, 7 * max(map(len, classes)) + 6))
        self.setFixedWidth(min(WIDEST, round(self._body().left()) + len(classes) * wide))
        self._backdrop.clear()
        self.update()

    def cell(self, label: int, answer: int) -> QRectF:
        body, size = self._body(), len(self._classes)
        wide, tall = body.width() / size, body.height() / size
        return QRectF(body.left() + answer * wide, body.top() + label * tall, wide, tall)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._classes:
            return
        with QPainter(self) as painter:
            self._backdrop.paint(painter, self, self._draw)
            painter.setPen(QPen(QColor(theme.TEXT), 2 if self.hasFocus() else 1))
            if self.current:
                painter.drawRect(self.cell(*self.current))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if place := self._place_at(event.position()):
            self.chosen.emit(*place)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if place := self._place_at(event.position()):
            self.pointed.emit(*place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        move = arrow(event)
        if any(move) and self._classes:
            places = np.add(self.current, move) % len(self._classes) if self.current else (0, 0)
            self.chosen.emit(*map(int, places))

    def _body(self) -> QRectF:
        left = 36 + min(60, 7 * max(map(len, self._classes)))
        return QRectF(left, HEAD, self.width() - left - 1, self.height() - HEAD - 1)

    def _place_at(self, point: QPointF) -> tuple[int, int] | None:
        if not self._classes or not self._body().adjusted(0, 0, -0.1, -0.1).contains(point):
            return None
        first = self.cell(0, 0)
        return int((point.y() - first.top()) / first.height()), int((point.x() - first.left()) / first.width())

    def _draw(self, painter: QPainter) -> None:
        self.paint_cells(painter)
        self._write_names(painter, max(int(min(11, self.cell(0, 0).height())), SMALLEST_TEXT))
        body = self._body()
        write(painter, QRectF(0, 0, body.left(), HEAD), "answer", colour=theme.FAINT, pixels=11)
        write(painter, QRectF(0, body.top(), 30, body.height()), "label", colour=theme.FAINT, pixels=11)

    def paint_cells(self, painter: QPainter) -> None:
        body, first, size = self._body(), self.cell(0, 0), len(self._classes)
        pixels = int(min(11, first.height()))
        painter.drawImage(body, self._shades())
        for place in range(1, size if first.height() > 5 else 0):
            corner = self.cell(place, place)
            painter.fillRect(QRectF(body.left(), corner.top(), body.width(), 1), QColor(theme.PANEL))
            painter.fillRect(QRectF(corner.left(), body.top(), 1, body.height()), QColor(theme.PANEL))
        if pixels >= SMALLEST_TEXT and first.width() > 0.58 * pixels * len(f"{self._counts.max():,}"):
            for label, answer in np.argwhere(self._counts).tolist():
                text = f"{self._counts[label, answer]:,}"
                write(painter, self.cell(label, answer).translated(0, 0.5), text, CENTRE, theme.TEXT, pixels)

    def _shades(self) -> QImage:
        """Right answers by their share of the class; wrong ones against the commonest mistake, so that they show."""
        is_right = np.eye(len(self._counts), dtype=np.bool_)
        wrong = np.where(is_right, 0, self._counts)
        of_class = self._counts / self._counts.sum(axis=1, keepdims=True).clip(1)
        of_commonest = wrong / max(1, int(wrong.max()))
        emphasised = (0.8 if theme.palette.is_dark else 0.6) * of_commonest**0.85
        shares = np.where(is_right, 0.4 * of_class, emphasised)
        colours = np.where(is_right[..., None], rgb(theme.palette.positive), rgb(theme.palette.negative))
        return image_of((rgb(theme.WELL) + shares[..., None] * (colours - rgb(theme.WELL))).astype(np.uint8))

    def _write_names(self, painter: QPainter, pixels: int) -> None:
        """Where the cells are small, only every so many have their name."""
        body, first = self._body(), self.cell(0, 0)
        down, across = int(np.ceil(pixels / max(0.01, first.height()))), int(np.ceil(12 / max(0.01, first.width())))
        for place, name in enumerate(self._classes):
            cell = self.cell(place, place)
            if place % down == 0:
                write(painter, QRectF(28, cell.top(), body.left() - 33, cell.height()), name, RIGHT, pixels=pixels)
            if place % across == 0:
                spare = (across - 1) * cell.width() / 2
                write(painter, QRectF(cell.left() - spare, 0, across * cell.width(), HEAD), name, CENTRE, pixels=11)
