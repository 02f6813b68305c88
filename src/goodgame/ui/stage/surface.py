"""The decision surface of a network with two inputs: its answer at every point of the plane."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.engine.scoring import predict
from goodgame.session.sample import Sample
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.stage.ranges import input_ranges, target_ranges
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.jobs import Job
from goodgame.ui.widgets.basics import describe
from goodgame.ui.widgets.images import image_of, rgb
from goodgame.ui.widgets.lettering import LEFT, RIGHT, amount, write

RESOLUTION = 96
BORDER_SHARE = 0.24
MOST_POINTS = 400


class DecisionSurface(Panel):
    watches = (Field.NETWORK, Local.SAMPLE, Field.DATASET, Local.PALETTE, Local.WALK)

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self._image: QImage | None = None
        self._job = Job[Floats](self, link, self._take, share=0.3)
        describe(
            self,
            "Decision surface",
            "The network's answer for every pair of inputs (the first across, the second up), under the table's rows. "
            "A single output goes from the negative colour at its lowest, through grey, to the positive. "
            "Click or drag to try a point.",
        )

    def refresh(self, changes: Changes) -> None:
        if self.link.snapshot.network.sizes[0] == 2 and changes != {Local.SAMPLE}:
            self._job.ask(theme.palette, partial(_answers, extent=self._extent()), self.link.walk.network)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        snapshot = self.link.snapshot
        if snapshot.network.sizes[0] != 2:
            return
        rows = snapshot.dataset.train.spread(MOST_POINTS)
        colours = self._colours(rows.targets_for(snapshot.network))
        radius = 6 if len(rows) < 30 else 3
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            if self._image:
                painter.drawImage(QRectF(self.rect()), self._image)
            self._label_axes(painter)
            painter.setPen(QPen(QColor(theme.TEXT), radius / 4))
            for inputs, colour in zip(rows.inputs, colours.astype(int).tolist(), strict=True):
                painter.setBrush(QColor(*colour))
                painter.drawEllipse(self._point(inputs), radius, radius)
            painter.setPen(QPen(QColor(theme.GOLD), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(self._point(self.link.shown.sample.inputs), 10, 10)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        low, high = self._extent()
        shares = np.clip([event.position().x() / self.width(), 1 - event.position().y() / self.height()], 0, 1)
        self.link.shown.sketch(Sample((low + shares * (high - low)).astype(np.float32)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.link.shown.draw(self.link.shown.sample, "Set the inputs")

    def _label_axes(self, painter: QPainter) -> None:
        dataset = self.link.snapshot.dataset
        low, high = input_ranges(dataset)
        names = dataset.input_names or ("x1", "x2")
        across, up = (f"{name[:14]}: {amount(low[at])} to {amount(high[at])}" for at, name in enumerate(names))
        write(painter, QRectF(5, 2, self.width() - 10, 14), f"↑ {up}", LEFT, theme.TEXT, 11)
        write(painter, QRectF(5, self.height() - 16, self.width() - 10, 14), f"{across} →", RIGHT, theme.TEXT, 11)

    def _colours(self, outputs: Floats) -> Floats:
        """Of predicted numbers, the first gives the colour, by its place in that column's range."""
        dataset = self.link.snapshot.dataset
        if dataset.train.task.has_right_answers:
            return _colours(outputs)
        low, high = target_ranges(dataset)[:, 0]
        return _colours((outputs[:, :1] - low) / (high - low))

    def _extent(self) -> Floats:
        low, high = input_ranges(self.link.snapshot.dataset)
        return np.array([low - BORDER_SHARE * (high - low), high + BORDER_SHARE * (high - low)], np.float32)

    def _point(self, inputs: np.ndarray) -> QPointF:
        low, high = self._extent()
        across, up = np.clip((inputs - low) / (high - low), 0, 1)
        return QPointF(across * self.width(), (1 - up) * self.height())

    def _take(self) -> None:
        if (outputs := self._job.result) is not None:
            colours = 0.6 * self._colours(outputs) + 0.4 * rgb(theme.palette.paper)
            self._image = image_of(colours.astype(np.uint8).reshape(RESOLUTION, RESOLUTION, 3))
        self.update()


def _answers(network: Network, extent: Floats) -> Floats:
    shares = (np.arange(RESOLUTION, dtype=np.float32) + 0.5) / RESOLUTION
    plane = np.stack(np.meshgrid(shares, shares[::-1]), axis=-1).reshape(-1, 2)
    return np.nan_to_num(predict(network, extent[0] + plane * (extent[1] - extent[0])))


def _colours(outputs: Floats) -> Floats:
    """One output runs from the negative colour at 0 to the positive at 1; of several, the winner gives its colour."""
    if outputs.shape[1] == 1:
        signed = np.clip(2 * outputs - 1, -1, 1)
        strong = np.where(signed > 0, rgb(theme.palette.positive), rgb(theme.palette.negative))
        colours = np.abs(signed) * strong + (1 - np.abs(signed)) * rgb(theme.FAINT)
    else:
        palette = np.array([rgb(colour) for colour in theme.CLASS_COLOURS])
        sure = np.clip(outputs.max(axis=1, keepdims=True), 0, 1)
        colours = sure * palette[outputs.argmax(axis=1) % len(palette)] + (1 - sure) * rgb(theme.palette.paper)
    return np.asarray(colours, np.float32)
