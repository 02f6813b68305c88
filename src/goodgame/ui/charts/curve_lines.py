"""A network's curves as lines for a chart, and the legend that names them."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from goodgame.engine.curves import LOSS, SEEN, Curves, Points
from goodgame.engine.tasks import Task
from goodgame.ui import theme
from goodgame.ui.charts.lines import Chart, Line
from goodgame.ui.widgets.basics import describe, tooltip
from goodgame.ui.widgets.lettering import figure, rounded_box, write

TRAINING_POINTS = 50
NAME_HEIGHT, INDENT, GAP = 16, 20, 2
LONGEST_DETAIL = 70
WRAPPED = int(Qt.AlignmentFlag.AlignLeft) | int(Qt.TextFlag.TextWordWrap)


def pooled(points: Points, count: int = TRAINING_POINTS) -> Points:
    """Points that each cover the samples since the one before, merged into at most `count` that cover more."""
    if len(points) < 2:
        return points
    weights = np.maximum(np.diff(points[:, SEEN], prepend=0), 1)
    groups = np.ceil(points[:, SEEN] / points[-1, SEEN] * count)
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    merged: Points = np.add.reduceat(points * weights[:, None], starts) / np.add.reduceat(weights, starts)[:, None]
    merged[:, SEEN] = np.maximum.reduceat(points[:, SEEN], starts)
    return merged


@dataclass(frozen=True, eq=False)
class Trace:
    """One curve of one network."""

    name: str
    colour: str
    curves: Curves
    points: Points
    detail: str = ""
    width: float = 1.8
    rings_best: bool = False

    def line(self, column: int, epoch_length: int) -> Line:
        epochs = self.curves.epochs_at(self.points[:, SEEN], epoch_length)
        best = int(self.points[:, LOSS].argmin()) if self.rings_best else None
        return Line(self.name, self.colour, epochs, self.points[:, column], self.width, best)


def lines_of(traces: Sequence[Trace], column: int, epoch_length: int) -> list[Line]:
    return [trace.line(column, epoch_length) for trace in traces if len(trace.points)]


def score_chart(task: Task, lines: Sequence[Line], end: float) -> Chart:
    written = "{:.2%}".format if task.has_right_answers else figure
    return Chart(task.figure_name.upper(), lines, end, written, in_percent=task.has_right_answers, highest=1)


def _brief(detail: str) -> str:
    """A long list of differences would push the other names out of sight."""
    return textwrap.shorten(detail, LONGEST_DETAIL, placeholder=" …")


def _below(trace: Trace, width: float) -> int:
    """The height that the detail needs under the name."""
    small = QFontMetrics(theme.font(11))
    beside = QFontMetrics(theme.font(12)).horizontalAdvance(trace.name) + 8 + small.horizontalAdvance(trace.detail)
    fits = beside <= width or not trace.detail
    return 0 if fits else small.boundingRect(QRect(0, 0, int(width), 9999), WRAPPED, _brief(trace.detail)).height()


class Legend(QWidget):
    def __init__(self, parent: QWidget, tip: str) -> None:
        super().__init__(parent)
        self.traces: Sequence[Trace] = ()
        self._tip = tip
        describe(self, "Legend", tip)

    def show_traces(self, traces: Sequence[Trace]) -> None:
        self.traces = traces
        self.setAccessibleDescription("; ".join(f"{each.name} {each.detail}".strip() for each in traces))
        self.setToolTip(tooltip(f"{self._tip} {self.accessibleDescription()}."))
        self._fit()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Each name stands beside a stroke of its colour. Its detail follows it or, if that is long, goes below."""
        top, width = 0, self.width() - INDENT
        with QPainter(self) as painter:
            for trace in self.traces:
                stroke = QRectF(0, top + (NAME_HEIGHT - trace.width) / 2, INDENT - 6, trace.width + 0.6)
                rounded_box(painter, stroke, 1, trace.colour)
                line = QRectF(INDENT, top, width, NAME_HEIGHT)
                taken, below = write(painter, line, trace.name, colour=theme.TEXT), _below(trace, width)
                write(painter, line.adjusted(taken + 6, 0, 0, 0), "" if below else trace.detail, pixels=11)
                if below:
                    painter.setFont(theme.font(11))
                    painter.drawText(QRectF(INDENT, line.bottom(), width, below), WRAPPED, _brief(trace.detail))
                top += NAME_HEIGHT + below + GAP

    def _fit(self) -> None:
        self.setMinimumHeight(sum(NAME_HEIGHT + _below(each, self.width() - INDENT) + GAP for each in self.traces))
