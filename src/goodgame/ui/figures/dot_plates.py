"""The figures that pyqtgraph plots: a regression's fit, and the score against the size."""

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication

from goodgame.engine.scoring import score
from goodgame.session.figures.views import Subject
from goodgame.ui import theme
from goodgame.ui.charts.fit_plot import FitPlot, dotted_rows, fit_facts
from goodgame.ui.figures.measuring import measured_on, score_of
from goodgame.ui.figures.plate import Plate, sized
from goodgame.ui.shelf.rows import Row
from goodgame.ui.shelf.size_plot import SizePlot
from goodgame.ui.stage.drawing.legend import Key, Symbol
from goodgame.ui.stage.drawing.stamps import text_width
from goodgame.ui.tabs.view_panel import counted
from goodgame.ui.widgets.lettering import write
from goodgame.ui.widgets.magnifying import MagnifyingPainter

LONGEST_NAME = 28


def fit(subject: Subject) -> Plate:
    marked = score_of(subject)
    output = subject.network.class_index(subject.target) if subject.target else 0
    name = marked.classes[output]

    def paint(painter: QPainter, area: QRectF) -> None:
        plot = FitPlot(None, "")
        plot.show_fit(marked, output)
        for side in ("left", "bottom"):
            plot.widget.getAxis(side).showLabel(False)
        plot.widget.getAxis("left").setWidth(44)
        _paint_scene(painter, area, sized(plot.widget, area))

    facts = ". ".join(f"{title}: {value}" for title, value in list(fit_facts(marked, output).items())[:2])
    dots = f"one of {len(dotted_rows(marked)):,} samples"
    keys = [Key(Symbol.SQUARE, theme.palette.accent, dots), Key(Symbol.LINE, theme.MUTED, "an exact prediction")]
    caption = f"{facts}, on {measured_on(subject, marked)}"
    return Plate("Predicted against true", caption, paint, keys, f"True {name}", f"Predicted {name}")


def size(subject: Subject) -> Plate:
    samples, task = subject.dataset.scored_part, subject.dataset.train.task
    scores = [score(each.network, samples) for each in subject.networks]
    rows = [
        Row(str(at), each.name, each.network, each.curves, None, True, marked.samples / len(samples), marked)
        for at, (each, marked) in enumerate(zip(subject.networks, scores, strict=True))
    ]

    def paint(painter: QPainter, area: QRectF) -> None:
        plot = sized(SizePlot(None), area.adjusted(0, 0, 0, 20))
        plot.show_rows(rows, [], task)
        _paint_scene(painter, area, sized(plot.widget, area))
        taken: list[QRectF] = []
        for row in (*plot.best, *(each for each in plot.rows if each not in plot.best)):
            text, at = f"{row.name[:LONGEST_NAME]} · {row.figure_text}", plot.point_of(row)
            box = QRectF(at + QPointF(7, 1), at + QPointF(9 + text_width(text, 11), 15))
            if box.right() > area.right():
                box.moveBottomRight(at - QPointF(7, 1))
            if not any(box.intersects(each) for each in taken):
                write(painter, box, text, colour=theme.TEXT, pixels=11)
                taken.append(box)

    keys = [
        Key(Symbol.SQUARE, theme.GOLD, "best for its size"),
        Key(Symbol.SQUARE, theme.palette.accent, "another network"),
    ]
    name = task.figure_name.capitalize()
    caption = f"On {counted(subject.dataset, len(samples))} of {subject.dataset.name}."
    caption += " Equal steps up remove equal shares of the errors."
    caption += " A hollow dot lacks some classes." * any(each.is_partial for each in rows)
    return Plate(f"{name} by size", caption, paint, keys, "Parameters (logarithmic)", name)


def _paint_scene(painter: QPainter, area: QRectF, widget: pg.PlotWidget) -> None:
    """In export mode, pyqtgraph draws each dot as a shape. Otherwise it copies a picture of it."""
    QApplication.processEvents()
    assert isinstance(painter, MagnifyingPainter)
    painter.is_plotting, scale = True, painter.deviceTransform().m11()
    for item in widget.scene().items():
        if hasattr(item, "setExportMode"):
            item.setExportMode(True, {"antialias": True, "resolutionScale": scale})
        if isinstance(item, pg.PlotCurveItem):
            (pen := pg.mkPen(item.opts["pen"])).setWidthF(1.4 * scale)
            item.setPen(pen)
    widget.scene().prepareForPaint()
    widget.scene().render(painter, area, area)
