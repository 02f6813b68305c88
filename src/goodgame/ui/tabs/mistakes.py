"""Mistakes: the samples that the network gets wrong, beside the confusion matrix, whose cells narrow them down."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.mistakes import Answers, Confusion, confusion, mistakes
from goodgame.engine.analysis.tabular import Table
from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import Score
from goodgame.engine.training.validation import split_rows
from goodgame.session.figures.views import Subject, View
from goodgame.ui import theme
from goodgame.ui.charts.matrix import Matrix
from goodgame.ui.charts.sample_grid import HEADING_HEIGHT, SampleGrid
from goodgame.ui.link import Link
from goodgame.ui.state.changes import Changes, Field
from goodgame.ui.tabs.view_panel import AnswersPanel
from goodgame.ui.widgets.basics import Readout, button, column, row
from goodgame.ui.widgets.lettering import answer_text, percent, score_text

NO_MISTAKES = "No mistakes here. Choose another set on the left, or draw a sample to catch it out."


class MistakesPanel(AnswersPanel):
    watches = (*AnswersPanel.watches, Field.SETTINGS)
    hint = "Mistakes:  click a cell of the matrix to see its samples  ·  click a sample to put it on the stage"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.answers: Answers | None = None
        self.confusion: Confusion | None = None
        self._score: Score | None = None
        self._picked: tuple[str, str] | None = None
        """The open cell, by name, so that it outlives added and removed classes."""
        self.matrix, self.heading = Matrix(self), Readout(self)
        self.matrix.chosen.connect(self._pick)
        self.matrix.pointed.connect(lambda label, answer: link.hinted.emit(self._described(label, answer)))
        self.back = button(self, "‹ All mistakes", "Close the cell and show every mistake.", self._close_cell, "quiet")
        self.grid = SampleGrid(self, "Mistakes", "Each as right answer → the network's answer, the worst first.", 46)
        self.grid.chosen.connect(lambda row: link.shown.show_row(self.part, row))
        for each in (self.heading, self.back):
            each.setFixedHeight(HEADING_HEIGHT)
        samples = column(row(self.heading, self.back), self.grid, spacing=2, grow=[1])
        self.setLayout(row(self.matrix, samples, spacing=20, grow=[1]))

    def refresh(self, changes: Changes) -> None:
        super().refresh(changes)
        if Field.SETTINGS in changes:
            self._show_samples()

    def show_score(self, score: Score) -> str:
        self._score = score
        try:
            self.confusion = confusion(score) if score.task.has_classes else None
        except GoodgameError:  # there are too many classes for a matrix
            self.confusion = None
        self.matrix.setVisible(self.confusion is not None)
        if self.confusion:
            self.matrix.show_counts(score.classes, self.confusion.counts)
        self._show_samples()
        if not score.task.has_right_answers:
            return "Largest errors"
        wrong = score.samples - score.hits
        return "1 mistake" if wrong == 1 else f"{wrong:,} mistakes"

    def show_nothing(self, why: str) -> None:
        self.answers = self.confusion = self._score = None
        self.matrix.hide()
        self.back.hide()
        self.heading.set_text("")
        self.grid.empty_text = why
        self.grid.show_rows(None, np.empty(0, np.intp))

    def figure_subjects(self) -> list[Subject]:
        return [self.link.subject(View.MISTAKES), self.link.subject(View.CONFUSION)]

    def table(self) -> Table | None:
        return None if self.answers is None else self.answers.table()

    def other_tables(self) -> dict[str, Callable[[], Table]]:
        return {"Confusion matrix": self.confusion.table} if self.confusion else {}

    def _pick(self, label: int, answer: int) -> None:
        if self._score:
            self._picked = (self._score.classes[label], self._score.classes[answer])
            self.grid.verticalScrollBar().setValue(0)
            self._show_samples()

    def _close_cell(self) -> None:
        self._picked = None
        self._show_samples()

    def _show_samples(self) -> None:
        if (score := self._score) is None:
            return
        if not (self.confusion and self._picked and set(self._picked) <= set(score.classes)):
            self._picked = None
        self.back.setVisible(self._picked is not None)
        if self.confusion and self._picked:
            self.matrix.current = cell = (score.classes.index(self._picked[0]), score.classes.index(self._picked[1]))
            self.answers, self.grid.empty_text = self.confusion.cell(*self._picked), "This cell is empty."
            self.heading.set_text(self._described(*cell), theme.TEXT)
            self.grid.show_rows(self.samples, self.answers.rows, lambda row: percent(score.confidence[row]))
        else:
            self.matrix.current = None
            self.answers, self.grid.empty_text = mistakes(score), NO_MISTAKES
            self.heading.set_text(self._overview(score))
            self.grid.show_rows(self.samples, self.answers.rows, partial(mistake_caption, self.answers))
        self.matrix.update()

    def _overview(self, score: Score) -> str:
        if self.samples is self.link.snapshot.dataset.train and (text := self._trained_or_not(score)):
            return text
        if not score.task.has_right_answers:
            return "True → predicted, the largest error first"
        return "Right answer → the network's answer" + ", the most confident first" * score.task.has_classes

    def _trained_or_not(self, score: Score) -> str:
        """If a run uses only some of the training set, the score on those and on the others. Curves has the first."""
        is_used = np.zeros(len(self.samples), np.bool_)
        is_used[split_rows(self.samples, self.link.snapshot.settings, score.classes)[0]] = True
        used, others = (score.credit[score.covered & each[: len(score.credit)]] for each in (is_used, ~is_used))
        if not (len(used) and len(others)):
            return ""
        first, second = (score_text(score.task, float(each.mean())) for each in (used, others))
        return f"{first} on the {len(used):,} that it trains on  ·  {second} on the other {len(others):,}"

    def _described(self, label: int, answer: int) -> str:
        if self.confusion is None:
            return ""
        classes, counts = self.confusion.score.classes, self.confusion.counts[label]
        verdict = "answered rightly" if label == answer else f"taken for {classes[answer]}"
        return f"{classes[label]} {verdict}  ·  {counts[answer]:,} of {counts.sum():,} samples"


def mistake_caption(answers: Answers, row: int) -> str:
    score = answers.score
    if score.values is None:
        return " → ".join(answers.names(row))
    return " → ".join(answer_text(score.task, each[row], score.classes) for each in score.values[::-1])
