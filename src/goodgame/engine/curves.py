"""How loss and accuracy went over a network's life, by samples seen."""

from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

import numpy as np
from numpy.typing import NDArray

from goodgame.engine.arrays import read_only

MAX_POINTS = 2000
MAX_MARKS = 200
SEEN, LOSS, ACCURACY = range(3)

Points = NDArray[np.float64]


class MarkKind(StrEnum):
    EDIT = auto()
    LESSON = auto()
    SWEEP_RESHAPE = auto()


@dataclass(frozen=True)
class Mark:
    """An event in a network's life, and the number of samples that it had seen by then."""

    seen: int
    text: str
    kind: MarkKind = MarkKind.EDIT
    subject: str = ""
    """The class that a lesson taught, or the shape that a sweep's network started with."""


def _no_points() -> Points:
    return np.empty((0, 3))


@dataclass(frozen=True, eq=False)
class Curves:
    train: Points = field(default_factory=_no_points)
    """Rows of (samples seen, loss, accuracy), each over the samples trained on since the row before."""
    test: Points = field(default_factory=_no_points)
    """Rows of (samples seen, loss, accuracy) on the test set."""
    marks: tuple[Mark, ...] = ()

    def with_train(self, seen: int, loss: float, accuracy: float) -> "Curves":
        return replace(self, train=_appended(self.train, (seen, loss, accuracy)))

    def with_test(self, seen: int, loss: float, accuracy: float) -> "Curves":
        return replace(self, test=_appended(self.test, (seen, loss, accuracy)))

    def with_mark(self, mark: Mark) -> "Curves":
        return replace(self, marks=(*self.marks, mark)[-MAX_MARKS:])


def _appended(points: Points, point: tuple[float, float, float]) -> Points:
    if not np.isfinite(point).all() or (len(points) and tuple(points[-1]) == point):
        return points
    if len(points) >= MAX_POINTS:
        # Memory stays flat over hours: the most crowded point goes, and those that stay are real measurements.
        gaps = points[2:, SEEN] - points[:-2, SEEN]
        points = np.delete(points, gaps.argmin() + 1, axis=0)
    return read_only(np.vstack([points, point]))
