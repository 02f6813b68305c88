"""Which samples a network gets wrong, and what it takes them for."""

from dataclasses import dataclass

import numpy as np

from goodgame.engine.analysis.tabular import Table, Tabular
from goodgame.engine.arrays import Bools, Ints
from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import Score

MAX_MATRIX_CLASSES = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Answers(Tabular):
    """Some of a score's answers, the most confident first. In a regression the largest errors come first."""

    score: Score
    rows: Ints

    @classmethod
    def where(cls, score: Score, chosen: Bools) -> Answers:
        rows = np.flatnonzero(chosen)
        order = -score.confidence if score.task.has_classes else score.credit
        return cls(score, rows[np.argsort(order[rows], kind="stable")])

    def __len__(self) -> int:
        return len(self.rows)

    def names(self, row: int) -> tuple[str, str]:
        """A sample's label, and the network's answer to it."""
        if self.score.values is not None:
            answer, label = (self.score.task.answer(each[row], self.score.classes) for each in self.score.values)
            return label, answer
        return self.score.classes[self.score.labels[row]], self.score.classes[self.score.predictions[row]]

    def table(self) -> Table:
        if self.score.values is not None:
            header = [f"{kind} {name}" for kind in ("true", "predicted") for name in self.score.classes]
            values = np.hstack(list(self.score.values[::-1]))
            return ("sample", *header), ((int(row) + 1, *values[row].tolist()) for row in self.rows)
        rows = ((int(row) + 1, *self.names(row), float(self.score.confidence[row])) for row in self.rows)
        return ("sample", "label", "answer", "confidence"), rows


def mistakes(score: Score) -> Answers:
    return Answers.where(score, score.covered & ~score.correct)


@dataclass(frozen=True, eq=False, repr=False)
class Confusion(Tabular):
    score: Score
    counts: Ints
    """`counts[label, answer]`, both in the order of the network's classes."""

    def cell(self, label: str | int, answer: str | int) -> Answers:
        """The samples of one class that were given one answer. Classes go by name; 4 stands for "4"."""
        score = self.score
        for name in {str(label), str(answer)}.difference(score.classes):
            raise GoodgameError(f"The network has no class named “{name}”.")
        row, column = score.classes.index(str(label)), score.classes.index(str(answer))
        return Answers.where(score, (score.labels == row) & (score.predictions == column))

    @property
    def worst(self) -> tuple[str, str] | None:
        """The commonest mistake, as (label, answer)."""
        wrong = self.counts - np.diag(np.diag(self.counts))
        label, answer = divmod(int(wrong.argmax()), len(wrong))
        return (self.score.classes[label], self.score.classes[answer]) if wrong.any() else None

    def table(self) -> Table:
        classes = self.score.classes
        return ("label \\ answer", *classes), [(name, *self.counts[row].tolist()) for row, name in enumerate(classes)]


def confusion(score: Score) -> Confusion:
    size = len(score.classes)
    if size > MAX_MATRIX_CLASSES:
        raise GoodgameError(f"A matrix takes {MAX_MATRIX_CLASSES:,} classes at most, not {size:,}. See the mistakes.")
    cells = (score.labels * size + score.predictions)[score.covered]
    return Confusion(score, np.bincount(cells, minlength=size * size).reshape(size, size))
