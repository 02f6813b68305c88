"""Paints the layers with filters: their weights, their maps, and what one spot of a map is made from."""

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from goodgame.engine.analysis.maps import MapSpot, maps_at, receptive_fields
from goodgame.engine.arrays import Floats
from goodgame.engine.layout import MAX_LAYERS
from goodgame.ui import theme
from goodgame.ui.stage.cells import KERNEL
from goodgame.ui.stage.drawing.painting import SMOOTH, outline
from goodgame.ui.stage.frame import Frame
from goodgame.ui.stage.geometry import StageGeometry
from goodgame.ui.widgets.images import paint_pictures, shares_of


def paint_maps(painter: QPainter, frame: Frame, reached: int = MAX_LAYERS) -> None:
    """All the maps of a pane share one scale, so brighter means larger. Layers past `reached` are blank."""
    for layer, panes in frame.geometry.panes.items():
        for depth, pane in panes.items():
            if depth == KERNEL:
                shares = shares_of(frame.network.weights[layer - 1].T.reshape(-1, *pane.size))
            elif layer or depth:
                shares = shares_of(maps_at(frame.passes, layer, depth)) * (layer <= reached)
            else:
                continue
            paint_pane(painter, frame.geometry, layer, depth, shares if layer else -shares)


def paint_pane(painter: QPainter, geometry: StageGeometry, layer: int, depth: int, shares: Floats) -> None:
    painter.save()
    _clip(painter, geometry, layer)
    paint_pictures(painter, geometry.panes[layer][depth].boxes, shares, theme.PANEL)
    painter.restore()


def paint_field(painter: QPainter, frame: Frame, layer: int, index: int, spot: MapSpot, pinned: bool) -> None:
    """Outlines a spot, and the part of each earlier map and of the picture that it is made from."""
    geometry, colour = frame.geometry, theme.GOLD if pinned else theme.TEXT
    fields = receptive_fields(frame.network.layout, layer, spot)
    for (number, depth), box in fields.items():
        if pane := geometry.panes[number].get(depth):
            is_single = number == layer or len(pane.boxes) == 1
            heard = [unit for unit in range(len(pane.boxes)) if (number, unit) not in frame.silent]
            units = [index] if number == layer else heard
            painter.save()
            _clip(painter, geometry, number)
            painter.setRenderHint(SMOOTH, is_single)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(theme.faded(colour, 1 if is_single else 0.6), 1.5 if is_single else 0))
            painter.drawRects([QRectF(*pane.part(unit, box)).adjusted(-1, -1, is_single, is_single) for unit in units])
            painter.restore()
    if not geometry.visible[layer][index]:
        return
    strip = QRectF(*geometry.cells[layer][index])
    painter.save()
    _clip(painter, geometry, layer)
    outline(painter, strip, colour, 2, 1, radius=3)
    painter.restore()
    if layer == 1:
        patch = QRectF(*geometry.panes[0][0].part(0, fields[0, 0]))
        kernel = QRectF(*geometry.panes[1][KERNEL].boxes[index])
        painter.setRenderHint(SMOOTH)
        painter.setPen(QPen(theme.faded(colour, 0.6), 1))
        painter.drawLines(
            [QLineF(patch.topRight(), kernel.topLeft()), QLineF(patch.bottomRight(), kernel.bottomLeft())]
        )


def _clip(painter: QPainter, geometry: StageGeometry, layer: int) -> None:
    """Magnified maps stay between the input and the outputs."""
    if layer and geometry.viewpoint.zoom > 1:
        painter.setClipRect(QRectF(*geometry.window).adjusted(6, 0, -6, 0))
