"""What a network knows of its data: what its inputs mean, and which samples it has learnt from.

Every new sample is made to agree with the description, whether it comes from a file, an array or a drawing.
"""

import math
import zlib
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from goodgame.engine.arrays import Floats, Pixels, as_bytes

Fingerprints = NDArray[np.uint64]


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
    largest_percentage: float | None = None
    """For a column that was written in percent: its largest value, as a fraction."""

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
    fingerprints: Fingerprints = field(default_factory=lambda: np.empty(0, np.uint64))
    """Those of the samples that were trained on, sorted."""
    taught: Fingerprints = field(default_factory=lambda: np.empty(0, np.uint64))
    """Those of all samples that were taught by hand or mixed in from the user's own, sorted."""
    has_test_digits: bool = False
    """Whether any of the samples was an MNIST test digit, perhaps slightly changed."""

    @classmethod
    def of(cls, name: str, target: tuple[str, ...], fingerprints: Fingerprints) -> TrainingData:
        ordered = np.sort(fingerprints)  # several times quicker than np.unique
        distinct = np.r_[ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]]
        return cls(name, target, distinct)

    def with_more(self, fingerprints: Fingerprints) -> TrainingData:
        """With these samples too. They are merged in, since sorting all again would slow a loop over batches."""
        new = self.of(self.name, self.target, fingerprints).fingerprints
        first, past = (np.searchsorted(self.fingerprints, new, side) for side in ("left", "right"))
        return replace(self, fingerprints=np.insert(self.fingerprints, first[first == past], new[first == past]))

    def is_same_as(self, other: TrainingData) -> bool:
        same_names = (self.name, self.target) == (other.name, other.target)
        return same_names and np.array_equal(self.fingerprints, other.fingerprints)

    def count_in(self, fingerprints: Fingerprints) -> int:
        """How many of these samples were trained on."""
        return int(np.isin(fingerprints, self.fingerprints).sum())


def fingerprints_of(rows: Pixels | Floats, inputs: Inputs | None = None) -> Fingerprints:
    """A number for each row that looks random and follows from its values alone.

    Pictures count as bytes. A table's values count by their columns' names, so that their order plays no part.
    """
    if isinstance(inputs, TableInputs):
        keys = np.array([zlib.crc32(name.encode(errors="replace")) for name in inputs.names], np.uint64)
    else:
        keys = np.arange(rows.shape[1], dtype=np.uint64)
    result, keys = np.empty(len(rows), np.uint64), _scrambled(keys + np.uint64(1))
    step = 2**16 // rows.shape[1] + 1
    for start in range(0, len(rows), step):
        block = rows[start : start + step]
        block = as_bytes(block) if isinstance(inputs, PictureInputs) else block
        if block.dtype == np.uint8:
            words = np.zeros((len(block), math.ceil(block.shape[1] / 8)), "<u8")
            words.view(np.uint8)[:, : block.shape[1]] = block
        else:
            words = (block + np.float32(0)).view(np.uint32).astype(np.uint64)  # adding 0 makes -0 the same as 0
        result[start : start + step] = _scrambled(words + keys[: words.shape[1]]).sum(axis=1)
    return result


def _scrambled(words: Fingerprints) -> Fingerprints:
    """Each bit of the result depends on every bit of the word."""
    for odd_number in (0x9E3779B97F4A7C15, 0xD1342543DE82EF95):
        words = (words ^ (words >> np.uint64(32))) * np.uint64(odd_number)
    return words ^ (words >> np.uint64(32))
