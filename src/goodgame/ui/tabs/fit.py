"""Fit: a regression's predicted values against the true ones. It takes the confusion matrix's place."""

import numpy as np
from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.mistakes import Answers
from goodgame.engine.analysis.tabular import Table
from goodgame.engine.scoring import Score
from goodgame.session.figures.views import Subject, View
from goodgame.ui.charts.fit_plot import FitPlot, dotted_rows, fit_facts, fit_points
from goodgame.ui.link import Link
from goodgame.ui.state.changes import Changes, Local
from goodgame.ui.tabs.view_panel import AnswersPanel
from goodgame.ui.widgets.basics import STRETCH, Choice, column, label, row
from goodgame.ui.widgets.ledger import Facts

REACH = 12
GUIDE = "Dots on the line are predicted exactly, and those above it too high. Click one to put it on the stage."


class FitPanel(AnswersPanel):
    watches = (*AnswersPanel.watches, Local.SAMPLE)
    hint = "Fit:  each dot is a sample  ·  click one to put it on the stage"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.score: Score | None = None
        self.rows = np.empty(0, np.intp)
        """The samples that have a dot."""
        self._fit = FitPlot(self, GUIDE)
        self.plot, self.dots = self._fit.widget, self._fit.dots
        self.plot.scene().sigMouseClicked.connect(self._click)
        self.output, self.facts = Choice(self, "Answer column", "The answer column to plot."), Facts(self)
        self.output.chosen.connect(self._draw)
        side, guide = QWidget(self), label(self, GUIDE, "small", wrap=True)
        guide.setMinimumHeight(1)
        side.setFixedWidth(260)
        side.setLayout(column(self.output, self.facts, guide, STRETCH, spacing=4))
        self.setLayout(row(self.plot, side, spacing=24))

    def refresh(self, changes: Changes) -> None:
        if Local.PALETTE in changes:
            self._fit.restyle()
        super().refresh(changes)
        self._mark_shown()

    def show_score(self, score: Score) -> str:
        self.score = score
        self.rows = dotted_rows(score)
        self.output.set_options({str(index): name for index, name in enumerate(score.classes)})
        self.output.setVisible(len(score.classes) > 1)
        self._draw()
        some = f"{len(self.rows):,} of the " * (len(self.rows) < score.samples)
        return f"Predicted against true for {some}{score.samples:,} samples"

    def show_nothing(self, why: str) -> None:
        self.score = None
        self.dots.clear()
        self.facts.show_facts({why: ""})

    def figure_subjects(self) -> list[Subject]:
        return [self.link.subject(View.FIT, target=self.output.currentText())]

    def table(self) -> Table | None:
        return Answers(self.score, np.arange(len(self.score.labels))).table() if self.score else None

    def _points(self) -> np.ndarray:
        assert self.score
        return fit_points(self.score, self.output.currentIndex())

    def _draw(self) -> None:
        if self.score:
            self._fit.show_fit(self.score, self.output.currentIndex())
            self.facts.show_facts(fit_facts(self.score, self.output.currentIndex()))
            self._mark_shown()

    def _mark_shown(self) -> None:
        sample = self.link.shown.sample
        has_dot = self.score is not None and sample.part == self.part and sample.row < len(self.score.labels)
        self._fit.ring.setData(*(self._points()[:, [sample.row]] if has_dot else ([], [])))

    def _click(self, event: MouseClickEvent) -> None:
        if self.score is None:
            return
        view = self.plot.getViewBox()
        at: QPointF = view.mapSceneToView(event.scenePos())
        offsets = (self._points()[:, self.rows].T - (at.x(), at.y())) / view.viewPixelSize()
        distances = np.nan_to_num(np.hypot(*offsets.T), nan=np.inf)
        if distances.min() <= REACH:
            self.link.shown.show_row(self.part, int(self.rows[distances.argmin()]))
