"""One layer's map: a dot for each sample, and a ring with a trail for the sample on the stage."""

from collections import deque

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.layers import layer_name
from goodgame.engine.analysis.neighbours import NeighbourMap
from goodgame.engine.analysis.projection import Projection
from goodgame.engine.arrays import Floats
from goodgame.engine.samples import NO_CLASS
from goodgame.ui import theme
from goodgame.ui.stage.cells import boxes
from goodgame.ui.stage.drawing.batches import draw_rectangles
from goodgame.ui.widgets.arrows import arrow
from goodgame.ui.widgets.backdrop import Backdrop
from goodgame.ui.widgets.basics import describe
from goodgame.ui.widgets.images import paint_sample
from goodgame.ui.widgets.lettering import CENTRE, RIGHT, class_colour, fitting, percent, rounded_box, write

HEAD = 20
PADDING = 7
REACH = 12
TRAIL = 40
MOST_NAMED = 20
SLACK = 0.05
PREVIEW = 42
BADGE = 15
TIP = "The samples as this layer sees them, laid out by PCA or by neighbours and stretched to fill the frame."


class Scatter(QWidget):
    chosen = Signal(int)
    """A row of the projection's samples."""

    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.projection: Projection | None = None
        self._limits: Floats = np.zeros((2, 2), np.float32)
        """The lowest x and y in view, and the highest."""
        self._trail: deque[Floats] = deque(maxlen=TRAIL)
        self._backdrop = Backdrop()
        self._pointed: int | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        describe(self, "Map", TIP)

    @property
    def marker(self) -> QPointF | None:
        """Where the stage's sample is. One that lies beyond all the others stays at the edge."""
        return QPointF(*self.on_screen(self._trail[-1][None])[0].tolist()) if self._trail else None

    def show_projection(self, projection: Projection) -> None:
        needed = np.array([projection.points.min(axis=0), projection.points.max(axis=0)])
        margins = (needed - self._limits) * [[1], [-1]] / np.maximum(needed[1] - needed[0], 1e-20)
        if not ((margins >= 0) & (margins < 3 * SLACK)).all():  # the frame holds still while the dots fit it well
            self._limits = needed + np.maximum(needed[1] - needed[0], 1e-6) * np.array([[-SLACK], [SLACK]], np.float32)
        if self.projection is None or projection.samples is not self.projection.samples:
            self._pointed = None
        self.projection = projection
        self._backdrop.clear()
        self.setAccessibleName(f"Map of {layer_name(projection.network, projection.layer)}")
        self.update()

    def mark(self, point: Floats | None, continues: bool) -> None:
        if point is None or not continues:
            self._trail.clear()
        if point is not None:
            self._trail.append(point)
        self.update()

    def on_screen(self, points: Floats) -> Floats:
        shares = np.clip((points - self._limits[0]) / np.maximum(self._limits[1] - self._limits[0], 1e-20), 0, 1)
        size = [self.width() - 2 * PADDING, HEAD + PADDING - self.height()]
        return np.asarray([PADDING, self.height() - PADDING] + shares * size, np.float32)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._backdrop.paint(painter, self, self.paint_map)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if (marker := self.marker) is not None:
                painter.setPen(QPen(theme.faded(theme.TEXT, 0.7), 1))
                painter.drawPolyline([QPointF(*point) for point in self.on_screen(np.array(self._trail)).tolist()])
                painter.setBrush(Qt.BrushStyle.NoBrush)  # a class's badge shows through the ring
                for colour, width in ((theme.BACKGROUND, 5), (theme.TEXT, 2.4)):
                    painter.setPen(QPen(QColor(colour), width))
                    painter.drawEllipse(marker, 8, 8)
            if self.projection and self._pointed is not None and self._pointed < len(self.projection.rows):
                self._paint_preview(painter, self.projection, self._pointed)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (pointed := self._dot_at(event.position())) != self._pointed:
            self._pointed = pointed
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.projection and (dot := self._dot_at(event.position())) is not None:
            self.chosen.emit(int(self.projection.rows[dot]))

    def leaveEvent(self, event: QEvent) -> None:
        self._pointed = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """An arrow goes to the nearest sample in its direction."""
        move = arrow(event)
        if not any(move) or self.projection is None:
            return
        start = self.marker or QRectF(self.rect()).center()
        offsets = self.on_screen(self.projection.points) - [start.x(), start.y()]
        distances = np.hypot(*offsets.T)
        if len(ahead := np.flatnonzero((offsets @ move[::-1] > 0.7 * distances) & (distances > 2))):
            self.chosen.emit(int(self.projection.rows[ahead[distances[ahead].argmin()]]))

    def _dot_at(self, point: QPointF) -> int | None:
        if self.projection is None:
            return None
        distances = np.hypot(*(self.on_screen(self.projection.points) - [point.x(), point.y()]).T)
        return int(distances.argmin()) if distances.min() <= REACH else None

    def _paint_preview(self, painter: QPainter, shown: Projection, dot: int) -> None:
        x, y = self.on_screen(shown.points[dot][None])[0].tolist()
        left = x + 10 if x + PREVIEW + 12 < self.width() else x - PREVIEW - 10
        area = QRectF(left, max(2, y - PREVIEW - 6), PREVIEW, PREVIEW)
        paint_sample(painter, area, shown.samples.inputs[shown.rows[dot]], shown.samples.picture)
        painter.setPen(QColor(theme.TEXT))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(area)
        painter.drawEllipse(QPointF(x, y), 4, 4)

    def paint_map(self, painter: QPainter) -> None:
        rounded_box(painter, QRectF(self.rect()), 6, theme.BACKGROUND)
        if shown := self.projection:
            self._paint_dots(painter, shown)
            head, is_last = QRectF(8, 3, self.width() - 16, 16), shown.layer == len(shown.network.sizes) - 1
            name = layer_name(shown.network, shown.layer) + (" sums" if is_last else "")
            taken = write(painter, head, name, colour=theme.TEXT, pixels=11)
            kept, brief = f"{percent(shown.explained)} of its variance", f"{percent(shown.explained)} kept"
            if not shown.explained:
                kept, brief = "all samples alike", "all alike"
            elif isinstance(shown, NeighbourMap):
                kept, brief = f"{percent(shown.kept)} of neighbours", f"{percent(shown.kept)} kept"
            head.setLeft(head.left() + taken + 6)
            write(painter, head, fitting(head, 11, kept, brief, ""), RIGHT, pixels=11)

    def _paint_dots(self, painter: QPainter, shown: Projection) -> None:
        """Colours go by the network's classes, as in the other tabs. Other samples are grey."""
        spots, labels = self.on_screen(shown.points), shown.samples.labels_for(shown.network.classes)[shown.rows]
        side = int(min(max(0.45 * np.sqrt(self.width() * self.height() / len(spots)), 2), 6))
        dots = boxes(*np.rint(spots - side / 2).T, side, side)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setOpacity(0.7)
        draw_rectangles(painter, dots, labels, lambda at: painter.setBrush(class_colour(at)))
        painter.setOpacity(1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        present = np.unique(labels[labels != NO_CLASS]).tolist()
        if not 0 < len(present) <= MOST_NAMED:
            return
        middles = _apart(np.array([_median(spots[labels == label]) for label in present]))
        for label, middle in zip(present, middles.tolist(), strict=True):
            name = shown.network.classes[label]
            badge = QRectF(0, 0, min(70, 8 + 7 * len(name)), BADGE)
            badge.moveCenter(QPointF(*middle))
            rounded_box(painter, badge, 7, class_colour(label), theme.BACKGROUND)
            write(painter, badge, name, CENTRE, theme.BACKGROUND, 11, bold=True)


def _median(spots: Floats) -> Floats:
    """The upper median, which takes a fifth of the time of `np.median`."""
    return np.asarray(np.sort(spots, axis=0)[len(spots) // 2])


def _apart(centres: Floats) -> Floats:
    """Badges pushed just far enough from each other to be read."""
    for _ in range(6):
        offsets = centres[:, None] - centres
        distances = np.linalg.norm(offsets, axis=2, keepdims=True)
        centres = centres + (offsets * np.maximum(0, BADGE - distances) / (2 * distances + 1e-6)).sum(axis=1)
    return centres
