"""Curves: the score, the loss and each layer's gradient over the epochs, alone or beside networks from the shelf."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.differences import differences
from goodgame.engine.analysis.layers import layer_name
from goodgame.engine.analysis.tabular import Table
from goodgame.engine.curves import ACCURACY, LOSS, SEEN, Curves
from goodgame.engine.learner import Learner
from goodgame.engine.training.validation import split_rows
from goodgame.session.commands.shelf import keep as keep_network
from goodgame.session.state import Kept, Snapshot
from goodgame.ui import theme
from goodgame.ui.charts.curve_lines import Legend, Trace, lines_of, pooled, score_chart
from goodgame.ui.charts.lines import Chart, ChartView, Heading, Line
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import STRETCH, Entries, button, column, pop_up, row, scrolling

LEGEND_WIDTH = 200
ROOM_FOR_GRADIENTS = 860
OVERLAY_COLOURS = (1, 4, 9, 6, 8, 3, 5, 7)
"""Places among the class colours, without those that the live network's curves resemble."""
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
        train, curves, task = snapshot.dataset.train, snapshot.curves, snapshot.dataset.train.task
        kept = [each for each in self._shelf() if each.key in self._overlaid]
        traces = self._beside(kept) if kept else self._alone()
        self.legend.show_traces(traces)
        scores, losses = (lines_of(traces, each, len(train)) for each in (ACCURACY, LOSS))
        now = float(curves.epochs_at(np.array([snapshot.progress.samples_seen]), len(train))[0])
        end = max([self._end(now), *(line.epochs[-1] for line in scores)])
        places = curves.epochs_at(np.array([mark.seen for mark in curves.marks]), len(train)).tolist()
        marks = [(at, mark.text) for at, mark in zip(places, curves.marks, strict=True)]
        self.score.show_chart(replace(score_chart(task, scores, end), marks=marks))
        self.loss.show_chart(Chart("LOSS", losses, end, marks=marks, empty_text="Press Train to see its curves"))
        layers = self._layers(curves, len(train))
        self.gradients.show_chart(Chart("GRADIENT", layers, end, logarithmic=True, marks=marks, heading=Heading.NAMES))
        seen = snapshot.progress.samples_seen
        self.summarised.emit(f"{now:,.2f} epochs  ·  {seen:,} samples seen" if seen else "")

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

    def _end(self, now: float) -> float:
        """The end of the run under way, so that the axis holds still. If that is not known, the axis doubles."""
        run, settings = self.link.snapshot.run, self.link.snapshot.settings
        if run and run.total and not (settings.until_error or settings.patience):
            return round(now + settings.epochs * (1 - run.done / run.total), 2)
        return (2.0 ** math.ceil(math.log2(max(now, 1))) if run else now) or 1

    def _alone(self) -> list[Trace]:
        snapshot = self.link.snapshot
        curves, settings, train = snapshot.curves, snapshot.settings, snapshot.dataset.train
        trained, held = map(len, split_rows(train, settings, snapshot.network.classes))
        handicaps = ["dropout"] * bool(settings.dropout) + ["warps"] * bool(settings.warp and train.picture)
        detail = f"{trained:,} samples" if trained == len(train) else f"{trained:,} of {len(train):,}"
        detail += f", made harder by {' and '.join(handicaps)}" * bool(handicaps)
        traces = [Trace("Training", theme.palette.accent, curves, pooled(curves.train), detail)]
        if held or len(curves.validation):
            is_fair = not snapshot.imported and curves.always_held_out(settings.validation)
            detail = f"{held:,} held out{'' if is_fair else ', but too late: Reset to be fair'}" if held else "now off"
            colour = theme.CLASS_COLOURS[6]
            traces.append(Trace("Validation", colour, curves, curves.validation, detail, rings_best=True))
        name = "All rows" if snapshot.dataset.test is None else "Test"
        detail = f"{len(snapshot.dataset.scored_part):,} samples"
        return [*traces, Trace(name, theme.palette.positive, curves, curves.test, detail)]

    def _beside(self, kept: list[Kept]) -> list[Trace]:
        """One curve for each network: that of validation if all have one, and otherwise that of the test set."""
        snapshot, learners = self.link.snapshot, [each.learner for each in kept]
        every = [snapshot.curves, *(each.curves for each in learners)]
        part = "validation" if all(len(each.validation) for each in every if len(each.test)) else "test"
        sources: list[Snapshot | Learner] = [snapshot, *learners]
        recipes = [(each.network.layout, None if each.imported else each.settings) for each in sources]
        names = [f"Live ({part})", *(each.name for each in kept)]
        others = (theme.CLASS_COLOURS[OVERLAY_COLOURS[at % len(OVERLAY_COLOURS)]] for at in range(len(kept)))
        details = zip(names, (theme.palette.positive, *others), every, differences(recipes), strict=True)
        return [Trace(name, colour, curves, getattr(curves, part), text) for name, colour, curves, text in details]

    def _layers(self, curves: Curves, epoch_length: int) -> list[Line]:
        network, points = self.link.snapshot.network, pooled(curves.gradients)
        count = len(network.sizes) - 1
        if points.shape[1] != count + 1:  # they were measured before a layer came or went
            return []
        epochs, lines = curves.epochs_at(points[:, SEEN], epoch_length), []
        for layer in range(1, count + 1):
            colour = theme.mix(theme.CLASS_COLOURS[4], theme.CLASS_COLOURS[8], (layer - 1) / max(1, count - 1))
            if (moved := points[:, layer] > 0).any():
                lines.append(Line(layer_name(network, layer), colour.name(), epochs[moved], points[moved, layer], 1.3))
        return lines

    def _shelf(self) -> list[Kept]:
        snapshot = self.link.snapshot
        return [each for each in snapshot.shelf if each.data == snapshot.data and len(each.learner.curves.test)]

    def _offer(self) -> None:
        shelf = self._shelf()
        keys = {each.key for each in shelf}
        entries: Entries = {
            f"{'Hide' if each.key in self._overlaid else 'Show'} “{each.name}”": partial(
                self._overlay, self._overlaid ^ {each.key}
            )
            for each in reversed(shelf)
        }
        every = {"Show all": partial(self._overlay, keys), "Hide all": partial(self._overlay, set())}
        keep = {"Keep the live network, to compare with later": self.link.bound(keep_network)}
        pop_up(self.overlay, {**entries, **(every if len(shelf) > 1 else {}), **keep})

    def _overlay(self, keys: set[str]) -> None:
        self._overlaid = keys
        self.refresh(set())
