"""The decision surface of a network with two inputs: its answer at every point of the plane."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from goodgame.data.dataset import Dataset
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
            work = partial(surface_answers, extent=extent_of(self.link.snapshot.dataset))
            self._job.ask(theme.palette, work, self.link.walk.network)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        snapshot, area = self.link.snapshot, QRectF(self.rect())
        if snapshot.network.sizes[0] != 2:
            return
        with QPainter(self) as painter:
            paint_surface(painter, area, self._image, snapshot.network, snapshot.dataset)
            self._label_axes(painter)
            painter.setPen(QPen(QColor(theme.GOLD), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(surface_point(area, extent_of(snapshot.dataset), self.link.shown.sample.inputs), 10, 10)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        low, high = extent_of(self.link.snapshot.dataset)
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

    def _take(self) -> None:
        if (outputs := self._job.result) is not None:
            self._image = surface_image(outputs, self.link.snapshot.dataset)
        self.update()


def paint_surface(painter: QPainter, area: QRectF, image: QImage | None, network: Network, dataset: Dataset) -> None:
    """The answers, under a dot for each training row in the colour of its right answer."""
    rows, extent = dataset.train.spread(MOST_POINTS), extent_of(dataset)
    colours, radius = _colours(rows.targets_for(network), dataset), 6 if len(rows) < 30 else 3
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    if image:
        painter.drawImage(area, image)
    painter.setPen(QPen(QColor(theme.TEXT), radius / 4))
    for inputs, colour in zip(rows.inputs, colours.astype(int).tolist(), strict=True):
        painter.setBrush(QColor(*colour))
        painter.drawEllipse(surface_point(area, extent, inputs), radius, radius)


def extent_of(dataset: Dataset) -> Floats:
    low, high = input_ranges(dataset)
    return np.array([low - BORDER_SHARE * (high - low), high + BORDER_SHARE * (high - low)], np.float32)


def surface_point(area: QRectF, extent: Floats, inputs: np.ndarray) -> QPointF:
    across, up = np.clip((inputs - extent[0]) / (extent[1] - extent[0]), 0, 1).tolist()
    return QPointF(area.left() + across * area.width(), area.bottom() - up * area.height())


def surface_image(answers: Floats, dataset: Dataset) -> QImage:
    colours, side = 0.6 * _colours(answers, dataset) + 0.4 * rgb(theme.palette.paper), math.isqrt(len(answers))
    return image_of(colours.astype(np.uint8).reshape(side, side, 3))


def surface_answers(network: Network, extent: Floats, side: int = RESOLUTION) -> Floats:
    shares = (np.arange(side, dtype=np.float32) + 0.5) / side
    plane = np.stack(np.meshgrid(shares, shares[::-1]), axis=-1).reshape(-1, 2)
    return np.nan_to_num(predict(network, extent[0] + plane * (extent[1] - extent[0])))


def _colours(outputs: Floats, dataset: Dataset) -> Floats:
    """One output runs from the negative colour at 0 to the positive at 1; of several, the winner gives its colour."""
    if not dataset.train.task.has_right_answers:  # the first number gives the colour, by its place in its range
        low, high = target_ranges(dataset)[:, 0]
        outputs = (outputs[:, :1] - low) / (high - low)
    if outputs.shape[1] == 1:
        signed = np.clip(2 * outputs - 1, -1, 1)
        strong = np.where(signed > 0, rgb(theme.palette.positive), rgb(theme.palette.negative))
        colours = np.abs(signed) * strong + (1 - np.abs(signed)) * rgb(theme.FAINT)
    else:
        palette = np.array([rgb(colour) for colour in theme.CLASS_COLOURS])
        sure = np.clip(outputs.max(axis=1, keepdims=True), 0, 1)
        pure = palette[outputs.argmax(axis=1) % len(palette)]
        colours = sure * pure + (1 - sure) * rgb(theme.palette.paper)
    return np.asarray(colours, np.float32)
