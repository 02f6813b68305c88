"""Fit: a regression's predicted values against the true ones. It takes the confusion matrix's place."""

import html

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.mistakes import Answers
from goodgame.engine.analysis.tabular import Table
from goodgame.engine.scoring import Score
from goodgame.ui import theme
from goodgame.ui.charts.plots import plot, restyle
from goodgame.ui.link import Link
from goodgame.ui.state.changes import Changes, Local
from goodgame.ui.tabs.view_panel import AnswersPanel
from goodgame.ui.widgets.basics import STRETCH, Choice, column, label, row
from goodgame.ui.widgets.ledger import Facts
from goodgame.ui.widgets.lettering import amount, score_text

MOST_DOTS = 2000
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
        self.plot = plot(self, "Predicted against true", GUIDE)
        self.plot.disableAutoRange()
        self._limits = (0.0, 0.0)
        self.dots = pg.ScatterPlotItem(pen=None, size=6)
        self._ring = pg.ScatterPlotItem(brush=None, size=14)
        self._diagonal = pg.PlotCurveItem(antialias=True)
        for item in (self._diagonal, self.dots, self._ring):
            self.plot.addItem(item)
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
            restyle(self.plot, axis_width=66)
            self._ring.setPen(theme.GOLD, width=2)
            self._diagonal.setPen(theme.MUTED, style=Qt.PenStyle.DashLine)
        super().refresh(changes)
        self._mark_shown()

    def show_score(self, score: Score) -> str:
        self.score = score
        self.rows = np.linspace(0, len(score.labels) - 1, min(len(score.labels), MOST_DOTS)).astype(np.intp)
        self.output.set_options({str(index): name for index, name in enumerate(score.classes)})
        self.output.setVisible(len(score.classes) > 1)
        self._draw()
        some = f"{len(self.rows):,} of the " * (len(self.rows) < score.samples)
        return f"Predicted against true for {some}{score.samples:,} samples"

    def show_nothing(self, why: str) -> None:
        self.score = None
        self.dots.clear()
        self.facts.show_facts({why: ""})

    def table(self) -> Table | None:
        return Answers(self.score, np.arange(len(self.score.labels))).table() if self.score else None

    def _points(self) -> np.ndarray:
        """(2, samples): the true values of the chosen column, and the predicted ones."""
        assert self.score and self.score.values is not None
        return self.score.values[::-1, :, self.output.currentIndex()].astype(float)

    def _draw(self) -> None:
        if self.score is None:
            return
        true, predicted = points = self._points()
        self.dots.setData(*points[:, self.rows], brush=theme.faded(theme.palette.accent, 0.75))
        low, high = true.min(), true.max()
        step = (high - low) / 4 or 1  # the range grows in steps, since a new one redraws the axes
        under, over = (
            np.ceil(np.nan_to_num(gap).max() / step).clip(0, 1e6) for gap in (low - predicted, predicted - high)
        )
        if self._limits != (limits := (low - under * step, high + over * step)):
            self._limits = limits
            self._diagonal.setData([low, high], [low, high])
            self.plot.setRange(xRange=(low, high), yRange=limits, padding=0.05)
        for side, text in (("bottom", f"true {self.output.currentText()[:60]}"), ("left", "predicted")):
            self.plot.setLabel(side, html.escape(text), color=theme.MUTED, **{"font-size": f"{theme.scaled(11)}px"})
        errors = predicted - true
        mean_square, variance = float(np.square(errors).mean()), float(true.var())
        facts = {
            "Share of the variance explained": score_text(self.score.task, 1 - mean_square / (variance or np.nan)),
            "Typical error (RMSE)": amount(mean_square**0.5),
            "Mean error": amount(errors.mean()),
            "Largest error": amount(errors[np.abs(errors).argmax()]),
        }
        self.facts.show_facts(facts)
        self._mark_shown()

    def _mark_shown(self) -> None:
        sample = self.link.shown.sample
        has_dot = self.score is not None and sample.part == self.part and sample.row < len(self.score.labels)
        self._ring.setData(*(self._points()[:, [sample.row]] if has_dot else ([], [])))

    def _click(self, event: MouseClickEvent) -> None:
        if self.score is None:
            return
        view = self.plot.getViewBox()
        at: QPointF = view.mapSceneToView(event.scenePos())
        offsets = (self._points()[:, self.rows].T - (at.x(), at.y())) / view.viewPixelSize()
        distances = np.nan_to_num(np.hypot(*offsets.T), nan=np.inf)
        if distances.min() <= REACH:
            self.link.shown.show_row(self.part, int(self.rows[distances.argmin()]))
