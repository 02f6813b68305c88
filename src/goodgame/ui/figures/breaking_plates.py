"""The figures of the tab Break it."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from goodgame.engine.analysis import morphing
from goodgame.engine.analysis.breaking.robustness import THRESHOLDS, by_threshold, robustness
from goodgame.engine.analysis.breaking.stress import DAMAGES, DISTORTIONS, Stressor
from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import score
from goodgame.session.figures.views import Subject
from goodgame.ui import theme
from goodgame.ui.breaking import plots
from goodgame.ui.breaking.doubt import floor_under
from goodgame.ui.breaking.fooling import find_trick, paint_trick
from goodgame.ui.breaking.morph import usual_stops
from goodgame.ui.breaking.morph_plot import MorphPlot, answers_along, plotted_classes
from goodgame.ui.breaking.plots import ShareLine, SharePlot
from goodgame.ui.breaking.stressing import stressed_samples
from goodgame.ui.figures.output import Shot
from goodgame.ui.figures.plate import Plate, cells_of, sized, within
from goodgame.ui.stage.drawing.legend import Key, Symbol
from goodgame.ui.tabs.view_panel import counted
from goodgame.ui.widgets.images import paint_sample
from goodgame.ui.widgets.lettering import CENTRE, RIGHT, class_colour, percent, write

MORPH_FRAMES, MORPH_MILLISECONDS, STOP_MILLISECONDS = 60, 100, 900
PICTURE_SHARE = 0.24
MOST_COLUMNS = 3


def distort(subject: Subject) -> Plate:
    return _stressed(subject, DISTORTIONS, "Accuracy when the pictures are distorted")


def damage(subject: Subject) -> Plate:
    return _stressed(subject, DAMAGES, "Accuracy when the weights are damaged")


def doubt(subject: Subject) -> Plate:
    samples = subject.dataset.scored_part
    found = [by_threshold(score(each.network, samples)) for each in subject.networks]
    right = [ShareLine(_colour(at), THRESHOLDS, each.accuracies) for at, each in enumerate(found)]
    answered = [ShareLine(_colour(at), THRESHOLDS, each.answered) for at, each in enumerate(found)]
    shown = [
        SharePlot("Answers that are right", THRESHOLDS, percent, 0, right, floor_under(found)),
        SharePlot("Samples that get an answer", THRESHOLDS, percent, 0, answered),
    ]
    title, caption = "If it answers only when it is sure", _measured_on(subject, len(samples))
    return Plate(title, caption, partial(_paint_plots, shown), _keys(subject), "How sure it must be", "Share")


def fool(subject: Subject) -> Plate:
    assert subject.dataset.train.picture
    trick = find_trick(subject.network, subject.sample, subject.dataset.train.picture, subject.target, subject.sure)
    if isinstance(trick, str):
        raise GoodgameError(trick)

    def paint(painter: QPainter, area: QRectF) -> None:
        paint_trick(painter, area.adjusted(0, max(0, area.height() - area.width() / 4.4) / 2, 0, 0), trick)

    caption = f"{trick.original.title}, read by {subject.network.layout}"
    return Plate("A small change fools the network", caption, paint, room=(710, 400))


def morph(subject: Subject) -> Plate:
    return _morph_plate(subject, _morph_of(subject), None)


def morph_shots(subject: Subject) -> list[Shot]:
    found = _morph_of(subject)
    steps = np.linspace(0, len(found.inputs) - 1, MORPH_FRAMES + 1).round().astype(int).tolist()
    times = [MORPH_MILLISECONDS if step % morphing.STEPS else STOP_MILLISECONDS for step in steps]
    return [Shot(partial(_morph_plate, subject, found, step), time) for step, time in zip(steps, times, strict=True)]


def _morph_of(subject: Subject) -> morphing.Morph:
    stops = subject.shown or usual_stops(subject.dataset.train)
    return morphing.morph(subject.network, morphing.blends([each.inputs for each in stops]))


def _morph_plate(subject: Subject, found: morphing.Morph, step: int | None) -> Plate:
    """At a step, that step's picture stands beside the plot."""
    picture = subject.dataset.train.picture

    def paint(painter: QPainter, area: QRectF) -> None:
        side = 0 if step is None else int(min(PICTURE_SHARE * area.width(), area.height() - 60))
        with within(painter, area.adjusted(plots.AXIS + 4, 0, -side - 16 * bool(side), 0)) as inner:
            plot = sized(MorphPlot(None), inner)
            plot.setRange(0, len(found.inputs) - 1)
            plot.show_morph(found, picture)
            plot.paint_plot(painter)
            for share in (0, 1):
                write(painter, QRectF(-44, plot.y_of(share) - 7, 40, 14), f"{share:.0%}", RIGHT, pixels=10)
            if step is not None:
                plot.setValue(step)
                plot.paint_knob(painter)
        if step is not None:
            box, outputs = QRectF(area.right() - side, (area.height() - side) / 2 - 24, side, side), found.outputs[step]
            paint_sample(painter, box, found.inputs[step], picture)
            answer, below = int(outputs.argmax()), QRectF(box.left(), box.bottom() + 4, side, 26)
            text = f"{found.classes[answer]} · {percent(outputs[answer])}"
            write(painter, below, text, CENTRE, class_colour(answer), 18, bold=True)

    keys = [Key(Symbol.LINE, _colour(at), found.classes[at]) for at in sorted(plotted_classes(found))]
    answers = " → ".join(answers_along(found))
    caption = f"{subject.network.layout} answers {answers}. Dashed lines mark where its answer leaps."
    return Plate(
        "From one sample to another", caption, paint, keys, "The picture along the way", "Output for each class"
    )


