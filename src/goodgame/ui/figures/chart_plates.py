"""The figures that are charts: the curves, the maps and each layer's health."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from goodgame.engine.errors import GoodgameError
from goodgame.session.figures.views import Subject
from goodgame.ui import theme
from goodgame.ui.charts.curve_charts import curve_charts
from goodgame.ui.charts.layer_table import HEAD, LOWEST_LINE, LayerTable
from goodgame.ui.charts.lines import AXIS, Chart, Heading, paint_chart
from goodgame.ui.charts.scatter import MOST_NAMED, Scatter
from goodgame.ui.figures.measuring import samples_of, set_name
from goodgame.ui.figures.plate import AXIS_NAME, Plate, cells_of, sized, within, write_upright
from goodgame.ui.stage.drawing.legend import Key, Symbol, sign_keys
from goodgame.ui.tabs.sample_map import NEIGHBOURS, PCA, lay_out_maps, overview_layers
from goodgame.ui.tabs.weights import layer_pictures
from goodgame.ui.widgets.lettering import CENTRE, class_colour, rounded_box, write


def paint_named_chart(painter: QPainter, area: QRectF, chart: Chart) -> None:
    """Paints a chart with the names of both axes written along them."""
    inner = area.adjusted(AXIS_NAME - 6, 0, 0, -AXIS_NAME)
    paint_chart(painter, inner, replace(chart, title="", unit="", empty_text=""))
    write_upright(painter, QRectF(area.left(), inner.top(), AXIS_NAME, inner.height()), chart.title.capitalize())
    below = QRectF(inner.left() + AXIS, inner.bottom(), inner.width() - AXIS, AXIS_NAME)
    write(painter, below, "Epoch", CENTRE, theme.TEXT)


def curves(subject: Subject) -> Plate:
    charts = curve_charts(subject.snapshot, subject.compared)
    if not charts.score.lines:
        raise GoodgameError("This network has no curves, since it has not been trained in goodgame.")

    def paint(painter: QPainter, area: QRectF) -> None:
        cells = cells_of(area, 2, 2 if area.width() > area.height() else 1)
        for cell, chart in zip(cells, (charts.score, charts.loss), strict=True):
            paint_named_chart(painter, cell, chart)

    traces = (each for each in charts.traces if len(each.points))
    keys = [Key(Symbol.LINE, each.colour, ": ".join(filter(None, (each.name, each.detail)))) for each in traces]
    keys += [Key(Symbol.LINE, theme.GOLD, "an edit or a lesson")] * bool(charts.score.marks)
    caption = subject.dataset.name if subject.compared else f"{subject.network.layout} on {subject.dataset.name}"
    caption += ". A ring marks the lowest validation loss." * any(each.ringed is not None for each in charts.loss.lines)
    return Plate("Learning curves", caption, paint, keys)


def gradients(subject: Subject) -> Plate:
    chart = replace(curve_charts(subject.snapshot).gradients, heading=Heading.BARE, title="Length of the gradient")
    if not chart.lines:
        raise GoodgameError("No gradients have been measured for these layers yet. Train the network first.")
    keys = [Key(Symbol.LINE, each.colour, each.name) for each in chart.lines]
    caption = f"{subject.network.layout}, on a logarithmic scale. A layer far below the others is hardly learning."
    return Plate("Each layer's gradient", caption, partial(paint_named_chart, chart=chart), keys)


def sample_map(subject: Subject) -> Plate:
    network, method = subject.network, NEIGHBOURS if subject.neighbours else PCA
    layers = overview_layers(network) if subject.layer is None else [subject.layer]
    maps = lay_out_maps(network, samples_of(subject), layers, method, {})

    def paint(painter: QPainter, area: QRectF) -> None:
        columns = len(maps) if len(maps) < 4 and area.width() > area.height() else 1 + (len(maps) == 4)
        for cell, projection in zip(cells_of(area, len(maps), columns, 8), maps, strict=True):
            with within(painter, cell) as inner:
                scatter = sized(Scatter(None), inner)
                scatter.show_projection(projection)
                scatter.paint_map(painter)
                rounded_box(painter, inner, 6, theme.faded(theme.BORDER, 0), theme.BORDER)

    keys = [Key(Symbol.SQUARE, class_colour(at).name(), name) for at, name in enumerate(network.classes[:MOST_NAMED])]
    how = "beside those that are most like it (t-SNE)" if subject.neighbours else "projected by PCA"
    caption = f"Each dot is one of {len(maps[0].rows):,} samples of {set_name(subject)}, {how}"
    caption += f". The legend has the first {MOST_NAMED} classes." * (len(network.classes) > MOST_NAMED)
    axes = ("t-SNE 1", "t-SNE 2") if subject.neighbours else ("First principal component", "Second principal component")
    title = "How the layers arrange the samples" if len(maps) > 1 else "How a layer arranges the samples"
    return Plate(title, caption, paint, keys, *axes, room=(800, 450))


def layers(subject: Subject) -> Plate:
    found = layer_pictures(subject.network, subject.dataset, 1, traced=False).health

    def paint(painter: QPainter, area: QRectF) -> None:
        table = sized(LayerTable(None), area)
        table.show_layers(found.layers, 0)
        table.paint_table(painter)

    palette, keys = theme.palette, sign_keys()
    keys += [Key(Symbol.LINE, palette.accent, "active neurons; the gradient's length, on a logarithmic bar")]
    keys += [Key(Symbol.LINE, palette.negative, "dead neurons")]
    room = np.multiply((720, 405), max(1, (HEAD + LOWEST_LINE * len(found.layers) + 130) / 320)).astype(int)
    caption = f"{subject.network.layout}, measured on {found.samples:,} training samples"
    return Plate("The health of each layer", caption, paint, keys, room=(room[0], room[1]))
