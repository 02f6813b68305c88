"""Break it: a list of pages on the left, and the chosen one beside it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from goodgame.engine.analysis.tabular import Table
from goodgame.session.figures.views import Subject
from goodgame.session.keys import BreakPage
from goodgame.ui.breaking.doubt import DoubtPage
from goodgame.ui.breaking.entrants import EntrantList
from goodgame.ui.breaking.fooling import FoolingPage
from goodgame.ui.breaking.morph import MorphPanel
from goodgame.ui.breaking.stressing import DamagePage, DistortionPage
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.widgets.basics import Segments, row, tooltip, turn_to

PAGES: dict[BreakPage, tuple[Callable[[QWidget, Link], Panel], str]] = {
    BreakPage.DISTORT: (DistortionPage, "Shift, turn or blur the pictures, and see how much the network can take."),
    BreakPage.DAMAGE: (DamagePage, "Add noise to the weights or cut the smallest, and see what is left."),
    BreakPage.FOOL: (FoolingPage, "Find a small change that makes the network sure of a wrong answer."),
    BreakPage.DOUBT: (DoubtPage, "Let the network answer only when it is sure enough."),
    BreakPage.MORPH: (MorphPanel, "Slide from one sample to another, and watch the answer leap."),
}


class BreakingPanel(Panel):
    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.choice = Segments(self, "Page", "", {key: key for key in PAGES}, upright=True)
        self.choice.chosen.connect(self.open_page)
        self._stack = QStackedWidget(self)
        self._summaries: dict[Panel, str] = {}
        self.pages = {key: make(self._stack, link) for key, (make, _) in PAGES.items()}
        for key, page in self.pages.items():
            self.choice.buttons[key].setToolTip(tooltip(PAGES[key][1]))
            page.summarised.connect(partial(self._summarise, page))
            self._stack.addWidget(page)
        compared: list[str] = []
        for legend in self.findChildren(EntrantList):
            legend.keys = compared
        self.setLayout(row(self.choice, self._stack, spacing=12, grow=[1]))

    @property
    def page(self) -> Panel:
        return self.pages[BreakPage(self.choice.value)]

    def open_page(self, key: str) -> None:
        self.choice.set_value(key)
        turn_to(self._stack, self.page)
        self.page.refresh(set())
        self.summarised.emit(self._summaries.get(self.page, ""))

    def figure_subjects(self) -> list[Subject]:
        return self.page.figure_subjects()

    def table(self) -> Table | None:
        return self.page.table()

    def _summarise(self, page: Panel, text: str) -> None:
        self._summaries[page] = text
        if page is self.page:
            self.summarised.emit(text)
