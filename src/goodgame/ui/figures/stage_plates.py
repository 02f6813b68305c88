"""The figures of the stage: a sample in the network, one step of learning, a run and the decision surface."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from goodgame.engine.analysis.layers import affordable_rows
from goodgame.engine.analysis.one_step import OneStep, usual_rate
from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import score
from goodgame.session.figures.reel import Still
from goodgame.session.figures.views import Subject
from goodgame.session.sample import Sample
from goodgame.ui import theme
from goodgame.ui.charts.curve_lines import score_chart
from goodgame.ui.charts.lines import Heading, Line
from goodgame.ui.figures.chart_plates import paint_named_chart
from goodgame.ui.figures.measuring import samples_of
from goodgame.ui.figures.output import Shot
from goodgame.ui.figures.plate import Plate, sized, within
from goodgame.ui.stage.drawing import legend, notes, surface
from goodgame.ui.stage.drawing.legend import Key, Symbol
from goodgame.ui.stage.frame import Frame
from goodgame.ui.stage.geometry import GUTTER, MARGIN
from goodgame.ui.stage.ranges import input_ranges, target_ranges
from goodgame.ui.stage.view import NetworkView, Scene
from goodgame.ui.state.dead import find_dead
from goodgame.ui.state.walk import Phase, moments_of
from goodgame.ui.tabs.view_panel import counted
from goodgame.ui.walk import painting as walk_painting
from goodgame.ui.walk.captions import caption_of
from goodgame.ui.walk.slide import Slide
from goodgame.ui.widgets.lettering import CENTRE, RIGHT, amount, answer_text, class_colour, score_text, write

ROOM = (880, 495)
STAGE_SHARE = 0.7
SCORING_WORK = 5e8
"""Multiplications for the score of each frame of a run."""
SURFACE_SIDE, EARLY_SAMPLES = 400, 200
RUN_MILLISECONDS, STEP_MILLISECONDS, LAST_MILLISECONDS = 120, 4500, 2000


class StagePicture(NetworkView):
    def __init__(self, scene: Scene, slide: Slide | None = None) -> None:
        super().__init__(None)
        self._slide = slide
        self.resize(*ROOM)
        self.set_scene(scene)

    @property
    def keys(self) -> list[Key]:
        return walk_painting.legend_of(self._slide, self.shown) if self._slide else legend.legend_of(self.shown)

    def paint_layers(self, painter: QPainter, frame: Frame) -> None:
        if self._slide:
            walk_painting.paint_slide(painter, frame, self._slide)
        else:
            super().paint_layers(painter, frame)

    def paint_in(self, painter: QPainter, area: QRectF) -> None:
        with within(painter, area.adjusted(-MARGIN, -notes.HEADING_Y, MARGIN, 0)) as inner:
            frame, taken = sized(self, inner).shown, GUTTER * bool(self._slide and self._slide.has_two_columns)
            self.paint_network(painter)
            self.paint_inputs(painter, frame)
            notes.paint_headings(painter, frame, frame.caption, taken=taken)
            if not self._slide and (drawn := len(frame.wires.lines)) < frame.wires.active:
                foot = QRectF(MARGIN, inner.bottom() - 16, frame.geometry.window[0], 14)
                write(painter, foot, f"Strongest {drawn:,} of {frame.wires.active:,} active wires", pixels=10)


def stage(subject: Subject) -> Plate:
    network = subject.network
    picture = StagePicture(Scene(network, subject.sample, subject.dataset, dead=find_dead(network, subject.dataset)))
    caption = f"{network.layout}, with {network.layout.count:,} parameters"
    answer = answer_text(network.task, picture.shown.values[-1], network.classes)
    title = "The network" if subject.sample.is_blank else f"The network answers {answer}"
    return Plate(title, caption, picture.paint_in, picture.keys, room=ROOM)


def step(subject: Subject) -> Plate:
    slides = _slides(subject)
    if subject.moment is None:
        return _slide_plate(subject, [each for each in slides if each.moment.phase is Phase.BACKWARD][-1])
    if not 0 <= subject.moment < len(slides):
        raise GoodgameError(f"There is no such moment: this step has {len(slides)}.")
    return _slide_plate(subject, slides[subject.moment])


def step_shots(subject: Subject) -> list[Shot]:
    return [Shot(partial(_slide_plate, subject, each), STEP_MILLISECONDS) for each in _slides(subject)]


def _slides(subject: Subject) -> list[Slide]:
    network, sample = subject.network, subject.sample if subject.shown else _instructive(subject)
    moments, targets = moments_of(network, subject.dataset.train.picture is not None), sample.targets_for(network)
    if targets is None or sample.is_blank:
        raise GoodgameError("A step needs a sample with its right answer. Give this one a label.")
    taken = OneStep(network, sample.inputs, targets, subject.learning_rate or usual_rate(network))
    return [Slide(network, sample, taken, moment) for moment in moments]


def _instructive(subject: Subject) -> Sample:
    """An early sample that the network gets wrong, since one that it is sure of has nothing to teach."""
    marked = score(subject.network, (samples := samples_of(subject)).select(slice(EARLY_SAMPLES)))
    return Sample.of(samples, subject.part, int(np.where(marked.covered, marked.credit, np.inf).argmin()))


def _slide_plate(subject: Subject, slide: Slide) -> Plate:
    network = slide.step.updated if slide.step and slide.moment.phase is Phase.AGAIN else slide.network
    picture = StagePicture(Scene(network, slide.sample, subject.dataset, with_gutters=True), slide)
    return Plate(*caption_of(slide), picture.paint_in, picture.keys, room=ROOM, caption_lines=3)


def run(subject: Subject) -> Plate:
    return run_shots(subject)[-1].plate()


def run_shots(subject: Subject) -> list[Shot]:
    """Each frame's weights are scored here, so that the curve is of the network beside it."""
    dataset, whole = subject.dataset, subject.dataset.scored_part
    stills = subject.stills or (Still(subject.network, subject.snapshot.progress.samples_seen),)
    samples = whole.select(affordable_rows(stills[-1].network, len(whole), len(whole), SCORING_WORK))
    figures = np.nan_to_num([score(each.network, samples).figure for each in stills])
    epochs = np.array([each.seen for each in stills]) / len(dataset.train)
    task, where = dataset.train.task, counted(dataset, len(samples))
    name, colour = task.figure_name.capitalize(), theme.palette.accent
    chart = replace(score_chart(task, [], epochs.max() or 1), heading=Heading.BARE, span=(0, 1))

    def plate(place: int) -> Plate:
        still = stills[place]
        sample = still.sample or (subject.shown or [subject.sample])[place * len(subject.shown) // len(stills)]
        picture = StagePicture(Scene(still.network, sample, dataset, is_fleeting=len(stills) > place + 1))
        so_far = replace(chart, lines=[Line(name, colour, epochs[: place + 1], figures[: place + 1], 2.2)])

        def paint(painter: QPainter, area: QRectF) -> None:
            width = STAGE_SHARE * area.width()
            picture.paint_in(painter, QRectF(0, 0, width, area.height()))
            margin = 0.15 * area.height()
            paint_named_chart(painter, area.adjusted(width + 20, margin, 0, -margin), so_far)

        caption = f"{name} {score_text(task, figures[place])} on {where}, after training on {still.seen:,}"
        return Plate(f"{still.network.layout} learns", caption, paint, picture.keys, room=ROOM)

    times = [RUN_MILLISECONDS] * (len(stills) - 1) + [LAST_MILLISECONDS]
    return [Shot(partial(plate, place), time) for place, time in enumerate(times)]


def decision_surface(subject: Subject) -> Plate:
    network, dataset, extent = subject.network, subject.dataset, surface.extent_of(subject.dataset)
    image = surface.surface_image(surface.surface_answers(network, extent, SURFACE_SIDE), dataset)

    def paint(painter: QPainter, area: QRectF) -> None:
        body = area.adjusted(44, 0, 0, -18)
        surface.paint_surface(painter, body, image, network, dataset)
        low, high = input_ranges(dataset)
        for values in (low, (low + high) / 2, high):
            at = surface.surface_point(body, extent, values)
            write(painter, QRectF(at.x() - 40, body.bottom(), 80, 18), amount(values[0]), CENTRE, pixels=11)
            write(painter, QRectF(-10, at.y() - 9, 50, 18), amount(values[1]), RIGHT, pixels=11)

    keys = [Key(Symbol.SQUARE, class_colour(at % 10).name(), name) for at, name in enumerate(network.classes[:10])]
    if not network.task.has_classes and (len(network.classes) == 1 or not network.task.has_right_answers):
        ends = (0, 1) if network.task.has_right_answers else target_ranges(dataset)[:, 0].tolist()
        keys = legend.sign_keys(Symbol.SQUARE, *(f"{network.classes[0]} = {amount(end)}" for end in reversed(ends)))
    caption = f"The answer of {network.layout} at each point. Dots are training rows, coloured by their right answers."
    across, up = dataset.input_names or ("x1", "x2")
    return Plate("Decision surface", caption, paint, keys, across, up)
