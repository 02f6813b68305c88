"""Confusion: which classes are taken for which. A cell opens its samples."""

import numpy as np
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.mistakes import Confusion, confusion
from goodgame.engine.analysis.tabular import Table
from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import Score
from goodgame.ui import theme
from goodgame.ui.charts.matrix import Matrix
from goodgame.ui.charts.sample_grid import SampleGrid
from goodgame.ui.link import Link
from goodgame.ui.tabs.view_panel import AnswersPanel
from goodgame.ui.widgets.basics import Readout, column, row
from goodgame.ui.widgets.lettering import percent


class ConfusionPanel(AnswersPanel):
    hint = "Confusion:  click a cell to see its samples  ·  click a sample to put it on the stage"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.confusion: Confusion | None = None
        self._picked: tuple[str, str] | None = None
        """By name, so that it outlives added and removed classes. Until there is one, the worst cell is open."""
        self.matrix, self.heading = Matrix(self), Readout(self)
        self.matrix.chosen.connect(self._pick)
        self.matrix.pointed.connect(lambda label, answer: link.hinted.emit(self._described(label, answer)))
        self.grid = SampleGrid(self, "The cell's samples", "Each with how sure the network is, the surest first.", 40)
        self.grid.chosen.connect(lambda row: link.shown.show_row(self.part, row))
        self.setLayout(row(self.matrix, column(self.heading, self.grid, spacing=2), spacing=20, grow=[0, 1]))

    def show_score(self, score: Score) -> str:
        try:
            self.confusion = confusion(score)
        except GoodgameError as error:
            self.show_nothing(str(error))
        else:
            self.matrix.show()
            self.matrix.show_counts(score.classes, self.confusion.counts)
            self._open_cell(self.confusion)
        return f"{score.hits:,} of {score.samples:,} right"

    def show_nothing(self, why: str) -> None:
        self.confusion, self.grid.empty_text = None, why
        self.matrix.hide()
        self.heading.set_text("")
        self.grid.show_rows(None, np.empty(0, np.intp))

    def table(self) -> Table | None:
        return self.confusion.table() if self.confusion else None

    def _pick(self, label: int, answer: int) -> None:
        if self.confusion:
            self._picked = (self.confusion.score.classes[label], self.confusion.score.classes[answer])
            self.grid.verticalScrollBar().setValue(0)
            self._open_cell(self.confusion)

    def _open_cell(self, shown: Confusion) -> None:
        classes, confidence = shown.score.classes, shown.score.confidence
        if self._picked and not set(self._picked) <= set(classes):
            self._picked = None
        label, answer = self._picked or shown.worst or (classes[0], classes[0])
        self.matrix.current = (classes.index(label), classes.index(answer))
        self.matrix.update()
        opening = "" if self._picked or label == answer else "The commonest mistake: "
        self.heading.set_text(opening + self._described(*self.matrix.current), theme.TEXT)
        self.grid.empty_text = "This cell is empty. Click another."
        self.grid.show_rows(self.samples, shown.cell(label, answer).rows, lambda row: percent(confidence[row]))

    def _described(self, label: int, answer: int) -> str:
        if self.confusion is None:
            return ""
        classes, counts = self.confusion.score.classes, self.confusion.counts[label]
        verdict = "answered rightly" if label == answer else f"taken for {classes[answer]}"
        return f"{classes[label]} {verdict}  ·  {counts[answer]:,} of {counts.sum():,} samples"
