"""Distort and Damage: a plot of accuracy for each stressor. Each plot is also the slider that applies it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import ClassVar
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.breaking.distortions import distorted
from goodgame.engine.analysis.breaking.robustness import Robustness, damaged, robustness, score_under
from goodgame.engine.analysis.breaking.stress import DAMAGES, DISTORTIONS, Stress, Stressor
from goodgame.engine.analysis.tabular import Table
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import predict
from goodgame.session.commands import surgery
from goodgame.session.figures.views import Subject, View
from goodgame.session.sample import Sample
from goodgame.ui.breaking.entrants import Entrant, EntrantList
from goodgame.ui.breaking.plots import PlotSlider, ShareAxis, ShareLine, SharePlot
from goodgame.ui.link import Link
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.jobs import Job, dated
from goodgame.ui.tabs.view_panel import ViewPanel, counted
from goodgame.ui.widgets.basics import STRETCH, Readout, button, column, row
from goodgame.ui.widgets.lettering import percent

SIDE_WIDTH = 168
COUNTS = (1000, 500, 200, 100, 50, 20)
"""How many test samples the plots may be measured on. They have some seventy points, so they get few."""
MULTIPLICATIONS, PIXELS = 1.5e9, 800_000
"""The most that one point of a plot may cost."""
BETWEEN = 5
"""A slider's steps from one point of its plot to the next."""

Plots = dict[Network, dict[str, Robustness]]
_measured = WeakKeyDictionary[Network, dict[tuple[Samples, str], Robustness]]()
"""A network never changes, so each of its plots is measured only once."""


class StressPage(ViewPanel):
    watches = (Field.NETWORK, Field.DATASET, Field.SHELF, Local.SAMPLE, Local.PALETTE)
    interval = 0.15
    stressors: ClassVar[Mapping[str, Stressor]]
    drawn_as: ClassVar[View]

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.sliders = {
            name: PlotSlider(self, SharePlot(each.label, each.amounts(BETWEEN), each.text, each.usual), each.help)
            for name, each in self.stressors.items()
        }
        for slider in self.sliders.values():
            slider.moved.connect(self.slide)
        self._plotting = Job[Plots](self, link, self._take_plots)
        self._figures = Job[dict[Network, float]](self, link, self._show)
        self._samples = link.snapshot.dataset.scored_part
        self.side = QWidget(self)
        self.side.setFixedWidth(SIDE_WIDTH)
        self.heading, self.legend = Readout(self.side), EntrantList(self.side, link)
        self.legend.changed.connect(self._measure)
        self.back = button(self.side, "Reset", "Put all the sliders back.", self._reset, "quiet")
        self.lines = column(self.heading, self.legend, row(self.legend.add, STRETCH, self.back), spacing=2, grow=[1])
        self.side.setLayout(self.lines)
        sliders = list(self.sliders.values())
        self.setLayout(row(ShareAxis(self, sliders[0]), row(*sliders, spacing=12), 12, self.side, spacing=5))

    @property
    def stress(self) -> Stress:
        return Stress(**{name: slider.amount for name, slider in self.sliders.items()})

    def refresh(self, changes: Changes) -> None:
        self._measure()

    def figure_subjects(self) -> list[Subject]:
        return [self.link.subject(self.drawn_as, compared=self.legend.compared)]

    def table(self) -> Table | None:
        rows = [
            (entrant.name, name, *point)
            for entrant, plots in self._plots()
            for name, plot in plots.items()
            for point in plot.table()[1]
        ]
        return ("network", "stressor", "amount", "accuracy"), rows

    def slide(self) -> None:
        self._measure()

    def _reset(self) -> None:
        for slider in self.sliders.values():
            slider.reset()
        self.slide()

    def _measure(self) -> None:
        dataset, networks = self.link.snapshot.dataset, [each.network for each in self.legend.entrants]
        if dataset.labelled and dataset.train.picture:
            samples = self._samples = stressed_samples(dataset.scored_part, networks)
            self._figures.ask(samples, _figures, networks, samples, self.stress)
            # With nothing to show yet, the plots are asked for one by one, so that the first comes soon.
            count = None if self.link.snapshot.training else len(self._live_plots) + 1
            self._plotting.ask(samples, _plots, networks, samples, tuple(self.stressors)[:count])
        self._show()

    @property
    def _live_plots(self) -> dict[str, Robustness]:
        """In a run, they are of slightly older weights."""
        return next(iter((self._plotting.result or {}).values()), {})

    def _take_plots(self) -> None:
        (self._measure if len(self._live_plots) < len(self.stressors) else self._show)()

    def _plots(self) -> list[tuple[Entrant, dict[str, Robustness]]]:
        (live, *shelved), known = self.legend.entrants, self._plotting.result or {}
        return [(live, self._live_plots), *((each, known.get(each.network, {})) for each in shelved)]

    def _show(self) -> None:
        dataset, plots, stress = self.link.snapshot.dataset, self._plots(), self.stress
        for name, slider in self.sliders.items():
            found = [(each.colour, own[name]) for each, own in plots if name in own]
            slider.show_lines([ShareLine(colour, plot.amounts, plot.accuracies) for colour, plot in found])
        known = self._figures.result or {}
        figures = [next(iter(known.values()), None), *(known.get(each.network) for each in self.legend.entrants[1:])]
        self.legend.show_figures(["" if each is None or np.isnan(each) else f"{each:.1%}" for each in figures])
        self.back.setVisible(bool(stress.amounts))
        self.heading.set_text("Accuracy at these sliders" if dataset.labelled else "This data has no labels")
        count, total = len(self._samples), len(dataset.scored_part)
        which = ("all " if count == total else f"{count:,} of the ") + counted(dataset, total)
        is_current = self._plotting.is_current and self._figures.is_current
        self.summarised.emit(dated(f"Accuracy on {which}", is_current) if dataset.labelled else "No labels to score")