def _stressed(subject: Subject, stressors: Mapping[str, Stressor], title: str) -> Plate:
    networks = [each.network for each in subject.networks]
    samples, shown = stressed_samples(subject.dataset.scored_part, networks), []
    for name, stressor in stressors.items():
        found = (robustness(network, samples, name) for network in networks)
        lines = [ShareLine(_colour(at), each.amounts, each.accuracies) for at, each in enumerate(found)]
        shown.append(SharePlot(stressor.label, stressor.amounts(1), stressor.text, stressor.usual, lines))
    caption = _measured_on(subject, len(samples))
    return Plate(title, caption, partial(_paint_plots, shown), _keys(subject), "Amount", "Accuracy")


def _paint_plots(shown: Sequence[SharePlot], painter: QPainter, area: QRectF) -> None:
    columns = min(len(shown), MOST_COLUMNS if area.width() > area.height() else 1 + (len(shown) > 2))
    for cell, plot in zip(cells_of(area, len(shown), columns, 10), shown, strict=True):
        body = cell.adjusted(plots.AXIS + 2, 0, 0, 0)
        plots.paint_plot(painter, body, plot)
        plots.paint_axis(painter, QRectF(cell.left(), cell.top(), plots.AXIS, cell.height()), plot)
        write(painter, QRectF(body.left(), body.top(), body.width(), 18), plot.title, CENTRE, theme.TEXT, bold=True)
        start, end = (plot.point(body, plot.stops[at], plot.floor) for at in (0, -1))
        painter.fillRect(QRectF(start, end).adjusted(0, 0, 0, 1), QColor(theme.FAINT))
        middle = plot.usual if plot.stops[0] < plot.usual < plot.stops[-1] else (plot.stops[0] + plot.stops[-1]) / 2
        x = plot.point(body, middle, plot.floor).x()
        painter.fillRect(QRectF(x - 0.5, start.y(), 1, 5), QColor(theme.FAINT))
        write(painter, QRectF(x - 40, body.bottom() - 13, 80, 13), plot.written(middle), CENTRE, pixels=10)


def _colour(place: int) -> str:
    return class_colour(place).name()


def _keys(subject: Subject) -> list[Key]:
    return [Key(Symbol.LINE, _colour(at), each.name) for at, each in enumerate(subject.networks)]


def _measured_on(subject: Subject, count: int) -> str:
    return f"Measured on {counted(subject.dataset, count)} of {subject.dataset.name}"
