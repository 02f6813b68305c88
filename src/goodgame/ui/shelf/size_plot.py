"""The score against the number of parameters, with the best for each size marked."""

import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.comparison import best_for_size
from goodgame.engine.tasks import Task
from goodgame.ui import theme
from goodgame.ui.charts.plots import plot, restyle
from goodgame.ui.shelf.rows import LIVE, Row
from goodgame.ui.widgets.basics import STRETCH, column, label, row

TICKS = (0, 1, 0.9, 0.99, 0.5, 0.95, 0.98, 0.8, 0.97, 0.92, 0.7, 0.2, 0.85, 0.96, 0.94, 0.995, 0.93, 0.91, 0.985, 0.1)
"""The roundest first. Each is written if there is room for it."""
TICK_PIXELS = 18
SIZE_TICK_PIXELS = 32
WHOLE_KEY_FROM = 175
"""The width from which the key has room for all its words."""
REACH = 9
TIP = (
    "The score (accuracy or R²) against the number of parameters. Gold marks a network that no smaller one matches. "
    "Equal steps up the plot remove equal shares of the mistakes."
)


def height_of(accuracy: float) -> float:
    """On this scale 98% is as far above 96% as 90% is above 80%, so good networks do not crowd together at the top."""
    return -math.log(1.001 - accuracy)


class SizePlot(QWidget):
    pointed = Signal(str)
    """A line about the network under the pointer."""
    chosen = Signal(list)

    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.widget = plot(self, "Score by size", TIP)
        self.widget.disableAutoRange()
        self.widget.getAxis("bottom").setLogMode(True)
        self.rows: list[Row] = []
        self.best: list[Row] = []
        self._shown: object = None
        self._range: object = None
        self._styled_for: object = None
        self._as_percent = True
        self._steps, self._dots = pg.PlotCurveItem(), pg.ScatterPlotItem()
        self.widget.addItem(self._steps)
        self.widget.addItem(self._dots)
        self.widget.scene().sigMouseMoved.connect(self._point)
        self.widget.scene().sigMouseClicked.connect(self._click)
        self.key = label(self, "", "small_problem")
        head = row(label(self, "BY SIZE", "heading"), STRETCH, self.key, margins=(8, 2, 0, 0))
        self.setLayout(column(head, self.widget, spacing=0))

    def show_rows(self, rows: Sequence[Row], selected: Sequence[str], task: Task) -> None:
        """A network that lacks classes was scored on fewer samples, so it is drawn hollow and is never the best."""
        self.rows = [each for each in reversed(rows) if each.figure is not None]
        self._as_percent = task.has_right_answers
        cover = max((each.cover for each in self.rows), default=0)
        entrants = [each for each in self.rows if each.cover == cover]
        is_best = best_for_size([each.parameters for each in entrants], [each.figure or 0 for each in entrants])
        self.best = sorted((each for each, best in zip(entrants, is_best, strict=True) if best), key=_place)
        shown = ([(each.key, _place(each)) for each in self.rows], list(selected), theme.palette, theme.scale)
        if shown == self._shown:
            return
        self._shown = shown
        if self._styled_for != shown[2:]:
            self._styled_for = shown[2:]
            restyle(self.widget)
            self._steps.setPen(theme.faded(theme.GOLD, 0.5))
        self._dots.setData([self._spot(each, each in entrants, each.key in selected) for each in self.rows])
        corners = np.array([_place(each) for each in self.best]).reshape(-1, 2).repeat(2, axis=0)
        self._steps.setData(corners[1:, 0], corners[:-1, 1])
        self._fit()

    def point_of(self, each: Row) -> QPointF:
        """Where its dot is, in the scene."""
        point: QPointF = self.widget.getViewBox().mapViewToScene(QPointF(*_place(each)))
        return point

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _spot(self, each: Row, is_entrant: bool, is_selected: bool) -> dict[str, object]:
        colour = theme.palette.positive if each.key == LIVE else theme.palette.accent
        colour = theme.GOLD if each in self.best else colour
        return {
            "pos": _place(each),
            "symbol": "d" if each.key == LIVE else "o",
            "size": 8 + 4 * (each.key == LIVE) + 3 * is_selected,
            "brush": pg.mkBrush(colour if is_entrant else None),
            "pen": pg.mkPen(
                theme.TEXT if is_selected else theme.PANEL if is_entrant else colour, width=1 + is_selected
            ),
        }

    def _fit(self) -> None:
        """Round limits, since a new range redraws the axes."""
        places = np.array([_place(each) for each in self.rows] or [(4, 2)])
        low, high = np.floor(places.min(axis=0) * 4 - 0.2) / 4, np.ceil(places.max(axis=0) * 4 + 0.2) / 4
        if high[0] - low[0] < 1:
            low[0], high[0] = low[0] - 0.25, high[0] + 0.25
        if self._range == (limits := (*low, *high, self.size(), theme.scale, self._as_percent)):
            return
        self.key.setText("● best for its size" if self.width() >= theme.scaled(WHOLE_KEY_FROM) else "● best")
        self._range, room = limits, theme.scaled(TICK_PIXELS) * (high[1] - low[1]) / max(40, self.height() - 40)
        ticks: dict[float, str] = {}
        for tick in (*TICKS, -1, -10, -100):
            if low[1] <= (height := height_of(tick)) <= high[1] and all(abs(height - each) > room for each in ticks):
                ticks[height] = f"{100 * tick:g}%" if self._as_percent else f"{tick:g}"
        self.widget.getAxis("left").setTicks([list(ticks.items())])
        decade = (self.width() - theme.scaled(50)) / (high[0] - low[0]) / theme.scaled(SIZE_TICK_PIXELS)
        leads = (1, 2, 5) if decade >= 3.3 else (1, 3) if decade >= 2.1 else (1,)
        sizes = [math.log10(lead) + power for power in range(0, 9, 1 if decade >= 1 else 2) for lead in leads]
        axis = self.widget.getAxis("bottom")
        axis.setTicks([list(zip(sizes, axis.tickStrings(sizes, 1, 1), strict=True))])
        self.widget.setRange(
            xRange=(low[0], high[0]), yRange=(max(low[1], min(0, places[:, 1].min()) - 0.05), high[1]), padding=0.05
        )

    def _nearest(self, point: QPointF) -> Row | None:
        distances = {each: (self.point_of(each) - point).manhattanLength() for each in self.rows}
        return min((each for each in self.rows if distances[each] <= REACH), key=distances.__getitem__, default=None)

    def _point(self, point: QPointF) -> None:
        near = self._nearest(point)
        self.widget.setCursor(Qt.CursorShape.PointingHandCursor if near else Qt.CursorShape.ArrowCursor)
        if near is None:
            self.pointed.emit("")
            return
        remark = ", on its own classes only" if near.is_partial else ", the best for its size" * (near in self.best)
        self.pointed.emit(f"{near.name}: {near.figure_text} with {near.parameters:,} parameters{remark}")

    def _click(self, event: MouseClickEvent) -> None:
        if near := self._nearest(event.scenePos()):
            self.chosen.emit([near.key])


def _place(each: Row) -> tuple[float, float]:
    return math.log10(each.parameters), height_of(each.figure or 0)
