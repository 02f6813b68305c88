"""The loss and the score by samples seen, with edits and lessons marked."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.tabular import Table
from goodgame.engine.curves import ACCURACY, LOSS, SEEN, Curves
from goodgame.ui import theme
from goodgame.ui.charts.plots import plot
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import STRETCH, column, label, row

MARK_REACH = 6


class CurvePlot:
    def __init__(self, parent: QWidget, name: str, tip: str, column: int) -> None:
        self.column = column
        self.widget = plot(parent, name, tip)
        self.widget.disableAutoRange()
        self.marks, self.train, self.test = (pg.PlotCurveItem(antialias=True) for _ in range(3))
        for curve in (self.marks, self.train, self.test):
            self.widget.addItem(curve)
        self._range = (0.0, 0.0, 0.0)

    def recolour(self) -> None:
        pixel = self.widget.devicePixelRatioF()  # these pens are measured in the screen's own pixels
        self.marks.setPen(theme.faded(theme.GOLD, 0.55), width=pixel)
        self.train.setPen(theme.palette.accent, width=pixel, style=Qt.PenStyle.DashLine)
        self.test.setPen(theme.palette.positive, width=1.6 * pixel)

    def show(self, curves: Curves, end: float) -> None:
        self.train.setData(curves.train[:, SEEN], curves.train[:, self.column])
        self.test.setData(curves.test[:, SEEN], curves.test[:, self.column])
        low, high = self._limits(curves, end)
        seen = np.array([mark.seen for mark in curves.marks], float)
        self.marks.setData(np.repeat(seen, 2), np.tile([low, high], len(seen)), connect="pairs")
        if self._range != (end, low, high):  # a new range redraws the axes, which costs more than the curves
            self._range = (end, low, high)
            self.widget.setRange(
                xRange=(0, end * 1.04), yRange=(low - 0.03 * (high - low), high + 0.1 * (high - low)), padding=0
            )

    def _limits(self, curves: Curves, end: float) -> tuple[float, float]:
        """Round limits. Once the first steep part is a sliver of the whole, it may leave the plot."""
        points = np.concatenate([curves.train, curves.test])
        later = points[points[:, SEEN] >= 0.04 * end, self.column]
        values = later if len(later) > 4 else points[:, self.column]
        if self.column == ACCURACY:
            lowest = float(values.min()) if len(values) else 0.0
            return next((low for low in (0.95, 0.9, 0.8, 0.6, 0.0, -1.0) if low <= lowest), lowest), 1.0
        highest = float(values.max(initial=0)) or 2.5
        return 0.0, next((top for top in (0.01, 0.03, 0.1, 0.25, 0.5, 1, 2.5, 5, 10) if top >= highest), highest)


class CurvesPanel(Panel):
    watches = (Field.CURVES, Field.DATASET, Local.PALETTE)
    interval = 0.3

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.plots = [
            CurvePlot(self, "Score", "The accuracy, or a regression's R², by samples seen.", ACCURACY),
            CurvePlot(self, "Loss", "How far the outputs are from the targets, by samples seen.", LOSS),
        ]
        self.setStatusTip("Curves:  point at a gold line to see what happened there")
        self._keys = [label(self, text, "small") for text in ("- - train", "— test", "| edits and lessons")]
        self.heading, loss = label(self, "", "heading"), label(self, "LOSS", "heading")
        left = column(row(self.heading, STRETCH), self.plots[0].widget, spacing=0)
        right = column(row(loss, STRETCH, *self._keys, spacing=12), self.plots[1].widget, spacing=0)
        self.setLayout(row(left, right, spacing=20, grow=[0, 1]))
        for each in self.plots:
            each.widget.scene().sigMouseMoved.connect(self._name_mark)

    def refresh(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        if Local.PALETTE in changes:
            for key, colour in zip(self._keys, (theme.palette.accent, theme.palette.positive, theme.GOLD), strict=True):
                key.setStyleSheet(f"color: {colour}")
            for each in self.plots:
                each.recolour()
        task = snapshot.dataset.train.task
        self.heading.setText(task.figure_name.upper())
        self.plots[0].widget.getAxis("left").show_percent(task.has_right_answers)
        self._keys[1].setText("— all rows" if snapshot.dataset.test is None else "— test")
        seen, run = snapshot.progress.samples_seen, snapshot.run
        ahead = run.total - run.done if run and run.total and not snapshot.settings.until_error else 0
        end = seen + ahead if ahead or not run else 2 ** np.ceil(np.log2(seen + 1))
        for each in self.plots:
            each.show(snapshot.curves, end or len(snapshot.dataset.train))
        self.summarised.emit(
            f"By samples seen, up to {seen:,}"
            if len(snapshot.curves.train)
            else "Press Train, and the curves appear here"
        )

    def table(self) -> Table:
        curves = self.link.snapshot.curves
        points = [
            (part, int(seen), *rest, "") for part in ("train", "test") for seen, *rest in getattr(curves, part).tolist()
        ]
        marks = [("mark", mark.seen, "", "", mark.text) for mark in curves.marks]
        return ("curve", "samples seen", "loss", self.link.snapshot.dataset.train.task.figure_name, "event"), [
            *points,
            *marks,
        ]

    def _name_mark(self, point: QPointF) -> None:
        view = next(each.widget for each in self.plots if each.widget.scene() is self.sender()).getViewBox()
        marks = self.link.snapshot.curves.marks
        near = [
            mark.text for mark in marks if abs(view.mapViewToScene(QPointF(mark.seen, 0)).x() - point.x()) < MARK_REACH
        ]
        self.link.hinted.emit("  ·  ".join(near[-4:]))
