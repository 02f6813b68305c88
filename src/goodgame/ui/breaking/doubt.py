"""Doubt: how accuracy rises, and how many samples go unanswered, if the network may say that it does not know."""

import math
from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.breaking.robustness import THRESHOLDS, Thresholds, by_threshold
from goodgame.engine.analysis.tabular import Table
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score, score
from goodgame.session.figures.views import Subject, View
from goodgame.ui.breaking.entrants import Entrant, EntrantList
from goodgame.ui.breaking.plots import PlotSlider, ShareAxis, ShareLine, SharePlot
from goodgame.ui.link import Link
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.jobs import Job, dated
from goodgame.ui.tabs.view_panel import ViewPanel, counted
from goodgame.ui.widgets.basics import STRETCH, Readout, column, row

SIDE_WIDTH = 310
FIRST_THRESHOLD = 0.9
FLOORS = (0.99, 0.98, 0.96, 0.9, 0.8, 0.5, 0.0)
TIP = "The network answers only if its highest output is at least this."


class DoubtPage(ViewPanel):
    watches = (Local.SCORES, Field.DATASET, Field.SHELF, Local.PALETTE)
    interval = 0.3
    hint = "Doubt:  drag along a plot to choose how sure the network must be before it answers"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.right, self.answered = (
            PlotSlider(self, SharePlot(title, THRESHOLDS, "{:.0%} sure".format, 0), TIP)
            for title in ("Answers that are right", "Samples that get an answer")
        )
        self.right.valueChanged.connect(self.answered.setValue)
        self.answered.valueChanged.connect(self.right.setValue)
        self.right.setValue(THRESHOLDS.index(FIRST_THRESHOLD))
        self.right.valueChanged.connect(self._show)
        self._shelved = Job[dict[Network, Thresholds]](self, link, self._show)
        self._shelf_question: object = None
        self._marked: Score | None = None
        self._live: Thresholds | None = None
        side = QWidget(self)
        side.setFixedWidth(SIDE_WIDTH)
        self.heading, self.legend = Readout(side), EntrantList(side, link)
        self.legend.changed.connect(lambda: self.refresh(set()))
        side.setLayout(column(self.heading, self.legend, row(self.legend.add, STRETCH), spacing=2, grow=[1]))
        right, answered = ((ShareAxis(self, each), each, 12) for each in (self.right, self.answered))
        self.setLayout(row(*right, *answered, side, spacing=5))

    def refresh(self, changes: Changes) -> None:
        snapshot, shelved = self.link.snapshot, [each.network for each in self.legend.entrants[1:]]
        if snapshot.score is not self._marked:
            self._marked, self._live = snapshot.score, by_threshold(snapshot.score) if snapshot.score else None
        if snapshot.dataset.labelled and self._shelf_question != (snapshot.dataset, shelved):
            self._shelf_question = (snapshot.dataset, shelved)
            self._shelved.ask(None, _thresholds, shelved, snapshot.dataset.scored_part)
        self._show()

    def figure_subjects(self) -> list[Subject]:
        return [self.link.subject(View.DOUBT, compared=self.legend.compared)]

    def table(self) -> Table | None:
        rows = [(entrant.name, *each) for entrant, found in self._found() if found for each in found.table()[1]]
        return ("network", "threshold", "answered", "accuracy"), rows

    def _found(self) -> list[tuple[Entrant, Thresholds | None]]:
        (live, *shelved), known = self.legend.entrants, self._shelved.result or {}
        return [(live, self._live), *((each, known.get(each.network)) for each in shelved)]

    def _show(self) -> None:
        at, snapshot = self.right.value(), self.link.snapshot
        known = [(entrant.colour, found) for entrant, found in self._found() if found]
        floor = floor_under([found for _, found in known])
        self.right.show_lines([ShareLine(colour, THRESHOLDS, found.accuracies) for colour, found in known], floor)
        self.answered.show_lines([ShareLine(colour, THRESHOLDS, found.answered) for colour, found in known])
        self.heading.set_text(f"If it answers only when at least {self.right.amount:.0%} sure")
        self.legend.show_figures([_figure(found, at) if found else "" for _, found in self._found()])
        if not snapshot.dataset.labelled:
            self.summarised.emit("No labels to score")
        elif marked := self._marked:
            which = counted(snapshot.dataset, marked.samples)
            self.summarised.emit(dated(f"Measured on {which}", snapshot.score_is_current))


def floor_under(plotted: Sequence[Thresholds]) -> float:
    lowest = min((share for found in plotted for share in found.accuracies if math.isfinite(share)), default=0)
    return next(each for each in FLOORS if each <= lowest)


def _thresholds(networks: Sequence[Network], samples: Samples) -> dict[Network, Thresholds]:
    return {network: by_threshold(score(network, samples)) for network in networks}


def _figure(found: Thresholds, at: int) -> str:
    return f"answers {found.answered[at]:.1%}, {found.accuracies[at]:.2%} right" if found.answered[at] else "no answers"
