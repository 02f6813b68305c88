"""Finding a column that says only when each row was recorded.

Rows are often collected one class after another. A network then learns the answer from a clock or a counter, scores
100%, and knows nothing.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.engine.arrays import Ints

FEWEST_ROWS = 20
ROWS_OF_A_CLASS = 10
"""With fewer rows for each answer than this, any column may seem to sort them."""
UNIX_TIMES = (1e9, 2.2e9)
"""From 2001 to 2039, in seconds."""


def is_telling_clock(values: NDArray[Any], answers: Ints) -> bool:
    """Whether a column looks like a clock or a counter, and the answers come in long runs in its order.

    `answers` numbers each row's class from 0, without gaps.
    """
    count, classes = len(values), int(answers.max()) + 1
    if count < FEWEST_ROWS or not 1 < classes <= count // ROWS_OF_A_CLASS:
        return False
    is_known = np.isfinite(values)
    values, answers = values[is_known].astype(np.float64), answers[is_known]
    if len(values) < FEWEST_ROWS or not _is_clock(values, classes):
        return False
    changes = np.count_nonzero(np.diff(answers[values.argsort(kind="stable")]))
    by_chance = len(values) - np.square(np.bincount(answers)).sum() / len(values)
    return bool(0 < changes < max(classes, by_chance / 10))


def _in_seconds(time: float) -> float:
    """Clocks also count in thousandths, millionths and billionths of a second."""
    return next((time / unit for unit in (1e9, 1e6, 1e3) if time > unit * UNIX_TIMES[0]), time)


def _is_clock(values: NDArray[np.float64], classes: int) -> bool:
    """A clock runs one way down the file. If the rows were shuffled, it still has even steps, or is a Unix time."""
    if UNIX_TIMES[0] < _in_seconds(values.min()) < UNIX_TIMES[1] and np.ptp(values) < values.min() / 5:
        return True
    steps, in_file = np.diff(np.unique(values)), np.diff(values)
    if len(steps) < ROWS_OF_A_CLASS * classes / 2:
        return False
    if (in_file >= 0).all() or (in_file <= 0).all():
        return True
    # Rounded measurements have even steps too, but they repeat.
    return bool(len(steps) + 1 == len(values) and np.mean(np.abs(steps / np.median(steps) - 1) < 0.5) > 0.65)
