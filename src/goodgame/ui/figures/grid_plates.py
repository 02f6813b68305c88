"""The figures that are grids: the confusion matrix, the mistakes, the data and the weights."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from goodgame.engine.analysis import mistakes as analysis
from goodgame.engine.analysis.overview import overview
from goodgame.session.figures.views import Subject
from goodgame.session.sample import Part
from goodgame.ui import theme
from goodgame.ui.charts.matrix import Matrix
from goodgame.ui.charts.neuron_grid import NeuronGrid
from goodgame.ui.charts.sample_grid import SampleGrid
from goodgame.ui.figures.measuring import measured_on, samples_of, score_of, set_name
from goodgame.ui.figures.plate import AXIS_NAME, LINE, Plate, sized, take_top, within, write_upright
from goodgame.ui.stage.notes import Key, Mark
from goodgame.ui.tabs.data import VALUE_WIDTH, Averages, label_of
from goodgame.ui.tabs.mistakes import mistake_caption
from goodgame.ui.tabs.weights import layer_pictures
from goodgame.ui.widgets.lettering import CENTRE, RIGHT, score_text, write

ROOM = (720, 405)
THUMBNAIL = 48


def confusion(subject: Subject) -> Plate:
    marked = score_of(subject)
    counts = analysis.confusion(marked).counts

    def paint(painter: QPainter, area: QRectF) -> None:
        matrix, head = Matrix(None), take_top(area, AXIS_NAME)
        matrix.show_counts(marked.classes, counts)
        left = sized(matrix, area).cell(0, 0).left()
        write(painter, head.adjusted(left, 0, 0, -4), "The network's answer", CENTRE, theme.TEXT)
        write_upright(painter, QRectF(0, area.top(), AXIS_NAME, area.height()), "Right answer")
        with within(painter, area):
            matrix.paint_cells(painter)

    keys = [Key(Mark.SQUARE, theme.palette.positive, "right answers")]
    keys += [Key(Mark.SQUARE, theme.palette.negative, "mistakes: the more, the stronger the colour")]
    caption = f"{score_text(marked.task, marked.figure)} right, of {measured_on(subject, marked)}"
    return Plate("Confusion matrix", caption, paint, keys, room=_room_for(len(counts) / 16, (640, 360)))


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
    captions = [f"{name} · {count:,}" for name, count in groups.counts.items()]

    def paint(painter: QPainter, area: QRectF) -> None:
        averages, grid = Averages(None, "", "", 60), SampleGrid(None, "", "", THUMBNAIL)
        averages.shares = tuple(count / max(groups.counts.values()) for count in groups.counts.values())
        averages.value_width = grid.value_width = VALUE_WIDTH
        write(painter, take_top(area, LINE), "The average of each group, and its count", colour=theme.TEXT)
        fill = partial(averages.show_rows, groups.averages, np.arange(len(captions)), captions.__getitem__)
        take_top(area, _paint_grid(painter, area.adjusted(0, 0, 0, -area.height() / 3), averages, fill) + 8)
        write(painter, take_top(area, LINE), "Samples, each with its label", colour=theme.TEXT)
        fill = partial(grid.show_rows, samples, np.arange(len(samples)), partial(label_of, samples))
        _paint_grid(painter, area, grid, fill)

    size = "{} × {} pixels".format(*samples.picture[::-1]) if samples.picture else ""
    caption = (
        f"{len(samples):,} samples of {size or ', '.join(subject.dataset.input_names[:20])} in {set_name(subject)}"
    )
    return Plate("My samples" if subject.part is Part.MINE else subject.dataset.name, caption, paint, room=(800, 450))


def weights(subject: Subject) -> Plate:
    shown = layer_pictures(subject.network, subject.dataset, subject.layer or 1, subject.traced)

    def paint(painter: QPainter, area: QRectF) -> None:
        grid = NeuronGrid(None)
        grid.sides = range(240, 39, -2)
        _paint_grid(painter, area, grid, partial(shown.put_in, grid), is_framed=True)

    keys = [Key(Mark.SQUARE, theme.palette.positive, "positive"), Key(Mark.SQUARE, theme.palette.negative, "negative")]
    name, unit = shown.health.layers[shown.layer].name, subject.network.layout.weighted[shown.layer - 1].unit_name
    caption = f"{name} of {subject.network.layout}: {shown.caption}. Each picture has its own scale."
    return Plate(f"What each {unit} looks for", caption, paint, keys, room=_room_for(math.sqrt(len(shown.tiles) / 40)))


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
