"""How loss and accuracy went over a network's life, by samples seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

import numpy as np
from numpy.typing import NDArray

from goodgame.engine.arrays import Floats, Ints, read_only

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


@dataclass(frozen=True)
class Stretch:
    """A part of a network's life with epochs of one length and one validation share. It lasts until the next."""

    seen: int
    epoch_length: int
    validation: float = 0.0


@dataclass(frozen=True, eq=False)
class Best:
    """The lowest point of a run's validation loss, with the weights that gave it."""

    parameters: Floats
    seen: int
    loss: float


def _no_points() -> Points:
    return np.empty((0, 3))


@dataclass(frozen=True, eq=False)
class Curves:
    train: Points = field(default_factory=_no_points)
    """Rows of (samples seen, loss, accuracy), each over the samples trained on since the row before."""
    test: Points = field(default_factory=_no_points)
    """Rows of (samples seen, loss, accuracy) on the test set."""
    marks: tuple[Mark, ...] = ()
    validation: Points = field(default_factory=_no_points)
    """The same as `test`, on the training samples that were held out."""
    gradients: Points = field(default_factory=_no_points)
    """Rows of samples seen, followed by the length of each layer's gradient in the latest step."""
    stretches: tuple[Stretch, ...] = ()
    best: Best | None = None
    """Only in a run with patience. A mark drops it, since going back to it would undo the edit or the lesson."""

    def epochs_at(self, seen: Points | Ints, epoch_length: int) -> Points:
        """Numbers of samples seen as epochs. `epoch_length` serves for curves that have no record of their own."""
        stretches = self.stretches or (Stretch(0, epoch_length),)
        starts = np.array([0, *(each.seen for each in stretches[1:])])
        lengths = np.maximum([each.epoch_length for each in stretches], 1)
        before = np.concatenate([[0], np.cumsum(np.diff(starts) / lengths[:-1])])
        at = np.searchsorted(starts, seen, side="right") - 1
        return np.asarray(before[at] + (seen - starts[at]) / lengths[at])

    def always_held_out(self, share: float) -> bool:
        """Whether no training so far has used the samples of this validation share."""
        if not self.stretches:
            return not len(self.train)
        return self.stretches[0].seen == 0 and all(each.validation >= share for each in self.stretches)

    def with_stretch(self, new: Stretch) -> Curves:
        last = self.stretches[-1] if self.stretches else None
        if last and (last.epoch_length, last.validation) == (new.epoch_length, new.validation):
            return self
        return replace(self, stretches=(*self.stretches, new)[-MAX_MARKS:])

    def with_validation(self, seen: int, loss: float, accuracy: float) -> Curves:
        return replace(self, validation=_appended(self.validation, (seen, loss, accuracy)))

    def with_gradients(self, seen: int, lengths: Sequence[float]) -> Curves:
        """They start afresh when the number of layers has changed."""
        width = len(lengths) + 1
        earlier = self.gradients if self.gradients.shape[1] == width else np.empty((0, width))
        return replace(self, gradients=_appended(earlier, (seen, *lengths)))

    def with_train(self, seen: int, loss: float, accuracy: float) -> Curves:
        return replace(self, train=_appended(self.train, (seen, loss, accuracy)))

    def with_test(self, seen: int, loss: float, accuracy: float) -> Curves:
        return replace(self, test=_appended(self.test, (seen, loss, accuracy)))

    def with_mark(self, mark: Mark) -> Curves:
        return replace(self, marks=(*self.marks, mark)[-MAX_MARKS:], best=None)


def _appended(points: Points, point: tuple[float, ...]) -> Points:
    if not np.isfinite(point).all() or (len(points) and tuple(points[-1]) == point):
        return points
    if len(points) >= MAX_POINTS:
        # Memory stays flat over hours: the most crowded point goes, and those that stay are real measurements.
        gaps = points[2:, SEEN] - points[:-2, SEEN]
        points = np.delete(points, gaps.argmin() + 1, axis=0)
    return read_only(np.vstack([points, point]))
