"""Mistakes: every sample of the chosen set that the network gets wrong, the most confident first."""

import numpy as np
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.mistakes import Answers, mistakes
from goodgame.engine.analysis.tabular import Table
from goodgame.engine.scoring import Score
from goodgame.ui.charts.sample_grid import SampleGrid
from goodgame.ui.link import Link
from goodgame.ui.tabs.view_panel import MarkedPanel
from goodgame.ui.widgets.basics import column


class MistakesPanel(MarkedPanel):
    ending = " · most confident first"
    hint = "Mistakes:  label → answer, the most confident first  ·  click one to put it on the stage"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.answers: Answers | None = None
        self.grid = SampleGrid(self, "Mistakes", "Each wrong answer as label → answer, the most confident first.")
        self.grid.chosen.connect(lambda row: link.shown.show_row(self.part, row))
        self.setLayout(column(self.grid))

    def show_score(self, score: Score) -> str:
        self.answers = answers = mistakes(score)
        self.grid.empty_text = "No mistakes here. Choose another set on the left, or draw a sample to catch it out."
        self.grid.show_rows(self.samples, answers.rows, lambda row: " → ".join(answers.names(row)))
        return "1 mistake" if len(answers) == 1 else f"{len(answers):,} mistakes"

    def show_nothing(self, why: str) -> None:
        self.answers, self.grid.empty_text = None, why
        self.grid.show_rows(None, np.empty(0, np.intp))

    def table(self) -> Table | None:
        return None if self.answers is None else self.answers.table()
