"""Two networks in detail: both stages on the same sample, and where and by how much they differ."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from goodgame.engine.analysis.comparison import Comparison
from goodgame.engine.analysis.differences import differences
from goodgame.engine.analysis.tabular import Table
from goodgame.engine.curves import ACCURACY
from goodgame.engine.errors import GoodgameError
from goodgame.session.figures.views import View
from goodgame.session.sample import Part
from goodgame.ui import dialogs, theme
from goodgame.ui.charts.curve_lines import Legend, Trace, lines_of, pooled, score_chart
from goodgame.ui.charts.lines import ChartView, Heading
from goodgame.ui.charts.sample_grid import SampleGrid
from goodgame.ui.link import Link
from goodgame.ui.sheets.class_gaps import ClassGaps, side_colours
from goodgame.ui.sheets.figure import figure_entries
from goodgame.ui.sheets.sheet import MARGINS, SheetDialog
from goodgame.ui.shelf.rows import LIVE, WATCHED, Row, ShelfRows
from goodgame.ui.stage.view import NetworkView, Scene
from goodgame.ui.state.changes import Changes, Local
from goodgame.ui.widgets.basics import STRETCH, Choice, Readout, button, column, label, pop_up, row, scrolling
from goodgame.ui.widgets.lettering import answer_text

SIZE = (1180, 760)


class Contestant:
    """One network's half of the sheet, and its curves."""

    def __init__(self, sheet: QWidget, name: str, colour: str) -> None:
        self.colour = colour
        self.choice = Choice(sheet, name, "The network on this side.")
        self.choice.setMinimumWidth(240)
        self.figures = Readout(sheet, 13, right=True, bold=True)
        self.view = NetworkView(sheet)
        self.view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.view.setMinimumSize(380, 200)
        self.layout = column(row(self.choice, self.figures), self.view, spacing=6)

    def show_row(self, each: Row) -> None:
        accuracy = "" if each.figure is None else f"  ·  {each.figure_text}"
        cover = " on its classes" * each.is_partial
        self.figures.set_text(f"{each.parameters:,} parameters{accuracy}{cover}", self.colour)


