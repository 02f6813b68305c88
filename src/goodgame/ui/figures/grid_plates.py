"""The figures that are grids: the confusion matrix, the mistakes, the data and the weights."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from goodgame.engine.analysis import mistakes as analysis
from goodgame.engine.analysis.overview import overview
from goodgame.session.figures.views import Subject
from goodgame.session.sample import Part
from goodgame.ui import theme
from goodgame.ui.charts.figures import MOST_BARS
from goodgame.ui.charts.matrix import Matrix
from goodgame.ui.charts.neuron_grid import NeuronGrid
from goodgame.ui.charts.sample_grid import SampleGrid
from goodgame.ui.figures.measuring import measured_on, samples_of, score_of, set_name
from goodgame.ui.figures.plate import AXIS_NAME, LINE, Plate, sized, take_top, within, write_upright
from goodgame.ui.stage.drawing.legend import Symbol, sign_keys
from goodgame.ui.stage.drawing.stamps import text_width
from goodgame.ui.tabs.data import Averages, input_names, label_of, size_of
from goodgame.ui.tabs.mistakes import mistake_caption
from goodgame.ui.tabs.weights import layer_pictures
from goodgame.ui.widgets.lettering import CENTRE, LEFT, RIGHT, score_text, write

ROOM = (720, 405)
THUMBNAIL, LONGEST_NAME = 48, 130
SLANT = math.sqrt(0.5)


def confusion(subject: Subject) -> Plate:
    marked = score_of(subject)
    counts = analysis.confusion(marked).counts

    def paint(painter: QPainter, area: QRectF) -> None:
        reach = min(LONGEST_NAME, max(text_width(name, 11) for name in marked.classes) + 2)
        body = area.adjusted(AXIS_NAME + reach + 10, AXIS_NAME + LINE, 0, 0)
        if is_slanted := reach > body.width() / len(counts):
            body.adjust(0, SLANT * reach - 6, -max(0, SLANT * reach - body.width() / len(counts) / 2), 0)
        write(painter, QRectF(body.left(), 0, body.width(), AXIS_NAME - 2), "The network's answer", CENTRE, theme.TEXT)
        write_upright(painter, QRectF(0, body.top(), AXIS_NAME, body.height()), "Right answer")
        (matrix := Matrix(None)).show_counts(marked.classes, counts)
        corner = matrix.cell(0, 0).topLeft()
        with within(painter, body.adjusted(-corner.x(), -corner.y(), 0, 0)) as inner:
            sized(matrix, inner).paint_cells(painter)
            _write_classes(painter, matrix, marked.classes, reach, is_slanted)

    keys = sign_keys(Symbol.SQUARE, "right answers", "mistakes: the more, the stronger the colour")
    caption = f"{score_text(marked.task, marked.figure)} right, of {measured_on(subject, marked)}"
    return Plate("Confusion matrix", caption, paint, keys, room=_room_for(len(counts) / 16, (640, 360)))


def _write_classes(painter: QPainter, matrix: Matrix, names: Sequence[str], reach: float, is_slanted: bool) -> None:
    """A figure has room for longer names than the window has. Of very many, only every so many are written."""
    first = matrix.cell(0, 0)
    for place in range(0, len(names), math.ceil(10 / first.height())):
        middle = matrix.cell(place, place).center()
        write(painter, QRectF(first.left() - reach - 6, middle.y() - 7, reach, 14), names[place], RIGHT, pixels=11)
        painter.save()
        painter.translate(middle.x(), first.top() - 8)
        painter.rotate(-45 * is_slanted)
        area = QRectF(0 if is_slanted else -reach / 2, -7, reach, 14)
        write(painter, area, names[place], LEFT if is_slanted else CENTRE, pixels=11)
        painter.restore()


def mistakes(subject: Subject) -> Plate:
    marked = score_of(subject)
    answers, wrong = analysis.mistakes(marked), marked.samples - marked.hits

    def paint(painter: QPainter, area: QRectF) -> None:
        grid = SampleGrid(None, "", "", THUMBNAIL)
        fill = partial(grid.show_rows, subject.samples, answers.rows, partial(mistake_caption, answers))
        _paint_grid(painter, area, grid, fill)

    if not marked.task.has_right_answers:
        return Plate("The largest errors", f"True → predicted, for {measured_on(subject, marked)}", paint)
    caption = f"Right answer → the network's answer{', the most confident first' * marked.task.has_classes}"
    title = f"{wrong:,} mistake{'s' * (wrong != 1)} in {measured_on(subject, marked)}"
    return Plate(title, caption, paint)


def data(subject: Subject) -> Plate:
    groups = overview(samples := samples_of(subject))

    def paint(painter: QPainter, area: QRectF) -> None:
        averages, grid = Averages(None, "", "", 60), SampleGrid(None, "", "", THUMBNAIL)
        grid.input_names = averages.input_names = input_names(subject.dataset)
        write(painter, take_top(area, LINE), "The average of each group, and its count", colour=theme.TEXT)
        fill = partial(averages.show_groups, groups)
        take_top(area, _paint_grid(painter, area.adjusted(0, 0, 0, -area.height() / 3), averages, fill) + 8)
        write(painter, take_top(area, LINE), "Samples, each with its label", colour=theme.TEXT)
        fill = partial(grid.show_rows, samples, np.arange(len(samples)), partial(label_of, samples))
        _paint_grid(painter, area, grid, fill)

    inputs = size_of(samples) if samples.picture else ", ".join(subject.dataset.input_names[:20])
    caption = f"{len(samples):,} samples of {inputs} in {set_name(subject)}"
    return Plate("My samples" if subject.part is Part.MINE else subject.dataset.name, caption, paint, room=(800, 450))


def weights(subject: Subject) -> Plate:
    shown = layer_pictures(subject.network, subject.dataset, subject.layer or 1, subject.traced)

    def paint(painter: QPainter, area: QRectF) -> None:
        grid = NeuronGrid(None)
        grid.sides = range(240, 39, -2)
        _paint_grid(painter, area, grid, partial(shown.put_in, grid), is_framed=True)

    name, unit = shown.health.layers[shown.layer].name, subject.network.layout.weighted[shown.layer - 1].unit_name
    caption = f"{name} of {subject.network.layout}: {shown.caption}. Each picture has its own scale."
    if (shown.layer == 1 or subject.traced) and 0 < len(names := subject.dataset.input_names) <= MOST_BARS:
        caption += f" The bars, from the top: {', '.join(names)}."
    room = _room_for(math.sqrt(len(shown.tiles) / 40))
    return Plate(f"What each {unit} looks for", caption, paint, sign_keys(), room=room)


def _room_for(times: float, room: tuple[int, int] = ROOM) -> tuple[int, int]:
    """More cells get more room, up to the point at which the text would be too small to read."""
    times = min(max(times, 1), 2)
    return round(times * room[0]), round(times * room[1])


def _paint_grid(
    painter: QPainter, area: QRectF, grid: SampleGrid, fill: Callable[[], object], is_framed: bool = False
) -> float:
    """As many whole cells as fit, and a note if that is not all. Returns the height that they take.

    Framed cells, if all of them fit, stand in the middle.
    """
    grid.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    with within(painter, area) as inner:
        sized(grid, inner.adjusted(0, 0, 4, -8))
        fill()
        count = min(len(grid.rows), grid.capacity)
        if is_framed and count == len(grid.rows):
            corner = QPointF(max(grid.cell(at).right() for at in range(count)), grid.cell(count - 1).bottom() + LINE)
            painter.translate((inner.bottomRight() - corner) / 2)
        for place in range(count):
            assert grid.samples is not None
            painter.save()
            grid.paint_cell(painter, grid.samples, place)
            painter.restore()
            if is_framed:
                painter.setPen(QColor(theme.BORDER))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(grid.cell(place))
        bottom = grid.cell(count - 1).bottom() + LINE
        if count < len(grid.rows):
            note = QRectF(0, bottom, max(grid.cell(place).right() for place in range(count)), 14)
            write(painter, note, f"The first {count:,} of {len(grid.rows):,}", RIGHT, pixels=11)
    return bottom
