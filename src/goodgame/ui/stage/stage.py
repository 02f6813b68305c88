"""The stage: the live network, with the gestures on it. Left puts in, right takes out."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QEnterEvent, QMouseEvent, QPainter, QResizeEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.neurons import terms
from goodgame.session.commands import lessons, surgery
from goodgame.session.keys import ActionKey
from goodgame.session.sample import Part
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.stage import notes, painting
from goodgame.ui.stage.editing import InputGesture
from goodgame.ui.stage.frame import Frame
from goodgame.ui.stage.geometry import MARGIN, Geometry, Spot, SpotKind, Viewpoint
from goodgame.ui.stage.ink import paint_ink, paint_received
from goodgame.ui.stage.maps import paint_field
from goodgame.ui.stage.menus import class_entries, layer_entries
from goodgame.ui.stage.stamps import text_width
from goodgame.ui.stage.surface import DecisionSurface
from goodgame.ui.stage.tray import Tray
from goodgame.ui.stage.view import NetworkView, Scene
from goodgame.ui.state.changes import EVERYTHING, Changes, Field, Local
from goodgame.ui.state.dead import DeadNeurons
from goodgame.ui.state.focus import Focus, NeuronFocus, focus_at, weight_at
from goodgame.ui.widgets.basics import CTRL, pop_up
from goodgame.ui.widgets.hint import Hint
from goodgame.ui.widgets.lettering import CENTRE, RIGHT, write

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
        "Stage", "the wheel zooms the hidden layers", "drag pans", "click a wire to edit its weight"
    ),
}
CURSORS = {
    SpotKind.CANVAS: Qt.CursorShape.CrossCursor,
    SpotKind.FILTER: Qt.CursorShape.CrossCursor,
    SpotKind.VALUE: Qt.CursorShape.SizeHorCursor,
    SpotKind.NOTHING: Qt.CursorShape.ArrowCursor,
}
MERGE_MOVES = Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents
DWELL_MILLISECONDS = 140
"""The pointer must rest this long, so that crossing the stage on the way to the inspector does not change it."""


class Stage(NetworkView):
    with_tray = True
    action_wanted = Signal(str)

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent)
        self.link = link
        self.tray, self.surface = Tray(self, link), DecisionSurface(self, link)
        self._placed_for: Geometry | None = None
        self._gesture, self._dead = InputGesture(self, link), DeadNeurons(self, link, self._set_scene)
        self._pan_from: tuple[QPointF, Viewpoint] | None = None
        self._pointer: QPointF | None = None
        self._over_grid = self._advice_is_covered = False
        self._dwell = QTimer(self, singleShot=True, interval=DWELL_MILLISECONDS)
        self._dwell.timeout.connect(self._inspect_under_pointer)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setMinimumSize(600, 300)
        self.setAccessibleName("Stage")
        self.setAccessibleDescription("The network at work. The Network and Sample menus have each of its gestures.")
        link.changed.connect(self._refresh)
        self._refresh(EVERYTHING)

    @property
    def places(self) -> Geometry:
        return self._current().geometry

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """What is at the point `about`, or in the middle, stays there."""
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

    def cover_legend(self, covered: bool) -> None:
        self._advice_is_covered = covered
        self.update()

    def paint_inputs(self, painter: QPainter, frame: Frame) -> None:
        overlay, sample, grid = self.link.inspection.overlay, frame.sample, QRectF(*frame.geometry.grid)
        if not frame.geometry.picture:
            super().paint_inputs(painter, frame)
        elif overlay is not None and overlay.shape == sample.inputs.shape and overlay.any() and not self._over_grid:
            painting.paint_pixels(painter, frame.geometry.cells[0], overlay / np.abs(overlay).max())
        elif sample.is_blank:
            write(painter, grid, "Draw here", CENTRE, theme.FAINT, 14)
        else:
            self._paint_picture(painter, frame, grid)

    def _paint_picture(self, painter: QPainter, frame: Frame, grid: QRectF) -> None:
        """Under the pointer, a drawing is where its ink is, and what the network receives is small in a corner."""
        ink, picture = frame.sample.ink, frame.geometry.picture
        if ink is None or picture is None or not (self._over_grid and self.link.snapshot.preferences.normalise):
            super().paint_inputs(painter, frame)
        else:
            paint_ink(painter, grid, ink)
            paint_received(painter, QRectF(*frame.geometry.card), frame.values[0].reshape(picture))

    def paint_notes(self, painter: QPainter, frame: Frame) -> None:
        snapshot, caption = self.link.snapshot, frame.caption
        if self.link.inspection.overlay is not None and frame.geometry.picture and not self._over_grid:
            caption = "Pixels for and against the inspected class"
        elif snapshot.training and frame.sample.part is Part.TEST:
            caption = f"{frame.sample.title} · never trained on"
        elif self.link.shown.dropout:
            caption += " · with dropout"
        can_teach = frame.task.has_right_answers and not (frame.sample.held_out or frame.sample.is_blank)
        over_bars = "Output" if frame.task.has_right_answers else "Prediction"
        notes.paint_headings(painter, frame, caption, over_bars, "Teach" * can_teach)
        if frame.task.has_classes:
            painting.paint_add_tile(painter, frame)
        if focus := (inspection := self.link.inspection).focus:
            painting.paint_focus(painter, frame, focus, inspection.pinned)
            if isinstance(focus, NeuronFocus) and (spot := inspection.spot_in(frame.passes)):
                paint_field(painter, frame, *focus.place(frame.network), spot, inspection.pinned)
        foot = QRectF(MARGIN, self.height() - 25, self.width() - 2 * MARGIN, 22)
        notes.paint_legend(painter, foot, notes.legend_of(frame))
        if not self._advice_is_covered:
            line = foot.translated(0, -23)
            taken = write(painter, line, notes.advice(frame, can_teach))
            if text_width(note := notes.wires_note(frame), 11) < line.width() - taken - 16:
                write(painter, line, note, RIGHT, pixels=11)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_children()

    def showEvent(self, event: QShowEvent) -> None:
        self._place_children()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.2 ** (event.angleDelta().y() / 120), event.position())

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
        point, is_left = event.position(), event.button() == Qt.MouseButton.LeftButton
        spot = self._spot_at(point)
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and spot.kind not in (
            SpotKind.CANVAS,
            SpotKind.VALUE,
        ):
            self.link.inspection.pin(self._focus_at(spot, point), spot.in_map)
        elif spot.kind is SpotKind.NOTHING or event.button() == Qt.MouseButton.MiddleButton:
            self._pan_from = (point, self.viewpoint)
        elif spot.kind in (SpotKind.CANVAS, SpotKind.VALUE):
            self._set_over_grid(spot.kind is SpotKind.CANVAS)
            self._gesture.begin(self.places, spot.index, point, erases=not is_left)
        elif is_left or event.button() == Qt.MouseButton.RightButton:
            self._click(spot, event, is_left)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._spot_at(event.position()).kind is SpotKind.VALUE:
            self.action_wanted.emit(ActionKey.VALUES)
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._gesture.is_on:
            self._gesture.move(self.places, point)
        elif self._pan_from:
            (start, view), (across, down) = self._pan_from, self.places.overflow
            moved = start - point
            self._look(
                Viewpoint(view.zoom, view.across + moved.x() / max(1, across), view.down + moved.y() / max(1, down))
            )
        else:
            self._hover(point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons() != Qt.MouseButton.NoButton:
            return
        pan, self._pan_from = self._pan_from, None
        if self._gesture.is_on:
            self._gesture.finish(self.places, event.position())
        elif pan and (pan[0] - event.position()).manhattanLength() < 4:
            self.link.inspection.pin(self._focus_at(Spot(SpotKind.NOTHING), event.position()))

    def _spot_at(self, point: QPointF) -> Spot:
        """Only classes can be added, and a number cannot be taught by a click."""
        spot, task = self.places.spot_at(point.x(), point.y()), self.link.snapshot.dataset.train.task
        if spot.kind in (SpotKind.TILE, SpotKind.BAR) and not task.has_right_answers:
            return replace(spot, kind=SpotKind.NUMBER)
        return Spot(SpotKind.NOTHING) if spot.kind is SpotKind.ADD_CLASS and not task.has_classes else spot

    def _click(self, spot: Spot, event: QMouseEvent, is_left: bool) -> None:
        link, network = self.link, self.link.snapshot.network
        if spot.kind in (SpotKind.NEURON, SpotKind.FILTER):
            link.send(surgery.grow_beside if is_left else surgery.remove, network.ids[spot.layer - 1][spot.index])
        elif spot.kind is SpotKind.TILE:
            link.send(
                lessons.teach, link.shown.sample, network.classes[spot.index], 1 if is_left else lessons.UNTIL_RIGHT
            )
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
        self.link.hinted.emit(str(HINTS[kind]))
        self.setCursor(CURSORS.get(kind, Qt.CursorShape.PointingHandCursor))
        self._dwell.start()
        if (
            kind is SpotKind.FILTER
            and self.link.inspection.hovering
            and self._focus_at(spot, point) == self.link.inspection.focus
        ):
            self._inspect_under_pointer()  # within one filter, the spot follows at once

    def _inspect_under_pointer(self) -> None:
        if point := self._pointer:
            spot = self._spot_at(point)
            self.link.inspection.hover(self._focus_at(spot, point), spot.in_map)

    def _focus_at(self, spot: Spot, point: QPointF) -> Focus | None:
        frame = self._current()
        if spot.kind in (SpotKind.NEURON, SpotKind.FILTER, SpotKind.BAR, SpotKind.TILE, SpotKind.NUMBER):
            return focus_at(frame.network, spot.layer, spot.index)
        ends = frame.wires.nearest(point.x(), point.y(), reach=3) if spot.kind is SpotKind.NOTHING else None
        if ends is None:
            return None
        layer, source, target = ends
        if layer - 1 in frame.geometry.panes:  # of the many weights in this wire, the one that adds most
            added = np.abs(terms(frame.passes, layer, target).contributions).reshape(
                len(frame.geometry.exits[layer - 1]), -1
            )
            source = source * added.shape[1] + int(added[source].argmax())
        return weight_at(frame.network, layer, source, target)

    def _set_over_grid(self, over: bool) -> None:
        if over != self._over_grid:
            self._over_grid = over
            self.update()

    def _look(self, viewpoint: Viewpoint) -> None:
        self.viewpoint = viewpoint.clamped()
        self.update()

    def _refresh(self, changes: Changes) -> None:
        if Field.DATASET in changes:
            self._gesture.cancel()
            self.viewpoint = Viewpoint()
        self._set_scene()
        if changes & {Local.FOCUS, Local.OVERLAY, Local.PALETTE, Field.PREFERENCES, Field.TRAINING}:
            self.update()
        if changes & {Field.NETWORK, Field.DATASET} and self.isVisible():
            self._place_children()

    def _set_scene(self) -> None:
        snapshot, shown = self.link.snapshot, self.link.shown
        is_fleeting = bool(snapshot.training or snapshot.testing) and not 0 < snapshot.preferences.pace < 20
        dead = frozenset() if snapshot.preferences.stage_hidden else self._dead.newest()
        self.set_scene(Scene(snapshot.network, shown.sample, snapshot.dataset, is_fleeting, shown.dropout, dead))

    def _place_children(self) -> None:
        if (places := self.places) is not self._placed_for:
            self._placed_for = places
            self.tray.storage.setVisible(places.shows_slots)
            self.tray.setGeometry(QRectF(*places.tray).toRect())
            self.surface.setVisible(places.surface is not None)
            self.surface.setGeometry(QRectF(*places.surface or (0, 0, 1, 1)).toRect())

    def _current(self) -> Frame:
        frame = self.frame()
        assert frame is not None  # the scene is set from the start
        return frame
