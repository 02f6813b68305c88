"""The stage: the live network, with the gestures on it. Left puts in, right takes out."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QEnterEvent, QMouseEvent, QSinglePointEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.neurons import terms
from goodgame.session.commands import lessons, surgery
from goodgame.session.keys import ActionKey
from goodgame.ui.link import Link
from goodgame.ui.stage.editing import InputGesture
from goodgame.ui.stage.geometry import Spot, SpotKind, Viewpoint
from goodgame.ui.stage.live import LiveView
from goodgame.ui.stage.menus import class_entries, layer_entries
from goodgame.ui.state.focus import Focus, focus_at, weight_at
from goodgame.ui.widgets import trackpad
from goodgame.ui.widgets.basics import CTRL, pop_up
from goodgame.ui.widgets.hint import Hint

HINTS = {
    SpotKind.CANVAS: Hint("Input", "left button draws", "right button erases", "drop or paste a picture"),
    SpotKind.VALUE: Hint("Table input", "drag to change its value", "double-click to type the values"),
    SpotKind.NEURON: Hint(
        "Neuron", "left-click grows one beside it", "right-click removes it", f"{CTRL}+click pins it"
    ),
    SpotKind.FILTER: Hint(
        "Filter", "left-click grows one beside it", "right-click removes it", f"{CTRL}+click pins it and the spot"
    ),
    SpotKind.TILE: Hint("Class", "left-click teaches the shown sample one step", "right-click until it is predicted"),
    SpotKind.BAR: Hint("Output", "left-click pins the inspector", "right-click opens its menu"),
    SpotKind.NUMBER: Hint("Predicted number", "click pins the inspector"),
    SpotKind.ADD_CLASS: Hint("New class", "click to add a class of your own"),
    SpotKind.HEADING: Hint("Layer", "click to add or remove neurons, filters, pooling and layers, or to freeze it"),
    SpotKind.NOTHING: Hint(
        "Stage", "the wheel or a pinch zooms the hidden layers", "drag pans", "click a wire to edit its weight"
    ),
}
WALK_HINT = Hint("One step", "click pins a neuron's arithmetic", "click a class's tile to make it the right answer")
CHANGED_BY_WALK = (SpotKind.NEURON, SpotKind.FILTER, SpotKind.TILE, SpotKind.BAR, SpotKind.NOTHING)
CURSORS = {
    SpotKind.CANVAS: Qt.CursorShape.CrossCursor,
    SpotKind.FILTER: Qt.CursorShape.CrossCursor,
    SpotKind.VALUE: Qt.CursorShape.SizeHorCursor,
    SpotKind.NOTHING: Qt.CursorShape.ArrowCursor,
}
MERGE_MOVES = Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents
DWELL_MILLISECONDS = 140
"""The pointer must rest this long, so that crossing the stage on the way to the inspector does not change it."""


class Stage(LiveView):
    action_wanted = Signal(str)

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self._gesture = InputGesture(self, link)
        self._pan_from: tuple[QPointF, Viewpoint] | None = None
        self._pointer: QPointF | None = None
        self._dwell = QTimer(self, singleShot=True, interval=DWELL_MILLISECONDS)
        self._dwell.timeout.connect(self._inspect_under_pointer)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setMinimumSize(580, 220)
        self.setAccessibleName("Stage")
        self.setAccessibleDescription("The network at work. The Network and Sample menus have each of its gestures.")

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """Zoom so that the point `about`, or else the middle of the stage, stays where it is."""
        (left, top, width, height), old, view = self.places.window, self.places.overflow, self.viewpoint
        point = (about.x() - left, about.y() - top) if about else (width / 2, height / 2)
        self.viewpoint = replace(view, zoom=min(max(view.zoom * factor, 1), self.places.most_zoom))
        pans = [
            ((pan * before + at) * (size + after) / (size + before) - at) / after if after else 0.5
            for pan, at, size, before, after in zip(
                (view.across, view.down), point, (width, height), old, self.places.overflow, strict=True
            )
        ]
        self._look(Viewpoint(self.viewpoint.zoom, *pans))

    def bring_into_view(self, layer: int, index: int) -> None:
        if not self.places.visible[layer][index]:
            sizes = self.places.sizes
            across = (layer - 1) / max(1, len(sizes) - 3)
            self._look(Viewpoint(self.viewpoint.zoom, across, index / max(1, sizes[layer] - 1)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if trackpad.pans(event):
            self._pan(self.viewpoint, -QPointF(event.pixelDelta()) / self.magnification)
        else:
            self.zoom_by(1.2 ** (event.angleDelta().y() / 120), self._point(event))

    def event(self, event: QEvent) -> bool:
        if pinch := trackpad.as_pinch(event):
            self.zoom_by(1 + pinch.value(), self._point(pinch))
            return True
        return super().event(event)

    def enterEvent(self, event: QEnterEvent) -> None:
        """A busy window is given only the last of the mouse moves that are waiting, but the pen needs them all."""
        QCoreApplication.setAttribute(MERGE_MOVES, False)

    def leaveEvent(self, event: QEvent) -> None:
        QCoreApplication.setAttribute(MERGE_MOVES, True)
        self._pointer = None
        self._set_over_grid(False)
        self.link.inspection.hover(None)
        self.link.hinted.emit("")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._gesture.is_on:
            return
        point, is_left = self._point(event), event.button() == Qt.MouseButton.LeftButton
        spot = self._spot_at(point)
        is_input = spot.kind in (SpotKind.CANVAS, SpotKind.VALUE)
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and not is_input:
            self.link.inspection.pin(self._focus_at(spot, point), spot.in_map)
        elif spot.kind is SpotKind.NOTHING or event.button() == Qt.MouseButton.MiddleButton:
            self._pan_from = (point, self.viewpoint)
        elif is_input:
            self._set_over_grid(spot.kind is SpotKind.CANVAS)
            self._gesture.begin(self.places, spot.index, point, erases=not is_left)
        elif is_left or event.button() == Qt.MouseButton.RightButton:
            self._click(spot, event, is_left)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._spot_at(self._point(event)).kind is SpotKind.VALUE:
            self.action_wanted.emit(ActionKey.VALUES)
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._point(event)
        if self._gesture.is_on:
            self._gesture.move(self.places, point)
        elif self._pan_from:
            start, view = self._pan_from
            self._pan(view, start - point)
        else:
            self._hover(point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons() != Qt.MouseButton.NoButton:
            return
        pan, self._pan_from = self._pan_from, None
        if self._gesture.is_on:
            self._gesture.finish(self.places, self._point(event))
        elif pan and (pan[0] - self._point(event)).manhattanLength() < 4:
            self.link.inspection.pin(self._focus_at(Spot(SpotKind.NOTHING), self._point(event)))

    def _point(self, event: QSinglePointEvent) -> QPointF:
        return event.position() / self.magnification

    def _spot_at(self, point: QPointF) -> Spot:
        """Only classes can be added, and a number cannot be taught by a click."""
        spot, task = self.places.spot_at(point.x(), point.y()), self.link.snapshot.dataset.train.task
        if spot.kind in (SpotKind.TILE, SpotKind.BAR) and not task.has_right_answers:
            return replace(spot, kind=SpotKind.NUMBER)
        return Spot(SpotKind.NOTHING) if spot.kind is SpotKind.ADD_CLASS and not task.has_classes else spot

    def _click(self, spot: Spot, event: QMouseEvent, is_left: bool) -> None:
        link, network = self.link, self.link.snapshot.network
        if link.walk.is_on and spot.kind is SpotKind.TILE and network.task.has_classes:
            link.walk.choose_label(network.classes[spot.index])
        elif link.walk.is_on and spot.kind is not SpotKind.HEADING:
            link.inspection.pin(self._focus_at(spot, self._point(event)), spot.in_map)
        elif spot.kind in (SpotKind.NEURON, SpotKind.FILTER):
            link.send(surgery.grow_beside if is_left else surgery.remove, network.ids[spot.layer - 1][spot.index])
        elif spot.kind is SpotKind.TILE:
            steps = 1 if is_left else lessons.UNTIL_RIGHT
            link.send(lessons.teach, link.shown.sample, network.classes[spot.index], steps)
        elif spot.kind is SpotKind.NUMBER or (spot.kind is SpotKind.BAR and is_left):
            link.inspection.pin(focus_at(network, spot.layer, spot.index))
        elif spot.kind is SpotKind.BAR:
            pop_up(self, class_entries(link, network.classes[spot.index]), event.position().toPoint())
        elif spot.kind is SpotKind.HEADING:
            pop_up(self, layer_entries(link, spot.layer), event.position().toPoint())
        else:
            self.action_wanted.emit(ActionKey.ADD_CLASS)

    def _hover(self, point: QPointF) -> None:
        self._pointer = point
        kind = (spot := self._spot_at(point)).kind
        self._set_over_grid(kind is SpotKind.CANVAS)
        self.link.hinted.emit(str(WALK_HINT if self.link.walk.is_on and kind in CHANGED_BY_WALK else HINTS[kind]))
        self.setCursor(CURSORS.get(kind, Qt.CursorShape.PointingHandCursor))
        self._dwell.start()
        inspection = self.link.inspection
        if kind is SpotKind.FILTER and inspection.hovering and self._focus_at(spot, point) == inspection.focus:
            self._inspect_under_pointer()  # within one filter, the spot follows at once

    def _inspect_under_pointer(self) -> None:
        if point := self._pointer:
            spot = self._spot_at(point)
            self.link.inspection.hover(self._focus_at(spot, point), spot.in_map)

    def _focus_at(self, spot: Spot, point: QPointF) -> Focus | None:
        frame = self.shown
        if spot.kind in (SpotKind.NEURON, SpotKind.FILTER, SpotKind.BAR, SpotKind.TILE, SpotKind.NUMBER):
            return focus_at(frame.network, spot.layer, spot.index)
        ends = self.wires.nearest(point.x(), point.y(), reach=3) if spot.kind is SpotKind.NOTHING else None
        if ends is None:
            return None
        layer, source, target = ends
        if layer - 1 in frame.geometry.panes:  # of the many weights in this wire, the one that adds most
            sources = len(frame.geometry.exits[layer - 1])
            added = np.abs(terms(frame.passes, layer, target).contributions).reshape(sources, -1)
            source = source * added.shape[1] + int(added[source].argmax())
        return weight_at(frame.network, layer, source, target)

    def _pan(self, start: Viewpoint, by: QPointF) -> None:
        across, down = self.places.overflow
        self._look(Viewpoint(start.zoom, start.across + by.x() / max(1, across), start.down + by.y() / max(1, down)))

    def _look(self, viewpoint: Viewpoint) -> None:
        self.viewpoint = viewpoint.clamped()
        self.update()
