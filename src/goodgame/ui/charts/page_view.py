"""A page with a box and a label on each of its characters."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QMarginsF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QWidget

from goodgame.data.pages.page import Box, Page
from goodgame.ui import theme
from goodgame.ui.widgets import trackpad
from goodgame.ui.widgets.basics import describe
from goodgame.ui.widgets.images import image_of
from goodgame.ui.widgets.lettering import CENTRE, rounded_box, write

GUTTER = 34
"""The room on the left for the rows' buttons."""
MOST_ZOOM = 8


class PageView(QWidget):
    chosen = Signal(object)
    """The indices of a character or of a whole row."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._page: Page | None = None
        self._image, self._boxes, self._written = QImage(), list[QRectF](), QRectF()
        self._signs: Sequence[tuple[str, QRectF]] = ()
        self._zoom, self._focus = 1.0, QPointF(0.5, 0.5)
        self._tags: Sequence[tuple[str, str]] = ()
        self._selected: Sequence[int] = ()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(320, 180)
        tip = "Click a character to put it on the stage, or a row's arrow to choose the row."
        describe(self, "Page", f"{tip} The wheel or a pinch zooms.")

    def show_page(self, page: Page) -> None:
        self._page, self._zoom = page, 1.0
        self._image = QImage() if page.preview is None else image_of(page.preview)
        self._boxes = [_rectangle(each.box) for each in page.characters]
        self._signs = [(sign.kind, _rectangle(sign.box)) for each in page.characters for sign in each.signs]
        boxes = np.array([each.box for each in page.characters])
        heights = boxes[:, 3] - boxes[:, 1]
        margin = 0.6 * float(np.median(heights))
        self._written = QRectF(QPointF(*boxes[:, :2].min(axis=0)), QPointF(*boxes[:, 2:].max(axis=0)))
        for _, box in self._signs:
            self._written = self._written.united(box)
        self._written += QMarginsF(margin, margin, margin, margin)

    def show_tags(self, tags: Sequence[tuple[str, str]], selected: Sequence[int]) -> None:
        """Each character's text and colour. One without text is left out, and is shaded."""
        self._tags, self._selected = tags, selected
        self.update()

    def box(self, index: int) -> QRectF:
        return self._transform().mapRect(self._boxes[index])

    def row_button(self, row: range) -> QRectF:
        first = self.box(row[0])
        height = min(24.0, first.height() + 4)
        return QRectF(5, first.center().y() - height / 2, GUTTER - 10, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.BACKGROUND)
            if self._page is None:
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self._transform().mapRect(QRectF(0, 0, *self._page.size)), self._image)
            size = int(np.clip(np.median([self.box(index).height() for index in range(len(self._boxes))]) / 3, 9, 18))
            for index, (text, colour) in enumerate(self._tags):
                box, is_selected = self.box(index) + QMarginsF(2, 2, 2, 2), index in self._selected
                edge = theme.palette.accent if is_selected else theme.FAINT
                rounded_box(painter, box, 3, theme.faded(theme.palette.accent, 0.35 * is_selected), edge)
                if text:
                    width = min(8 * size, size * (0.5 + 0.68 * len(text)))
                    tag = QRectF(box.left(), box.top() - size - 2, width, size + 3)
                    rounded_box(painter, tag, 3, theme.PANEL, edge)
                    write(painter, tag, text, CENTRE, colour, size, bold=True)
                else:
                    rounded_box(painter, box, 3, theme.faded(theme.PANEL, 0.6), edge)
            for sign, box in self._signs:
                box = self._transform().mapRect(box) + QMarginsF(2, 2, 2, 2)
                rounded_box(painter, box, 3, theme.faded(theme.PANEL, 0), theme.FAINT)
                tag = QRectF(box.center().x() - size / 2, box.top() - size - 5, size, size + 3)
                rounded_box(painter, tag, 3, theme.PANEL, theme.FAINT)
                write(painter, tag, sign, CENTRE, theme.TEXT, size, bold=True)
            painter.fillRect(0, 0, GUTTER, self.height(), theme.PANEL)
            for row in self._page.rows:
                is_selected = list(row) == list(self._selected)
                rounded_box(painter, self.row_button(row), 4, theme.palette.accent if is_selected else theme.CONTROL)
                write(painter, self.row_button(row), "→", CENTRE, theme.BACKGROUND if is_selected else theme.TEXT)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._page is None:
            return
        point = event.position()
        if point.x() < GUTTER:
            places = {row: self.row_button(row) for row in self._page.rows}
        else:
            places = {range(at, at + 1): self.box(at) + QMarginsF(6, 14, 6, 6) for at in range(len(self._boxes))}
        hits = [indices for indices, place in places.items() if place.contains(point)]
        nearest = min(hits, key=lambda each: (places[each].center() - point).manhattanLength(), default=range(0))
        self.chosen.emit(nearest)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not trackpad.pans(event):
            self._look(1.25 ** (event.angleDelta().y() / 120), event.position())
        elif self._zoom > 1:  # the page moves against the point about which it is enlarged
            focus = QPointF(self._focus.x() * self.width(), self._focus.y() * self.height())
            self._look(1, focus - QPointF(event.pixelDelta()) / (self._zoom - 1))

    def event(self, event: QEvent) -> bool:
        if pinch := trackpad.as_pinch(event):
            self._look(1 + pinch.value(), pinch.position())
            return True
        return super().event(event)

    def _look(self, factor: float, about: QPointF) -> None:
        self._zoom = float(np.clip(self._zoom * factor, 1, MOST_ZOOM))
        self._focus = QPointF(*np.clip([about.x() / self.width(), about.y() / self.height()], 0, 1).tolist())
        self.update()

    def _transform(self) -> QTransform:
        """From the picture to the widget: the writing fills the room, and is then enlarged about the pointer."""
        room = QRectF(self.rect()).adjusted(GUTTER, 0, 0, 0)
        scale = min(room.width() / self._written.width(), room.height() / self._written.height())
        shift = room.center() - self._written.center() * scale
        focus = QPointF(self._focus.x() * self.width(), self._focus.y() * self.height())
        shift = focus + (shift - focus) * self._zoom
        return QTransform(scale * self._zoom, 0, 0, scale * self._zoom, shift.x(), shift.y())


def _rectangle(box: Box) -> QRectF:
    return QRectF(QPointF(*box[:2]), QPointF(*box[2:]))
