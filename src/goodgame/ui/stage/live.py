"""The picture of the live network: it follows the game, the inspector's focus and the walk through one step."""

import numpy as np
from PySide6.QtCore import QPoint, QRect, QRectF
from PySide6.QtGui import QPainter, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.maps import MapSpot
from goodgame.session.sample import Part
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.stage.cells import Box
from goodgame.ui.stage.drawing import legend, notes, painting
from goodgame.ui.stage.drawing.maps import paint_field
from goodgame.ui.stage.drawing.surface import DecisionSurface
from goodgame.ui.stage.drawing.wires import Wires
from goodgame.ui.stage.frame import Frame
from goodgame.ui.stage.geometry import GUTTER, MARGIN, StageGeometry, Viewpoint
from goodgame.ui.stage.ink import paint_ink, paint_received
from goodgame.ui.stage.tray import Tray
from goodgame.ui.stage.view import NetworkView, Scene
from goodgame.ui.state.changes import EVERYTHING, Changes, Field, Local
from goodgame.ui.state.dead import DeadNeurons
from goodgame.ui.state.focus import Location, place_of
from goodgame.ui.state.walk import Phase
from goodgame.ui.walk import painting as walk_painting
from goodgame.ui.walk.following import inspected, slide_of
from goodgame.ui.walk.wires import wires_of
from goodgame.ui.widgets.basics import button
from goodgame.ui.widgets.lettering import CENTRE, write


class LiveView(NetworkView):
    with_tray = True

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent)
        self.link = link
        self.tray, self.surface = Tray(self, link), DecisionSurface(self, link)
        tip = "Follow one sample forward and its error backward, and see each weight change (W)."
        self.slowly = button(self, "One step, slowly ›", tip, link.walk.begin, "link")
        self._dead = DeadNeurons(self, link, self._set_scene)
        self._placed_for: StageGeometry | None = None
        self._over_grid = self._advice_is_covered = False
        link.changed.connect(self._refresh)
        self._refresh(EVERYTHING)

    @property
    def places(self) -> StageGeometry:
        return self.shown.geometry

    @property
    def wires(self) -> Wires:
        """The wires that are on screen."""
        walk = self.link.walk
        if walk.is_on and walk.moment.phase is not Phase.AGAIN:
            return wires_of(slide_of(self.link), self.places)
        return self.shown.wires

    def cover_advice(self, covered: bool) -> None:
        self._advice_is_covered = covered
        self.update()

    def paint_layers(self, painter: QPainter, frame: Frame) -> None:
        if self.link.walk.is_on:
            walk_painting.paint_slide(painter, frame, slide_of(self.link))
        else:
            super().paint_layers(painter, frame)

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
            paint_received(painter, QRectF(*frame.geometry.card), frame.values[0].reshape(picture))
            paint_ink(painter, grid, ink)  # last, so that the corner never hides the pen

    def paint_notes(self, painter: QPainter, frame: Frame) -> None:
        foot = QRectF(MARGIN, self.room.height() - 25, self.room.width() - 2 * MARGIN, 22)
        if self.link.walk.is_on:
            slide = slide_of(self.link)
            notes.paint_headings(painter, frame, frame.caption, taken=GUTTER * slide.has_two_columns)
            legend.paint_legend(painter, foot, walk_painting.legend_of(slide, frame))
            self._paint_focus(painter, frame, *inspected(self.link, slide))
            return
        can_teach = frame.task.has_right_answers and not (frame.sample.held_out or frame.sample.is_blank)
        notes.paint_headings(painter, frame, self._caption(frame), "Teach" * can_teach)
        if frame.task.has_classes:
            painting.paint_add_tile(painter, frame)
        if focus := self.link.inspection.focus:
            spot = self.link.inspection.spot_in(frame.passes)
            self._paint_focus(painter, frame, place_of(focus, frame.network), spot)
        link_width = self.slowly.width() / self.magnification
        legend.paint_legend(painter, foot.adjusted(0, 0, -link_width - 8, 0), legend.legend_of(frame))
        if not self._advice_is_covered:
            notes.paint_advice(painter, foot.translated(0, -23), frame, can_teach)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._placed_for = None
        self._place_children()

    def showEvent(self, event: QShowEvent) -> None:
        self._place_children()

    def _caption(self, frame: Frame) -> str:
        if self.link.inspection.overlay is not None and frame.geometry.picture and not self._over_grid:
            return "Pixels for and against the inspected class"
        if self.link.snapshot.training and frame.sample.part is Part.TEST:
            return f"{frame.sample.title} · never trained on"
        return frame.caption + " · with dropout" * bool(self.link.shown.dropout)

    def _paint_focus(self, painter: QPainter, frame: Frame, place: Location, spot: MapSpot | None) -> None:
        pinned = self.link.inspection.pinned
        painting.paint_focus(painter, frame, self.wires, place, theme.GOLD if pinned else theme.TEXT)
        if spot:
            paint_field(painter, frame, place.layer, place.unit, spot, pinned)

    def _set_over_grid(self, over: bool) -> None:
        if over != self._over_grid:
            self._over_grid = over
            self.update()

    def _refresh(self, changes: Changes) -> None:
        if Field.DATASET in changes:
            self.viewpoint = Viewpoint()
        if Local.PALETTE in changes:
            self.follow_text_size()
            self._placed_for = None
        self._set_scene()
        if Local.WALK in changes:
            self._backdrop.clear()
        if changes & {Local.FOCUS, Local.OVERLAY, Local.PALETTE, Local.WALK, Field.PREFERENCES, Field.TRAINING}:
            self.update()
        if changes & {Field.NETWORK, Field.DATASET, Local.WALK, Local.PALETTE} and self.isVisible():
            self._place_children()

    def _set_scene(self) -> None:
        snapshot, shown, walk = self.link.snapshot, self.link.shown, self.link.walk
        dead = frozenset() if snapshot.preferences.stage_hidden else self._dead.newest()
        if walk.is_on:
            self.set_scene(Scene(walk.network, walk.sample, snapshot.dataset, dead=dead, with_gutters=True))
        else:
            is_fleeting = bool(snapshot.training or snapshot.testing) and not 0 < snapshot.preferences.pace < 20
            self.set_scene(Scene(snapshot.network, shown.sample, snapshot.dataset, is_fleeting, shown.dropout, dead))

    def _place_children(self) -> None:
        if (places := self.places) is not self._placed_for:
            self._placed_for = places
            self.slowly.setVisible(not self.link.walk.is_on)
            self.slowly.adjustSize()
            corner = self._on_screen((0, 0, self.room.width() - MARGIN, self.room.height() - 14)).bottomRight()
            self.slowly.move(corner - QPoint(self.slowly.width(), self.slowly.height() // 2))
            self.tray.magnify(self.magnification)
            self.tray.storage.setVisible(places.shows_slots)
            self.tray.setGeometry(self._on_screen(places.tray))
            self.surface.setVisible(places.surface is not None)
            self.surface.setGeometry(self._on_screen(places.surface or (0, 0, 1, 1)))

    def _on_screen(self, box: Box) -> QRect:
        return QRectF(*(each * self.magnification for each in box)).toRect()
