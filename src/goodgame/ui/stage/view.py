"""A picture of a network at work on one sample. It only shows; `Stage` adds the gestures."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from goodgame.data.dataset import Dataset
from goodgame.engine.network import Network
from goodgame.session.sample import Sample
from goodgame.ui import theme
from goodgame.ui.stage.drawing import notes, painting
from goodgame.ui.stage.drawing.maps import paint_maps
from goodgame.ui.stage.drawing.outputs import paint_outputs
from goodgame.ui.stage.frame import Frame
from goodgame.ui.stage.geometry import StageGeometry, Viewpoint
from goodgame.ui.stage.ranges import input_ranges
from goodgame.ui.state.shown import sample_passes
from goodgame.ui.widgets.backdrop import Backdrop
from goodgame.ui.widgets.lettering import rounded_box

LEAST_MAGNIFIED = (600, 320)
"""A view is magnified only while its `room` stays at least this large."""


class Scene(NamedTuple):
    """What a view is to show. `Frame` and `StageGeometry` explain the fields."""

    network: Network
    sample: Sample
    dataset: Dataset
    is_fleeting: bool = False
    dropout: float = 0
    dead: frozenset[int] = frozenset()
    with_gutters: bool = False


class NetworkView(QWidget):
    with_tray = False
    with_slots = True

    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.viewpoint = Viewpoint()
        self._scene: Scene | None = None
        self._frame: Frame | None = None
        self._geometry: tuple[object, StageGeometry] | None = None
        self._backdrop = Backdrop(lambda: theme.BACKGROUND)
        self._painted: object = None
        self._text_scale = theme.scale
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @property
    def magnification(self) -> float:
        """A larger text size magnifies the whole picture. Its geometry is multiplied by this to give pixels."""
        most = min(self.width() / LEAST_MAGNIFIED[0], self.height() / LEAST_MAGNIFIED[1])
        return max(1, min(self._text_scale, most))

    @property
    def room(self) -> QSize:
        """The size of the view before it is magnified."""
        return self.size() / self.magnification

    def follow_text_size(self) -> None:
        self._text_scale = theme.scale

    def set_scene(self, scene: Scene) -> None:
        if self._scene != scene:
            self._scene, self._frame = scene, None
            self.update()

    def frame(self) -> Frame | None:
        """The scene with its forward pass and its places, worked out at most once for each."""
        if self._scene is None:
            return None
        network, sample, dataset, is_fleeting, dropout, dead, with_gutters = self._scene
        geometry = self._geometry_for(network, dataset, with_gutters)
        if self._frame is None or self._frame.geometry is not geometry:
            self._frame = Frame(sample_passes(network, sample, dropout), sample, dataset, geometry, is_fleeting, dead)
        return self._frame

    @property
    def shown(self) -> Frame:
        """The same, for a view that is known to have a scene."""
        frame = self.frame()
        assert frame is not None
        return frame

    def paintEvent(self, event: QPaintEvent) -> None:
        """The network goes onto an image first, because Qt draws lines slowly where a child widget covers some."""
        frame = self.frame()
        if self._painted != (frame, self.magnification):
            self._painted = (frame, self.magnification)
            self._backdrop.clear()
        with theme.using(theme.palette), QPainter(self) as painter:
            self._backdrop.paint(painter, self, self.paint_network)
            painter.scale(self.magnification, self.magnification)
            if frame:
                self.paint_inputs(painter, frame)
                self.paint_notes(painter, frame)

    def paint_network(self, painter: QPainter) -> None:
        painter.scale(self.magnification, self.magnification)
        if frame := self._frame:
            if frame.geometry.picture:
                card = QRectF(*frame.geometry.card).adjusted(-1.5, -1.5, 0.5, 0.5)
                rounded_box(painter, card, 7, theme.CARD, theme.BORDER)
            self.paint_layers(painter, frame)

    def paint_layers(self, painter: QPainter, frame: Frame) -> None:
        painting.paint_wires(painter, frame)
        paint_maps(painter, frame)
        painting.paint_hidden(painter, frame)
        paint_outputs(painter, frame)

    def paint_inputs(self, painter: QPainter, frame: Frame) -> None:
        if frame.geometry.picture:
            painting.paint_pixels(painter, frame.geometry.cells[0], -frame.values[0])
        else:
            painting.paint_table_inputs(painter, frame, input_ranges(frame.dataset))

    def paint_notes(self, painter: QPainter, frame: Frame) -> None:
        notes.paint_headings(painter, frame, self.accessibleName())

    def _geometry_for(self, network: Network, dataset: Dataset, with_gutters: bool) -> StageGeometry:
        size, picture = (self.room.width(), self.room.height()), dataset.train.picture
        key = (network.layout, network.classes, picture, size, self.viewpoint, with_gutters, self.with_slots)
        if self._geometry is None or self._geometry[0] != key:
            name_width = QFontMetrics(theme.exact_font(12, bold=True)).horizontalAdvance(max(network.classes, key=len))
            options = (self.viewpoint, self.with_tray, with_gutters, self.with_slots)
            self._geometry = (key, StageGeometry(network.layout, picture, size, name_width, *options))
        return self._geometry[1]