class SideBySide(SheetDialog):
    title = "Side by side"
    watches = WATCHED
    interval = 0.3

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.comparison: Comparison | None = None
        self._pair: list[Row] = []
        self._shelf = ShelfRows(self, link)
        self._shelf.scored.connect(self._show_pair)
        self.sides = [
            Contestant(self, *each) for each in zip(("Left network", "Right network"), side_colours(), strict=True)
        ]
        self.verdict = label(self, wrap=True)
        self.verdict.setMinimumHeight(36)
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.gaps = ClassGaps(self)
        self._scroller = scrolling(self, self.gaps)
        self._scroller.setFixedWidth(270)
        self.grid = SampleGrid(self, "Disagreements", "Click a sample to see both networks at work on it.", side=46)
        self.grid.chosen.connect(self._show_sample)
        self.curves = ChartView(
            self, "Curves", "The score over the epochs: the test in full colour, and training faint."
        )
        self.curves.setFixedWidth(290)
        self.legend = Legend(self, "Each network's colour, and the settings in which the two differ.")
        for side in self.sides:
            side.choice.chosen.connect(self._show_pair)
        self.export = button(self, "Export", "Save this as a picture, or the disagreements as a table.", self._offer)
        self._lay_out()
        room = self.screen().availableGeometry()
        self.resize(min(SIZE[0], room.width() - 40), min(SIZE[1], room.height() - 40))

    def choose(self, keys: Sequence[str]) -> None:
        """Show these two. One alone is set against the live network."""
        options = self._offer_rows()
        wanted = [key for key in keys if key in options]
        wanted = wanted if len(wanted) > 1 else list(dict.fromkeys([LIVE, *wanted, *reversed(options)]))
        for side, key in zip(self.sides, wanted, strict=False):
            side.choice.set_value(key)
        self._show_pair()

    def refresh(self, changes: Changes) -> None:
        if changes == {Local.SAMPLE}:
            self._show_scenes()
            return
        for side, colour in zip(self.sides, side_colours(), strict=True):
            side.colour = colour
        self._show_pair()

    def table(self) -> Table:
        pair, test_set = self.comparison, self.link.snapshot.dataset.scored_part
        header = ("test sample", "label", *(each.name for each in self._pair))
        rows = pair.disagreements.tolist() if pair else []
        targets = test_set.targets_for(self._pair[0].network)
        labels = (answer_text(test_set.task, targets[row], self._pair[0].network.classes) for row in rows)
        return header, [(row + 1, label, *self._answers(row)) for row, label in zip(rows, labels, strict=True)]

    def _lay_out(self) -> None:
        self._class_heading = label(self, "BY CLASS, IN %; THE BAR IS THE LEAD", "heading")
        self._count = Readout(self, 11, bold=True)
        legend = scrolling(self, self.legend)
        legend.setFixedWidth(170)
        details = QWidget(self)
        details.setFixedHeight(205)
        parts = ((self._class_heading, self._scroller), (self._count, self.grid), (self.curves,), (legend,))
        details.setLayout(row(*(column(*part, spacing=6) for part in parts), spacing=20))
        told = row(self.verdict, column(self.export, STRETCH), spacing=20, grow=[0])
        self.setLayout(
            column(
                row(*(side.layout for side in self.sides), spacing=12),
                told,
                details,
                spacing=12,
                margins=MARGINS,
                grow=[0],
            )
        )

    def _offer_rows(self) -> dict[str, Row]:
        rows = {each.key: each for each in self._shelf.rows({side.choice.value for side in self.sides}) if each.fits}
        for side in self.sides:
            side.choice.set_options({key: each.name for key, each in rows.items()})
        return rows

    def _show_pair(self) -> None:
        rows, dataset = self._offer_rows(), self.link.snapshot.dataset
        self._pair = first, second = [rows[side.choice.value] for side in self.sides]
        for side, each in zip(self.sides, self._pair, strict=True):
            side.show_row(each)
        self._show_scenes()
        self._show_curves()
        self.comparison, told = None, "Scoring…" if dataset.labelled else "This data has no labels to score them by."
        if first is second:
            told = "Choose two different networks. Keep one on the shelf to have something to compare with."
        elif first.score and second.score:
            try:
                names = (f"“{first.name}”", f"“{second.name}”")
                self.comparison = Comparison(first.score, second.score, names)
                told = f"{self.comparison}{'' if first.is_current and second.is_current else ' (Catching up.)'}"
            except GoodgameError as error:
                told = str(error)
        self.verdict.setText(told)
        self._show_differences()

    def _show_differences(self) -> None:
        pair, dataset = self.comparison, self.link.snapshot.dataset
        rows = pair.disagreements if pair else np.empty(0, np.intp)
        self.gaps.show_classes(pair.class_accuracies if pair else {})
        for widget in (self._class_heading, self._scroller):
            widget.setVisible(dataset.train.task.has_classes)
        which = f"THEY DISAGREE ON {len(rows):,}" if dataset.train.task.has_right_answers else "FURTHEST APART"
        self._count.set_text(f"{which}  ·  LEFT | RIGHT" if len(rows) else "DISAGREEMENTS")
        self.grid.empty_text = "They give the same answer to every test sample." if pair else ""
        self.grid.show_rows(dataset.scored_part, rows, lambda row: " | ".join(self._answers(row)))

    def _answers(self, row: int) -> list[str]:
        scores = [each.score for each in self._pair if each.score]
        return [
            each.classes[each.predictions[row]]
            if each.values is None
            else answer_text(each.task, each.values[0, row], each.classes)
            for each in scores
        ]

    def _show_scenes(self) -> None:
        for side, each in zip(self.sides, self._pair, strict=True):
            side.view.set_scene(Scene(each.network, self.link.shown.sample, self.link.snapshot.dataset))
            if frame := side.view.frame():
                side.view.setAccessibleName(frame.caption)

    def _show_curves(self) -> None:
        dataset, task = self.link.snapshot.dataset, self.link.snapshot.dataset.train.task
        texts = differences([(each.network.layout, each.settings) for each in self._pair])
        tests, trainings = [], []
        for side, each, text in zip(self.sides, self._pair, texts, strict=True):
            faint = theme.mix(theme.PANEL, side.colour, 0.45).name()
            tests.append(Trace(each.name, side.colour, each.curves, each.curves.test, text))
            trainings.append(
                Trace(f"{each.name[:14]}, training", faint, each.curves, pooled(each.curves.train), width=1)
            )
        self.legend.show_traces([*tests, replace(trainings[0], name="Faint", colour=theme.FAINT, detail="in training")])
        lines = lines_of([*trainings, *tests], ACCURACY, len(dataset.train))
        end = max((line.epochs[-1] for line in lines), default=0) or 1
        self.curves.show_chart(
            replace(score_chart(task, lines, end), empty_text="Not trained here", heading=Heading.BARE)
        )

    def _show_sample(self, row: int) -> None:
        self.link.shown.show_row(Part.TEST, row)

    def _offer(self) -> None:
        curves = self.link.subject(View.CURVES, compared=tuple(each.compared for each in self._pair))
        table = partial(dialogs.export_table, self, self.link, "disagreements", self.table)
        pop_up(self.export, {**figure_entries(self, self.link, [curves]), "The disagreements as a table (CSV)…": table})
