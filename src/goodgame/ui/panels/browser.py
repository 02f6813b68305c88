"""The sample browser: it filters the samples by set, answer and class, and steps through those that pass."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QWidget

from goodgame.data.generated import takes_generated
from goodgame.engine.arrays import Ints
from goodgame.session.filters import matching
from goodgame.session.sample import Part
from goodgame.session.state import StateFilter
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import Segments, column, label
from goodgame.ui.widgets.slider import LabelledTrack

PARTS: dict[str, str] = {part: part.title() for part in Part}
STATES: dict[str, str] = {
    state: state.title() for state in (StateFilter.CORRECT, StateFilter.INCORRECT, StateFilter.ALL)
}


class Browser(Panel):
    watches = (
        Field.PREFERENCES,
        Local.SAMPLE,
        Local.SCORES,
        Field.DATASET,
        Field.OWN,
        Field.NETWORK,
        Field.HANDLED,
        Field.TRAINING,
        Field.TESTING,
    )
    interval = 0.1
    keeps_step = True
    works_unseen = True

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self._filters = link.snapshot.preferences
        self._rows: tuple[object, Ints] = (None, np.empty(0, np.intp))
        self._seeking = False
        """The filters changed, and the stage has yet to show a sample that passes them."""
        self.part = Segments(
            self, "Set", "Browse the training samples, the test samples, your own or generated ones.", PARTS
        )
        self.state = Segments(self, "Answers", "Only the samples that the network gets right, or wrong.", STATES)
        self.only_class = LabelledTrack(self, "Class", "Only the samples of one class (Up and Down keys).")
        self.position = LabelledTrack(self, "Sample", "Go through the chosen samples (Left and Right keys).")
        self.part.chosen.connect(lambda part: self._filter(part=Part(part)))
        self.state.chosen.connect(lambda state: self._filter(state=StateFilter(state)))
        self.only_class.track.moved.connect(self._slide_class)
        self.only_class.field.typed.connect(self._type_class)
        self.position.track.moved.connect(self._slide_position)
        self.position.field.typed.connect(self._type_number)
        self.position.field.refused.connect(link.refuse)
        heading = label(self, "BROWSE", "heading")
        self.setLayout(column(heading, self.part, self.state, self.only_class, self.position, spacing=4))

    def refresh(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        if not self.link.waiting or Field.DATASET in changes:
            self._filters = snapshot.preferences
        filters, classes = self._filters, snapshot.network.classes
        has_classes = snapshot.dataset.train.task.has_classes and snapshot.dataset.labelled
        self.part.set_value(filters.part)
        self.part.buttons[Part.TEST].setVisible(snapshot.dataset.test is not None)
        self.part.buttons[Part.MINE].setVisible(has_classes)
        self.part.buttons[Part.GENERATED].setVisible(has_classes and takes_generated(snapshot.dataset))
        self.part.setVisible(has_classes or snapshot.dataset.test is not None)
        self.state.set_value(filters.state)
        self.state.setVisible(snapshot.dataset.labelled and snapshot.dataset.train.task.has_right_answers)
        self.only_class.setVisible(has_classes)
        self.only_class.track.setRange(0, len(classes))
        self.only_class.track.setValue(
            classes.index(filters.only_class) if filters.only_class in classes else len(classes)
        )
        self.only_class.field.show_text(filters.only_class or "any")
        rows = self._matching()
        if rows is not None and self._seeking:
            self._seeking = False
            if len(rows) and self._place(rows) is None:
                self._go_to(rows, int(np.searchsorted(rows, self.link.shown.sample.row)) if self._is_in_part() else 0)
        self._show_position(rows)

    def step(self, by: int) -> None:
        """Go to the next or the previous sample that passes the filters."""
        rows = self._matching()
        if rows is not None and len(rows):
            row = self.link.shown.sample.row
            place = np.searchsorted(rows, row, "right") if by > 0 else np.searchsorted(rows, row) - 1
            self._go_to(rows, int(place) if self._is_in_part() else self.position.track.value())

    def step_class(self, by: int) -> None:
        track = self.only_class.track
        if self.only_class.isVisibleTo(self):
            track.setValue((track.value() + by) % (track.maximum() + 1))
            self._slide_class()

    def _matching(self) -> Ints | None:
        """The rows that pass the filters, or None while the answers are still being scored."""
        filters = self._filters
        samples, score, current = self.link.samples(filters.part), None, True
        if filters.state != StateFilter.ALL:
            score, current = self.link.scores.of(filters.part)
            if not current and (score is None or (self._seeking and not self.link.snapshot.training)):
                return None
        key = (samples, filters.state, filters.only_class, score)
        if self._rows[0] != key:
            marks = (score.correct, score.covered & ~score.correct) if score else (None, None)
            self._rows = (key, matching(samples, filters, *marks))
        return self._rows[1]

    def _show_position(self, rows: Ints | None) -> None:
        track, field = self.position.track, self.position.field
        track.setEnabled(rows is not None and len(rows) > 0)
        text, sample = "scoring…" if rows is None else "none", self.link.shown.sample
        if rows is not None and len(rows):
            place = self._place(rows)
            track.setRange(0, len(rows) - 1)
            if place is not None and not track.isSliderDown():
                track.setValue(place)
            text = f"{len(rows):,} in all" if place is None else f"{place + 1:,} of {len(rows):,}"
        if self.link.shown.is_passing and sample.part:  # by its own number, as the stage and the inspector call it
            text = f"{PARTS[sample.part]} {sample.row + 1:,}"
        field.show_text(text)

    def _is_in_part(self) -> bool:
        return self.link.shown.sample.part == self._filters.part

    def _place(self, rows: Ints) -> int | None:
        place = int(np.searchsorted(rows, self.link.shown.sample.row))
        return place if self._is_in_part() and place < len(rows) and rows[place] == self.link.shown.sample.row else None

    def _go_to(self, rows: Ints, place: int) -> None:
        self.link.shown.show_row(self._filters.part, int(rows[min(max(place, 0), len(rows) - 1)]))

    def _filter(self, seek: bool = True, **changes: str) -> None:
        snapshot = self.link.snapshot
        self._filters = replace(self._filters, **changes)  # type: ignore[arg-type]
        self._seeking = seek and not (snapshot.training or snapshot.testing)
        self.link.prefer(**changes)
        self.refresh(set())

    def _slide_class(self) -> None:
        self._filter(only_class=(*self.link.snapshot.network.classes, "")[self.only_class.track.value()])

    def _type_class(self, text: str) -> None:
        name = text.strip()
        if name in self.link.snapshot.network.classes or name.lower() in ("", "any", "all"):
            self._filter(only_class=name if name in self.link.snapshot.network.classes else "")
        else:
            self.link.refuse(f"The network has no class named “{name}”.")

    def _slide_position(self) -> None:
        if (rows := self._matching()) is not None and len(rows):
            self._go_to(rows, self.position.track.value())

    def _type_number(self, text: str) -> None:
        """A typed number is a sample's number in its set, whatever the filters."""
        part = self._filters.part
        if (number := self.position.field.number(text, whole=True)) is None:
            return
        row = int(number) - 1
        if row >= len(self.link.samples(part)):
            part = Part.TRAIN
        if not 0 <= row < len(self.link.samples(part)):
            self.link.refuse(f"The samples are numbered from 1 to {len(self.link.samples(part)):,}.")
            return
        rows = self._matching()
        if part != self._filters.part or rows is None or row not in rows:
            self._filter(seek=False, part=part, state=StateFilter.ALL, only_class="")
        self.link.shown.show_row(part, row)
