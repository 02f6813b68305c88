"""Mistakes: the samples that the network gets wrong, the most confident first, or a regression's largest errors."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.mistakes import Answers, mistakes
from goodgame.engine.analysis.tabular import Table
from goodgame.engine.scoring import Score
from goodgame.ui.charts.sample_grid import SampleGrid
from goodgame.ui.link import Link
from goodgame.ui.tabs.view_panel import AnswersPanel
from goodgame.ui.widgets.basics import column
from goodgame.ui.widgets.lettering import answer_text


class MistakesPanel(AnswersPanel):
    hint = "Mistakes:  right answer → the network's answer, the worst first  ·  click one to put it on the stage"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.answers: Answers | None = None
        self.grid = SampleGrid(self, "Mistakes", "Each as right answer → the network's answer, the worst first.")
        self.grid.chosen.connect(lambda row: link.shown.show_row(self.part, row))
        self.setLayout(column(self.grid))

    def show_score(self, score: Score) -> str:
        self.answers = answers = mistakes(score)
        self.grid.empty_text = "No mistakes here. Choose another set on the left, or draw a sample to catch it out."
        self.grid.show_rows(self.samples, answers.rows, partial(_caption, answers))
        if not score.task.has_right_answers:
            self.ending = " · largest error first"
            return "True → predicted"
        self.ending = " · most confident first" * score.task.has_classes
        return "1 mistake" if len(answers) == 1 else f"{len(answers):,} mistakes"

    def show_nothing(self, why: str) -> None:
        self.answers, self.grid.empty_text = None, why
        self.grid.show_rows(None, np.empty(0, np.intp))

    def table(self) -> Table | None:
        return None if self.answers is None else self.answers.table()


def _caption(answers: Answers, row: int) -> str:
    score = answers.score
    if score.values is None:
        return " → ".join(answers.names(row))
    return " → ".join(answer_text(score.task, each[row], score.classes) for each in score.values[::-1])
