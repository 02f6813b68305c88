"""A regression's predicted values against the true ones."""

import html

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from goodgame.engine.scoring import Score
from goodgame.ui import theme
from goodgame.ui.charts.plots import plot, restyle
from goodgame.ui.widgets.lettering import amount, score_text

MOST_DOTS = 2000


def fit_points(score: Score, output: int) -> np.ndarray:
    """(2, samples): the true values of one answer column, and the predicted ones."""
    assert score.values is not None
    return score.values[::-1, :, output].astype(float)


def dotted_rows(score: Score) -> np.ndarray:
    return np.linspace(0, len(score.labels) - 1, min(len(score.labels), MOST_DOTS)).astype(np.intp)


def fit_facts(score: Score, output: int) -> dict[str, str]:
    true, predicted = fit_points(score, output)
    errors = predicted - true
    mean_square, variance = float(np.square(errors).mean()), float(true.var())
    return {
        "Share of the variance explained": score_text(score.task, 1 - mean_square / (variance or np.nan)),
        "Typical error (RMSE)": amount(mean_square**0.5),
        "Mean error": amount(errors.mean()),
        "Largest error": amount(errors[np.abs(errors).argmax()]),
    }


class FitPlot:
    def __init__(self, parent: QWidget | None, tip: str) -> None:
        self.widget = plot(parent, "Predicted against true", tip)
        self.widget.disableAutoRange()
        self._limits = (0.0, 0.0)
        self.dots = pg.ScatterPlotItem(pen=None, size=6)
        self.ring = pg.ScatterPlotItem(brush=None, size=14)
        self._diagonal = pg.PlotCurveItem(antialias=True)
        for item in (self._diagonal, self.dots, self.ring):
            self.widget.addItem(item)
        self.restyle()

    def restyle(self) -> None:
        restyle(self.widget, axis_width=66)
        self.ring.setPen(theme.GOLD, width=2)
        self._diagonal.setPen(theme.MUTED, style=Qt.PenStyle.DashLine)

    def show_fit(self, score: Score, output: int) -> None:
        true, predicted = points = fit_points(score, output)
        self.dots.setData(*points[:, dotted_rows(score)], brush=theme.faded(theme.palette.accent, 0.75))
        low, high = true.min(), true.max()
        step = (high - low) / 4 or 1  # the range grows in steps, since a new one redraws the axes
        under, over = (
            np.ceil(np.nan_to_num(gap).max() / step).clip(0, 1e6) for gap in (low - predicted, predicted - high)
        )
        if self._limits != (limits := (low - under * step, high + over * step)):
            self._limits = limits
            self._diagonal.setData([low, high], [low, high])
            self.widget.setRange(xRange=(low, high), yRange=limits, padding=0.05)
        for side, text in (("bottom", f"true {score.classes[output][:60]}"), ("left", "predicted")):
            self.widget.setLabel(side, html.escape(text), color=theme.MUTED, **{"font-size": f"{theme.scaled(11)}px"})
