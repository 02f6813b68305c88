"""What a network knows of its data: what its inputs mean, and which samples it has learnt from.

Every new sample is made to agree with the description, whether it comes from a file, an array or a drawing.
"""

import math
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray


class Style(StrEnum):
    LIKE_MNIST = "like MNIST"
    """Handwriting that is sized and centred as MNIST's digits are."""
    STROKES = "strokes"
    """Other bright strokes on black."""
    PHOTOS = "photos"
    """Any other pictures."""


@dataclass(frozen=True)
class PictureInputs:
    size: tuple[int, int]
    """(height, width)."""
    style: Style = Style.LIKE_MNIST
    box: float = 20 / 28
    """The share of a picture's side that a character spans."""
    black: float = 0.0
    white: float = 255.0
    """The values that became the inputs 0 and 1, in the data's own units: 0 and 16 for scikit-learn's digits."""

    @property
    def count(self) -> int:
        return math.prod(self.size)


@dataclass(frozen=True)
class Column:
    title: str
    words: tuple[str, ...] = ()
    """For a column of words: each of these is an input of 0 or 1. A column of numbers is one input."""
    fill: float | None = None
    """What stands in for a missing number."""

    @property
    def input_names(self) -> tuple[str, ...]:
        return tuple(f"{self.title}: {word}" for word in self.words) or (self.title,)


@dataclass(frozen=True)
class TableInputs:
    columns: tuple[Column, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for column in self.columns for name in column.input_names)

    @property
    def count(self) -> int:
        return len(self.names)


Inputs = PictureInputs | TableInputs


@dataclass(frozen=True, eq=False)
class TrainingData:
    name: str
    target: tuple[str, ...] = ()
    """The titles of a table's answer columns."""
    fingerprints: NDArray[np.uint64] = field(default_factory=lambda: np.empty(0, np.uint64))
    """One for each sample that was trained on, sorted, so that a score on any of them can say so."""
