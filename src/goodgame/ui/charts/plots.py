"""pyqtgraph plots in the window's style. Importing pyqtgraph is slow, so only panels that plot import this."""

import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from goodgame.ui import theme
from goodgame.ui.widgets.basics import describe


class Axis(pg.AxisItem):  # type: ignore[misc]
    """Writes 60000 as 60k."""

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        values = [10**value for value in values] if self.logMode else values
        return list(map(_short, values))


def plot(parent: QWidget | None, name: str, tip: str) -> pg.PlotWidget:
    axes = {side: Axis(side, maxTickLength=0) for side in ("left", "bottom")}
    widget = pg.PlotWidget(parent, axisItems=axes, enableMenu=False)
    for axis in axes.values():
        axis.setStyle(maxTickLevel=0, maxTextLevel=0)
        axis.enableAutoSIPrefix(False)
    axes["left"].setGrid(255)
    axes["left"].setZValue(-1000)
    menu = widget.plotItem.ctrlMenu
    menu.setParent(widget, menu.windowFlags())  # pyqtgraph makes it without a parent, even when it is switched off
    widget.hideButtons()
    widget.setMouseEnabled(False, False)
    widget.setFocusPolicy(pg.QtCore.Qt.FocusPolicy.NoFocus)
    describe(widget, name, tip)
    restyle(widget)
    return widget


def restyle(widget: pg.PlotWidget, axis_width: int = 44) -> None:
    """pyqtgraph keeps its colours and fonts, so it must be told when the theme changes."""
    widget.setBackground(theme.PANEL)
    for axis in map(widget.getAxis, ("left", "bottom")):
        axis.setPen(theme.BORDER)
        axis.setTextPen(theme.MUTED)
        axis.setStyle(tickFont=theme.font(11))
    widget.getAxis("left").setTickPen(theme.WELL)
    widget.getAxis("left").setWidth(theme.scaled(axis_width))


def _short(value: float) -> str:
    size, letter = next(((size, letter) for size, letter in ((1e6, "M"), (1e3, "k")) if abs(value) >= size), (1, ""))
    return f"{value / size:.4g}{letter}"
