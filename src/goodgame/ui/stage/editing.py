"""The gestures that change the input: a stroke of the pen, or dragging a table's value."""

from PySide6.QtCore import QObject, QPointF, QTimer

from goodgame.session.sample import Sample, character_box
from goodgame.ui.link import Link
from goodgame.ui.stage.geometry import StageGeometry
from goodgame.ui.stage.ink import Stroke
from goodgame.ui.stage.ranges import input_ranges
from goodgame.ui.stage.tray import pen_size
from goodgame.ui.state.changes import Changes, Field


class InputGesture(QObject):
    """The pen follows every move of the mouse. The network sees the drawing whenever no more moves are waiting."""

    def __init__(self, parent: QObject, link: Link) -> None:
        super().__init__(parent)
        self._link = link
        self._stroke: Stroke | None = None
        self._dragged: int | None = None
        self._idle = QTimer(self, singleShot=True, interval=0)
        self._idle.timeout.connect(self._sketch)
        link.changed.connect(self._follow)

    @property
    def is_on(self) -> bool:
        return self._stroke is not None or self._dragged is not None

    def begin(self, places: StageGeometry, index: int, point: QPointF, erases: bool) -> None:
        """`index` is that of a table's input."""
        snapshot, shown = self._link.snapshot, self._link.shown.sample
        if places.picture is None:
            self._dragged = index
            self.move(places, point)
            return
        # Nobody means to draw on whichever sample happens to be flashing by.
        on = Sample.blank(snapshot.dataset) if snapshot.following and shown.part and not erases else shown
        pen, box = pen_size(self._link), character_box(snapshot.dataset)
        self._stroke = Stroke(on, places.picture, _on_grid(places, point), pen, erases, box)
        self._sketch()

    def move(self, places: StageGeometry, point: QPointF) -> None:
        if self._stroke:
            self._stroke.extend(_on_grid(places, point))
            if not self._idle.isActive():
                self._idle.start()
        elif (index := self._dragged) is not None:
            left, _, width, _ = places.cells[0][index]
            low, high = input_ranges(self._link.snapshot.dataset)[:, index]
            shown = self._link.shown.sample
            inputs = shown.inputs.copy()
            inputs[index] = low + round(min(max((point.x() - left) / width, 0), 1), 2) * (high - low)
            self._link.shown.sketch(Sample(inputs, held_out=shown.held_out))

    def finish(self, places: StageGeometry, point: QPointF) -> None:
        stroke, shown = self._stroke, self._link.shown
        self._stroke = self._dragged = None
        if stroke:
            stroke.finish(_on_grid(places, point))
            sample = stroke.sample(self._link.snapshot.preferences.normalise)
            shown.draw(sample, "Erase" if stroke.erases else "Stroke", stroke.on)
        else:
            shown.draw(shown.sample, "Set the inputs")

    def _follow(self, changes: Changes) -> None:
        if Field.DATASET in changes:
            self._stroke = self._dragged = None

    def _sketch(self) -> None:
        if self._stroke:
            self._link.shown.sketch(self._stroke.sample(self._link.snapshot.preferences.normalise))


def _on_grid(places: StageGeometry, point: QPointF) -> QPointF:
    left, top, width, height = places.grid
    return QPointF((point.x() - left) / width, (point.y() - top) / height)