class DistortionPage(StressPage):
    stressors = DISTORTIONS
    drawn_as = View.DISTORT
    hint = "Distort:  drag along a plot, and the sample on the stage follows  ·  right-click a plot to put it back"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self._original = self._made = link.shown.sample
        for slider in self.sliders.values():
            slider.sliderReleased.connect(self.slide)
        link.changed.connect(self._follow_the_stage)

    def slide(self) -> None:
        original, stress = self._original, self.stress
        inputs = distorted(original.inputs[None], self.link.snapshot.dataset.train.picture, stress)[0]
        self._made = Sample(inputs, original.label, held_out=original.held_out) if stress.distorts else original
        is_dragging = any(slider.isSliderDown() for slider in self.sliders.values())
        (self.link.shown.sketch if is_dragging else self.link.shown.show)(self._made)
        super().slide()

    def _follow_the_stage(self, changes: Changes) -> None:
        """Another sample on the stage is not distorted, so the sliders go back. This cannot wait for a refresh."""
        sample = self.link.shown.sample
        if Local.SAMPLE in changes and not sample.is_copy_of(self._made):
            self._original = self._made = sample
            for slider in self.sliders.values():
                slider.reset()
            if self.isVisible() and not self.link.snapshot.training:
                self.refresh(changes)


class DamagePage(StressPage):
    stressors = DAMAGES
    drawn_as = View.DAMAGE
    hint = "Damage:  drag along a plot to try it on a copy of the network  ·  right-click a plot to put it back"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self._answering = Job[str](self, link, self._show_answer)
        self.answer = Readout(self.side)
        tip = "Do this damage to the network on the stage. Training can heal it, and Undo takes it back."
        self.commit = button(self.side, "Damage it", tip, self._commit)
        self.side.setFixedWidth(SIDE_WIDTH + 110)
        self.lines.insertLayout(2, row(self.answer, self.commit))

    def refresh(self, changes: Changes) -> None:
        self.slide()

    def slide(self) -> None:
        self.commit.setEnabled(bool(self.stress.amounts))
        self._answering.ask(None, _answer, self.link.snapshot.network, self.stress, self.link.shown.sample)
        super().slide()

    def _show_answer(self) -> None:
        self.answer.set_text(self._answering.result or "")

    def _commit(self) -> None:
        self.link.send(surgery.damage, self.stress)
        self._reset()


def stressed_samples(samples: Samples, networks: Sequence[Network]) -> Samples:
    most = min(MULTIPLICATIONS / max(each.layout.work for each in networks), PIXELS / networks[0].sizes[0])
    return _spread(samples, next((count for count in COUNTS if count <= most), COUNTS[-1]))


@lru_cache(maxsize=2)
def _spread(samples: Samples, count: int) -> Samples:
    """Returns the same object each time, because the distorted copies are cached by it."""
    return samples.spread(count)


def _plots(networks: Sequence[Network], samples: Samples, names: Sequence[str]) -> Plots:
    for network, name in product(networks, names):
        if (samples, name) not in (known := _measured.setdefault(network, {})):
            known[samples, name] = robustness(network, samples, name)
    return {network: {name: _measured[network][samples, name] for name in names} for network in networks}


def _figures(networks: Sequence[Network], samples: Samples, stress: Stress) -> dict[Network, float]:
    return {network: score_under(network, samples, stress).figure for network in networks}


def _answer(network: Network, stress: Stress, sample: Sample) -> str:
    outputs = np.nan_to_num(predict(damaged(network, stress), sample.inputs[None])[0])
    return f"Reads the sample as {network.classes[outputs.argmax()]} · {percent(outputs.max())}"
