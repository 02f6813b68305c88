"""Morph: slide from one sample to the next and watch the answer leap."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.morphing import MOST_STOPS, STEPS, Morph, blends, morph, typical_rows
from goodgame.engine.analysis.tabular import Table
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.samples import Samples
from goodgame.session.figures.views import Subject, View
from goodgame.session.sample import Part, Sample
from goodgame.ui.breaking.morph_plot import MorphPlot, answers_along
from goodgame.ui.link import Link
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.jobs import Job, dated
from goodgame.ui.tabs.view_panel import ViewPanel
from goodgame.ui.widgets.basics import STRETCH, button, column, describe, label, pop_up, row
from goodgame.ui.widgets.images import image_of

USUAL_CHAIN = ("8", "6", "5")
SIDE_WIDTH = 206
GUIDE = "Drag along the plot, and the stage follows. Click a stop to replace it."


def usual_stops(train: Samples) -> list[Sample]:
    names = USUAL_CHAIN if set(USUAL_CHAIN) <= set(train.classes) else train.classes[: len(USUAL_CHAIN)]
    rows = typical_rows(train, names)
    return [Sample.of(train, Part.TRAIN, row) for row in (rows if len(rows) > 1 else [0, len(train) - 1])]


class MorphPanel(ViewPanel):
    watches = (Field.NETWORK, Field.DATASET, Local.PALETTE)
    interval = 0.15
    hint = "Morph:  drag along the plot to slide from sample to sample  ·  dashed lines mark where the answer leaps"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.stops: tuple[Sample, ...] = ()
        self._dataset = link.snapshot.dataset
        self._steps: Pixels | Floats = np.empty((0, 0), np.uint8)
        self._job: Job[Morph] = Job(self, link, self._show)
        self.stop_buttons = [button(self, "", "", partial(self._offer_stop, place)) for place in range(MOST_STOPS)]
        self.add = button(self, "+", "Add the sample on the stage as the last stop.", self._add)
        self.add.setAccessibleName("Add a stop")
        for each in (*self.stop_buttons, self.add):
            each.setFixedSize(38, 38)
            each.setIconSize(QSize(32, 32))
            each.setProperty("role", "picture")
        self.reset = button(self, "Reset", "Go back to the usual stops.", self._reset, "quiet")
        self.note = label(self, GUIDE, "small", wrap=True)
        self.note.setMinimumHeight(1)
        self.plot = MorphPlot(self)
        for signal in (self.plot.sliderPressed, self.plot.moved, self.plot.sliderReleased):
            signal.connect(self._slide)
        side = QWidget(self)
        side.setFixedWidth(SIDE_WIDTH)
        stops = row(*self.stop_buttons, self.add, STRETCH, spacing=4)
        side.setLayout(column(stops, self.note, STRETCH, row(self.reset, STRETCH), spacing=6))
        self.setLayout(row(side, self.plot, spacing=16))
        self._reset()

    def set_stops(self, samples: Sequence[Sample]) -> None:
        """Go through these samples, starting at the first."""
        dataset = self._dataset = self.link.snapshot.dataset
        if not 2 <= len(samples) <= MOST_STOPS or not all(sample.fits(dataset) for sample in samples):
            raise GoodgameError(f"A morph goes through 2 to {MOST_STOPS} samples of this data set.")
        self.stops, self._steps = tuple(samples), blends([sample.inputs for sample in samples])
        self.plot.show_morph(None, None)
        self.plot.setRange(0, len(self._steps) - 1)
        self.plot.setValue(0)
        for place, each in enumerate(self.stop_buttons):
            each.setVisible(place < len(samples))
        for place, (each, sample) in enumerate(zip(self.stop_buttons, samples, strict=False), start=1):
            pixels = np.asarray(sample.inputs, np.uint8).reshape(dataset.train.picture or (1, -1))
            each.setIcon(QIcon(QPixmap.fromImage(image_of(pixels).scaled(128, 128))))
            describe(each, f"Stop {place}", f"{sample.title}. Click to show, replace or remove this stop.")
        self.add.setVisible(len(samples) < MOST_STOPS)
        self.refresh(set())

    def refresh(self, changes: Changes) -> None:
        if self.link.snapshot.dataset is not self._dataset:
            self._reset()
        self._job.ask(self.stops, partial(morph, steps=self._steps), self.link.snapshot.network)
        self._summarise()

    def figure_subjects(self) -> list[Subject]:
        return [self.link.subject(View.MORPH, shown=self.stops)]

    def table(self) -> Table | None:
        return self.plot.morph.table() if self.plot.morph else None

    def _reset(self) -> None:
        self.set_stops(usual_stops(self.link.snapshot.dataset.train))

    def _show(self) -> None:
        self.plot.show_morph(self._job.result, self._dataset.train.picture)
        self._summarise()

    def _summarise(self) -> None:
        if shown := self._job.result:
            answers = answers_along(shown)
            leaps = {1: "No leap", 2: "1 leap"}.get(len(answers), f"{len(answers) - 1} leaps")
            self.summarised.emit(dated(f"{leaps}: {' → '.join(answers)}", self._job.is_current))

    def _slide(self) -> None:
        leg, within = divmod(self.plot.value(), STEPS)
        held_out = any(stop.held_out for stop in self.stops[leg : leg + 2])
        sample = Sample(self._steps[self.plot.value()], held_out=held_out) if within else self.stops[leg]
        (self.link.shown.sketch if self.plot.isSliderDown() else self.link.shown.show)(sample)

    def _go_to(self, place: int) -> None:
        self.plot.setValue(place * STEPS)
        self._slide()

    def _add(self) -> None:
        self._replace(len(self.stops), self.link.shown.sample)

    def _replace(self, place: int, *samples: Sample) -> None:
        self.set_stops([*self.stops[:place], *samples, *self.stops[place + 1 :]])
        self.plot.setValue(place * STEPS)

    def _offer_stop(self, place: int) -> None:
        entries = {
            "Show on the stage": partial(self._go_to, place),
            "Replace with the sample on the stage": partial(self._replace, place, self.link.shown.sample),
        }
        if len(self.stops) > 2:
            entries["Remove"] = partial(self._replace, place)
        pop_up(self.stop_buttons[place], entries)
