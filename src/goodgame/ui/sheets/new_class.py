"""Adding a class of the user's own. The main window stays live behind it, to draw the examples in."""

from pathlib import Path

import numpy as np
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from goodgame.data.dataset import Dataset
from goodgame.data.pictures.files import PICTURE_SUFFIXES
from goodgame.engine.edits import MAX_NAME_LENGTH
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Inputs
from goodgame.session.commands import lessons, stage
from goodgame.session.sample import Sample, stack
from goodgame.ui import dialogs
from goodgame.ui.charts.sample_grid import SampleGrid
from goodgame.ui.link import Link
from goodgame.ui.sheets.sheet import MARGINS, SheetDialog
from goodgame.ui.state.changes import Changes, Field
from goodgame.ui.state.jobs import Job
from goodgame.ui.widgets.basics import STRETCH, button, column, describe, label, row

ADVICE = "Draw an example in the main window and add it here. About ten, each a little different, work well."


class NewClass(SheetDialog):
    title = "Add a class"
    watches = (Field.DATASET,)

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.examples: list[Sample] = []
        self._unread: list[Path] = []
        self._reading = Job[tuple[list[Sample], list[str]]](self, link, self._take_pictures)
        self.name = QLineEdit(self, placeholderText="Its name, such as α or star", maxLength=MAX_NAME_LENGTH)
        describe(self.name, "Class name", "The name of the new class, or of one to teach more examples of.")
        self.name.textChanged.connect(self._show)
        self.grid = SampleGrid(self, "Examples", "Click an example to take it out again.", side=46)
        self.grid.empty_text = "No examples yet. You can drop pictures here too."
        self.grid.chosen.connect(self._take_out)
        self.add = button(self, "Add my drawing", "Add the sample on the stage, and clear the input.", self._add_shown)
        self.pictures = button(self, "Add pictures…", "Add examples from picture files.", self._choose_pictures)
        self.learn = button(self, "Learn it", "Add the class and learn it from these examples.", self._learn, "primary")
        self.note = label(self, ADVICE, "muted", wrap=True)
        buttons = row(self.add, self.pictures, STRETCH, self.learn)
        self.setLayout(column(self.name, self.note, self.grid, buttons, spacing=10, margins=MARGINS))
        self.setAcceptDrops(True)
        self.resize(400, 300)
        self.move(parent.geometry().right() - 420, parent.geometry().bottom() - 350)  # clear of the input grid

    def refresh(self, changes: Changes) -> None:
        dataset = self.link.snapshot.dataset
        self.examples = [sample for sample in self.examples if sample.fits(dataset)]
        self.pictures.setVisible(dataset.train.picture is not None)
        self._show()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dialogs.files_in(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        for path in dialogs.files_in(event.mimeData()):
            self.add_picture(path)

    def add_picture(self, path: Path) -> None:
        snapshot = self.link.snapshot
        paths = self._unread = [*self._unread, path]
        normalise = snapshot.preferences.normalise
        self._reading.ask(paths, _read, paths, snapshot.dataset, normalise, snapshot.network.inputs)

    def _take_pictures(self) -> None:
        self._unread = []
        self._accept(*self._reading.result or ([], []))
        self._reading.drop()

    def _choose_pictures(self) -> None:
        dialogs.choose_files(self, "Add pictures", "Pictures", PICTURE_SUFFIXES, self.add_picture, many=True)

    def _add_shown(self) -> None:
        if self._accept([self.link.shown.sample], []):
            self.link.shown.clear()

    def _accept(self, samples: list[Sample], problems: list[str]) -> bool:
        for sample in samples:
            try:
                lessons.trainable([sample], "", self.link.snapshot.dataset)
            except GoodgameError as error:
                problems.append(str(error))
            else:
                self.examples.append(sample)
        self.note.setText(problems[0] if problems else ADVICE)
        self._show()
        return not problems

    def _take_out(self, place: int) -> None:
        del self.examples[place]
        self._show()

    def _show(self) -> None:
        dataset, name = self.link.snapshot.dataset, self.name.text().strip()
        self.grid.show_rows(stack(self.examples, dataset), np.arange(len(self.examples)))
        has_examples = bool(self.examples) or name in (*dataset.train.classes, *self.link.snapshot.own.classes)
        self.learn.setEnabled(bool(name) and has_examples)

    def _learn(self) -> None:
        self.link.send(lessons.learn_class, " ".join(self.name.text().split()), self.examples)
        self.close()


def _read(
    paths: list[Path], dataset: Dataset, normalise: bool, inputs: Inputs | None
) -> tuple[list[Sample], list[str]]:
    samples, problems = [], []
    for path in paths:
        try:
            samples.append(stage.picture_sample(path, dataset, normalise, inputs))
        except GoodgameError as error:
            problems.append(str(error))
    return samples, problems
