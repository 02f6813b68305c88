"""The tabs under the stage. A panel is imported and built when it is first shown, so the window starts quickly.

That happens on the main thread: PySide makes its types on first use, and crashes if two threads do so at once.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QTabBar, QWidget

from goodgame.data.dataset import Dataset
from goodgame.session.keys import BreakPage, TabKey
from goodgame.ui import dialogs, theme
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import Entries, Readout, button, column, describe, pop_up, row, tooltip, turn_to

WARMING_SLICE = 0.012
LEAST_HEIGHT = 150


def has_classes(dataset: Dataset) -> bool:
    return dataset.labelled and dataset.train.task.has_classes


def has_picture_classes(dataset: Dataset) -> bool:
    return dataset.train.picture is not None and dataset.train.task.has_classes


def has_numbers(dataset: Dataset) -> bool:
    return not dataset.train.task.has_right_answers


@dataclass(frozen=True)
class Tab:
    key: TabKey
    digit: int | None
    """Alt and this digit open it. Two tabs that never suit the same data may share one."""
    panel: str
    """`module.Class`, within `goodgame.ui`."""
    tip: str
    suits: Callable[[Dataset], bool] = lambda dataset: True
    within: TabKey | None = None
    """It has no place of its own in the bar, and is reached by a button from this tab."""


# fmt: off
TABS = (
    Tab(TabKey.CURVES, 1, "tabs.curves.CurvesPanel", "The score and the loss over the network's life."),
    Tab(TabKey.MISTAKES, 2, "tabs.mistakes.MistakesPanel", "The wrong answers, and which classes are taken for which.",
        lambda dataset: dataset.labelled),
    Tab(TabKey.FIT, 5, "tabs.fit.FitPanel", "The predicted values against the true ones.", has_numbers),
    Tab(TabKey.DATA, 3, "tabs.data.DataPanel", "The samples, how many there are of each class, and their averages."),
    Tab(TabKey.WEIGHTS, 4, "tabs.weights.WeightsPanel", "What each neuron looks for, and the health of each layer."),
    Tab(TabKey.MAP, 5, "tabs.sample_map.MapPanel", "How a layer arranges the samples, on a plane.", has_classes),
    Tab(TabKey.BREAK_IT, 6, "breaking.tab.BreakingPanel", "Distort, damage and fool the network until it fails.",
        has_picture_classes),
    Tab(TabKey.COMPARE, 7, "shelf.compare.ComparePanel", "The shelf of kept networks, side by side."),
    Tab(TabKey.SCORES, None, "tabs.scores.ScoresPanel", "Your best networks in each weight class.",
        lambda dataset: not has_numbers(dataset), within=TabKey.COMPARE),
    Tab(TabKey.MINE, 9, "tabs.mine.MinePanel", "Your own labelled samples.", has_classes),
    Tab(TabKey.LOG, 0, "tabs.log.LogPanel", "What has happened, and the history to jump around in."),
)
# fmt: on
IN_BAR = tuple(tab for tab in TABS if tab.within is None)
FORMER_NAMES = {"Confusion": TabKey.MISTAKES}
"""Tabs that a stored workspace may still name."""


class Tabs(Panel):
    watches = (Field.DATASET, Local.PALETTE)
    warmed = Signal()
    switched = Signal()

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.panels: dict[TabKey, Panel] = {}
        self._summaries: dict[TabKey, str] = {}
        self._inner: Tab | None = None
        self.bar = QTabBar(self, expanding=False, usesScrollButtons=False)
        self.bar.setAccessibleName("Views")
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for tab in IN_BAR:
            self.bar.setTabToolTip(self.bar.addTab(tab.key), tooltip(tab.tip))
        self.summary = Readout(self, right=True)
        self.export = button(
            self, "Export", "Save or copy this view as a figure, or its numbers as a table.", self._offer, "quiet"
        )
        self.flip = button(self, "", "", self._flip, "quiet")
        self._stack = QStackedWidget(self)
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        head = row(self.bar, self.summary, self.flip, self.export, spacing=10)
        self.setLayout(column(head, self._stack, spacing=8, margins=(16, 2, 14, 6), grow=[1]))
        self.bar.currentChanged.connect(lambda: self._switch(None))
        self._unmade_types = [(module, name) for module in (QtCore, QtGui, QtWidgets) for name in dir(module)]
        self._warming = QTimer(self, interval=1)
        self._warming.timeout.connect(self._warm_up)

    @property
    def key(self) -> TabKey:
        return self._tab.key

    @property
    def _tab(self) -> Tab:
        return self._inner or IN_BAR[self.bar.currentIndex()]

    def open(self, key: str) -> None:
        if key in tuple(BreakPage):
            self.open(TabKey.BREAK_IT)
            self.current().open_page(key)
        for tab in TABS:
            if tab.key == FORMER_NAMES.get(key, key) and tab.suits(self.link.snapshot.dataset):
                self.bar.setCurrentIndex([each.key for each in IN_BAR].index(tab.within or tab.key))
                self._switch(tab if tab.within else None)

    def current(self) -> Panel:
        tab = self._tab
        if tab.key not in self.panels:
            panel: Panel = resolve_name(f"goodgame.ui.{tab.panel}")(self._stack, self.link)
            panel.summarised.connect(partial(self._summarise, tab.key))
            self.panels[tab.key] = panel
            self._stack.addWidget(panel)
        return self.panels[tab.key]

    def refresh(self, changes: Changes) -> None:
        self.setMinimumHeight(theme.scaled(LEAST_HEIGHT))
        suited = [tab.suits(self.link.snapshot.dataset) for tab in IN_BAR]
        if not suited[self.bar.currentIndex()]:
            self.bar.setCurrentIndex(0)
        for index, suits in enumerate(suited):
            self.bar.setTabVisible(index, suits)
        self.bar.setElideMode(self.bar.elideMode())  # Qt lays the bar out again only if the last of those changed it
        if self._inner and not self._inner.suits(self.link.snapshot.dataset):
            self._switch(None)
        self._name_flip()

    def export_entries(self) -> Entries:
        from goodgame.ui.sheets.figure import figure_entries

        panel, name = self.current(), self.key.lower()
        figures = figure_entries(self, self.link, panel.figure_subjects())
        table = {f"{self.key} as a table (CSV)…": partial(dialogs.export_table, panel, self.link, name, panel.table)}
        others = {
            f"{title} as a table (CSV)…": partial(dialogs.export_table, panel, self.link, title.lower(), each)
            for title, each in panel.other_tables().items()
        }
        return figures if panel.table() is None else {**figures, **table, **others}

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._unmade_types or not self.panels:
            self._warming.start()

    def _warm_up(self) -> None:
        """Show the first tab, and then have PySide make its types a few at a time.

        Otherwise it would make them all in one stall, when a tab first imports pyqtgraph.
        """
        if self.isVisible() and not self.panels:
            self._show_current()
            return
        until = time.perf_counter() + WARMING_SLICE
        while self._unmade_types and time.perf_counter() < until:
            getattr(*self._unmade_types.pop(), None)
        if not self._unmade_types:
            self._warming.stop()
            self.warmed.emit()

    def _other_side(self) -> Tab | None:
        """The tab that shares the present one's place in the bar."""
        sharing = (tab for tab in TABS if tab.within == self.key or tab.key == self._tab.within)
        return next((tab for tab in sharing if tab.suits(self.link.snapshot.dataset)), None)

    def _flip(self) -> None:
        if other := self._other_side():
            self.open(other.key)

    def _name_flip(self) -> None:
        if other := self._other_side():
            self.flip.setText(f"{other.key} ›" if other.within else f"‹ {other.key}")
            describe(self.flip, other.key, other.tip)
        self.flip.setVisible(other is not None)

    def _switch(self, inner: Tab | None) -> None:
        self._inner = inner
        self._name_flip()
        self._show_current()
        self.switched.emit()

    def _show_current(self) -> None:
        if self.isVisible():
            turn_to(self._stack, self.current())
            self._summarise(self.key, self._summaries.get(self.key, ""))

    def _summarise(self, key: TabKey, text: str) -> None:
        self._summaries[key] = text
        if key == self.key:
            self.summary.set_text(text)
            self.summary.setToolTip(tooltip(text))  # a narrow window cuts it short

    def _offer(self) -> None:
        pop_up(self.export, self.export_entries())
