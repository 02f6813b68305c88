"""The kinds of task that a network can be given. Each owns its targets, its outputs, its score and its wording."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from goodgame.engine.arrays import Bools, Floats, Ints


class Task(ABC):
    key: str
    """Its name in stored files."""
    outputs: tuple[str, ...]
    """The output functions that suit it, the usual one first. Each comes with its loss."""
    has_classes: bool
    """Whether each output is a class. If not, each is a column of a table."""
    has_right_answers: bool
    """Whether an answer is simply right or wrong, so that there is an accuracy."""
    figure_name = "accuracy"
    """What the mean of `credit` is called."""

    def __reduce__(self) -> str:
        """There is one object for each task, also after a journey between processes."""
        return self.key.upper()

    def targets(self, labels: Ints, values: Floats | None, outputs: int) -> Floats:
        """The outputs that are wanted, (samples, outputs), from the samples' classes or their values."""
        assert values is not None
        return values

    @abstractmethod
    def marks(self, outputs: Floats, targets: Floats) -> Bools:
        """Which answers are right."""

    def credit(self, outputs: Floats, targets: Floats, variance: Floats) -> Floats:
        """What each answer earns: 1 if it is perfect. `variance` is that of each target over the whole set."""
        return self.marks(outputs, targets).astype(np.float32)

    @abstractmethod
    def answer(self, outputs: Floats, names: Sequence[str]) -> str:
        """One sample's outputs or targets as the answer that they stand for."""

    def figure_text(self, figure: float) -> str:
        return f"{figure:.2%}"


class Classification(Task):
    """Each sample is of one class, and the highest output is the answer."""

    key, outputs, has_classes, has_right_answers = "classes", ("softmax", "sigmoid"), True, True

    def targets(self, labels: Ints, values: Floats | None, outputs: int) -> Floats:
        return one_hot(labels, outputs)

    def marks(self, outputs: Floats, targets: Floats) -> Bools:
        return np.asarray(outputs.argmax(axis=1) == targets.argmax(axis=1))

    def answer(self, outputs: Floats, names: Sequence[str]) -> str:
        return names[int(outputs.argmax())]


class Switches(Task):
    """Each output is on or off by itself, as in a truth table. An answer is right if all of them are."""

    key, outputs, has_classes, has_right_answers = "switches", ("sigmoid", "softmax"), False, True

    def marks(self, outputs: Floats, targets: Floats) -> Bools:
        return np.asarray(((outputs >= 0.5) == (targets >= 0.5)).all(axis=1))

    def answer(self, outputs: Floats, names: Sequence[str]) -> str:
        return ",".join("1" if output >= 0.5 else "0" for output in outputs)


class Regression(Task):
    """Each output is a number in its own units. Its figure is R²: 1 is perfect, and 0 no better than the mean."""

    key, outputs, has_classes, has_right_answers = "numbers", ("linear", "sigmoid"), False, False
    figure_name = "R²"

    def marks(self, outputs: Floats, targets: Floats) -> Bools:
        return np.zeros(len(outputs), np.bool_)

    def credit(self, outputs: Floats, targets: Floats, variance: Floats) -> Floats:
        misses = np.square(outputs - targets, dtype=np.float64) / np.where(variance > 0, variance, np.nan)
        return np.asarray(1 - misses.mean(axis=1), np.float32)

    def answer(self, outputs: Floats, names: Sequence[str]) -> str:
        return ",".join(rounded_text(each, 6) for each in outputs)

    def figure_text(self, figure: float) -> str:
        return f"R² {figure:.3f}"


CLASSES, SWITCHES, NUMBERS = Classification(), Switches(), Regression()
TASKS: dict[str, Task] = {task.key: task for task in (CLASSES, SWITCHES, NUMBERS)}


def task_for_values(values: Floats) -> Task:
    """The task of giving these values: switches if all are 0 or 1, and otherwise a regression."""
    return SWITCHES if ((values == 0) | (values == 1)).all() else NUMBERS


def rounded_text(value: float, digits: int) -> str:
    """With this many significant digits and no exponent: `234200`, `0.01234`."""
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def amount_text(value: float) -> str:
    """A quantity in a table's own units: `234,218`, `3.217`."""
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"


def one_hot(labels: Ints, classes: int) -> Floats:
    """Targets with 1 at each sample's class and 0 elsewhere."""
    targets = np.zeros((len(labels), classes), np.float32)
    targets[np.arange(len(labels)), labels] = 1
    return targets
