"""Data: how many samples there are of each class, what each class is like on average, and the samples themselves."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from goodgame.data.dataset import Dataset
from goodgame.engine.analysis.overview import Overview, overview
from goodgame.engine.analysis.tabular import Table
from goodgame.engine.inputs import TableInputs
from goodgame.engine.samples import NO_CLASS, Samples
from goodgame.session.figures.views import Subject, View
from goodgame.ui import theme
from goodgame.ui.charts.sample_grid import HEADING_HEIGHT, SampleGrid
from goodgame.ui.link import Link
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.jobs import Job
from goodgame.ui.tabs.view_panel import NO_SAMPLES, ViewPanel
from goodgame.ui.widgets.basics import Readout, button, column, row
from goodgame.ui.widgets.lettering import answer_text, rounded_box

BAR = 3
AVERAGES_WIDTH, TABLE_AVERAGES_WIDTH = 360, 420


class Averages(SampleGrid):
    """A thumbnail for each group, with a bar along its foot for the group's size."""

    _shares: tuple[float, ...] = ()

    def show_groups(self, groups: Overview | None) -> None:
        counts = groups.counts if groups else {}
        self._shares = tuple(count / max(counts.values()) for count in counts.values())
        captions = [f"{name} · {count:,}" for name, count in counts.items()]
        self.show_rows(groups.averages if groups else None, np.arange(len(counts)), captions.__getitem__)

    def paint_cell(self, painter: QPainter, samples: Samples, place: int) -> None:
        super().paint_cell(painter, samples, place)
        cell = self.cell(place)
        bar = QRectF(cell.left(), cell.bottom() - BAR + 1, cell.width(), BAR)
        rounded_box(painter, bar, 1, theme.CONTROL)
        bar.setWidth(max(1, cell.width() * self._shares[place]))
        rounded_box(painter, bar, 1, theme.palette.accent)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setBrush(theme.faded(theme.PANEL, 0))


class DataPanel(ViewPanel):
    watches = (Field.PREFERENCES, Field.DATASET, Field.OWN, Local.PALETTE)
    hint = "Data:  click an average to see only its samples  ·  click a sample to put it on the stage"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self._job: Job[Overview] = Job(self, link, self._show)
        self._picked: str | None = None
        self.averages = Averages(self, "Averages", "The mean of each group's samples, and how many there are.", 46)
        self.averages.chosen.connect(self._pick)
        self.grid = SampleGrid(self, "Samples", "The samples in their order, each with its label.", 46)
        self.grid.chosen.connect(lambda row: link.shown.show_row(self.part, row))
        self.groups_heading, self.heading = Readout(self), Readout(self)
        self.back = button(self, "‹ All samples", "Show the samples of every group.", self._pick, "quiet")
        for each in (self.groups_heading, self.heading, self.back):
            each.setFixedHeight(HEADING_HEIGHT)
        groups = column(self.groups_heading, self.averages, spacing=2, grow=[1])
        samples = column(row(self.heading, self.back), self.grid, spacing=2, grow=[1])
        self.setLayout(row(groups, samples, spacing=20, grow=[1]))

    def refresh(self, changes: Changes) -> None:
        self._job.ask(self.samples, overview, self.samples)
        self._show()

    def figure_subjects(self) -> list[Subject]:
        return [self.link.subject(View.DATA)]

    def table(self) -> Table | None:
        return self._job.result.table() if self._job.result else None

    def _pick(self, group: int | None = None) -> None:
        self._picked = self._job.result.names[group] if self._job.result and group is not None else None
        self.grid.verticalScrollBar().setValue(0)
        self._show()

    def _show(self) -> None:
        samples, groups = self.samples, self._job.result
        counts = groups.counts if groups else {}
        rows = groups.rows[groups.names.index(self._picked)] if groups and self._picked in counts else None
        self.back.setVisible(rows is not None)
        self.grid.empty_text = NO_SAMPLES
        self.grid.input_names = self.averages.input_names = input_names(self.link.snapshot.dataset)
        self.grid.show_rows(
            samples, np.arange(len(samples)) if rows is None else rows, lambda row: label_of(samples, row)
        )
        self.averages.setFixedWidth(AVERAGES_WIDTH if samples.picture else TABLE_AVERAGES_WIDTH)
        self.averages.empty_text = "Counting…" * (groups is None)
        self.averages.show_groups(groups)
        if rows is None:
            self.averages.selected = set()
        kind = "class" if samples.task.has_classes else "answer" if samples.task.has_right_answers else "range"
        self.groups_heading.set_text(f"The average of each {kind}, and its count")
        shown = "All samples" if rows is None else f"The samples of {self._picked}"
        if isinstance(samples.description, TableInputs):
            shown += f"  ·  columns: {', '.join(each.title for each in samples.description.columns[:40])}"
        self.heading.set_text(shown)
        self.summarised.emit(f"{len(samples):,} samples of {size_of(samples)} in {self.set_name}")


def input_names(dataset: Dataset) -> tuple[str, ...]:
    """Pictures have none. Numbers that came without names are called x1, x2 and so on."""
    if dataset.train.picture:
        return ()
    return dataset.input_names or tuple(f"x{place + 1}" for place in range(dataset.train.inputs.shape[1]))


def size_of(samples: Samples) -> str:
    return "{} × {} pixels".format(*samples.picture[::-1]) if samples.picture else f"{samples.inputs.shape[1]:,} inputs"


def label_of(samples: Samples, row: int) -> str:
    if samples.targets is not None:
        return answer_text(samples.task, samples.targets[row], samples.classes)
    return "no label" if samples.labels[row] == NO_CLASS else samples.classes[samples.labels[row]]
