"""Curves: the score, the loss and each layer's gradient over the epochs, alone or beside networks from the shelf."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.tabular import Table
from goodgame.session.commands.shelf import keep as keep_network
from goodgame.session.figures.views import Compared, Subject, View
from goodgame.session.state import Kept
from goodgame.ui.charts.curve_charts import curve_charts
from goodgame.ui.charts.curve_lines import Legend
from goodgame.ui.charts.lines import ChartView
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import STRETCH, button, column, pop_up, row, scrolling

LEGEND_WIDTH = 200
ROOM_FOR_GRADIENTS = 860
LEGEND_TIP = (
    "Training is measured while it learns, on each batch just before its step, so dropout and warps make it look "
    "worse. Validation and test use the whole network. A ring marks the lowest validation loss."
)
GRADIENT_TIP = "The length of each layer's gradient. A layer far below the others is hardly learning."


class CurvesPanel(Panel):
    watches = (Field.CURVES, Field.DATASET, Field.SETTINGS, Field.SHELF, Field.TRAINING, Local.PALETTE)
    interval = 0.3

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self._overlaid: set[str] = set()
        self.score = ChartView(self, "Score", "The accuracy, or a regression's R², over the epochs.")
        self.loss = ChartView(self, "Loss", "How far the outputs are from the targets, over the epochs.")
        self.gradients = ChartView(self, "Gradient", GRADIENT_TIP)
        for each in (self.score, self.loss, self.gradients):
            each.pointed.connect(link.hinted)
        self.setStatusTip("Curves:  point to read the numbers  ·  a gold line marks an edit or a lesson")
        side, page = QWidget(self), QWidget(self)
        self.legend = Legend(page, LEGEND_TIP)
        page.setLayout(column(self.legend, STRETCH))
        self.overlay = button(side, "Overlay from the shelf ›", "Draw kept networks here too.", self._offer, "quiet")
        side.setLayout(column(scrolling(side, page), self.overlay, spacing=0, grow=[0]))
        side.setFixedWidth(LEGEND_WIDTH)
        self.setLayout(row(self.score, self.loss, self.gradients, side, spacing=14, grow=[0, 1, 2]))

    def refresh(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        charts = curve_charts(snapshot, self._compared())
        self.legend.show_traces(charts.traces)
        self.score.show_chart(charts.score)
        self.loss.show_chart(charts.loss)
        self.gradients.show_chart(charts.gradients)
        seen = snapshot.progress.samples_seen
        self.summarised.emit(f"{charts.now:,.2f} epochs  ·  {seen:,} samples" if seen else "")

    def figure_subjects(self) -> list[Subject]:
        return [self.link.subject(View.CURVES, compared=self._compared()), self.link.subject(View.GRADIENTS)]

    def table(self) -> Table:
        snapshot = self.link.snapshot
        curves, length = snapshot.curves, len(snapshot.dataset.train)
        rows: list[tuple[object, ...]] = []

        def add(name: str, seen: float, *values: object) -> None:
            rows.append((name, int(seen), *values, float(curves.epochs_at(np.array([seen]), length)[0])))

        for part in ("train", "validation", "test"):
            for seen, loss, score in getattr(curves, part).tolist():
                add(part, seen, loss, score, "", "")
        for mark in curves.marks:
            add("mark", mark.seen, "", "", mark.text, "")
        for seen, *lengths in curves.gradients.tolist():
            for layer, each in enumerate(lengths, start=1):
                add(f"layer {layer}", seen, "", "", "", each)
        title = snapshot.dataset.train.task.figure_name
        return ("curve", "samples seen", "loss", title, "event", "gradient", "epoch"), rows

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.gradients.setVisible(self.width() >= ROOM_FOR_GRADIENTS)

    def _compared(self) -> tuple[Compared, ...]:
        kept = [Compared.of(each.name, each.learner) for each in self._shelf() if each.key in self._overlaid]
        return (Compared.of("Live", self.link.snapshot), *kept) if kept else ()

    def _shelf(self) -> list[Kept]:
        snapshot = self.link.snapshot
        return [each for each in snapshot.shelf if each.data == snapshot.data and len(each.learner.curves.test)]

    def _offer(self) -> None:
        shelf = self._shelf()
        keys = {each.key for each in shelf}
        entries: dict[str, Callable[[], object]] = {}
        for each in reversed(shelf):
            verb = "Hide" if each.key in self._overlaid else "Show"
            entries[f"{verb} “{each.name}”"] = partial(self.show_overlaid, self._overlaid ^ {each.key})
        every = {"Show all": partial(self.show_overlaid, keys), "Hide all": partial(self.show_overlaid, set())}
        keep = {"Keep the live network, to compare with later": self.link.bound(keep_network)}
        pop_up(self.overlay, {**entries, **(every if len(shelf) > 1 else {}), **keep})

    def show_overlaid(self, keys: set[str]) -> None:
        self._overlaid = keys
        self.refresh(set())
