"""Recognising the data set that a sample in Mine was collected for.

A name is not enough, since many data sets are called train.csv. A digest of the content is too strict, since it changes
when a row is added. So a mark holds the fingerprints of a few rows, and looks for those.
"""

import zlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import is_mnist
from goodgame.engine.inputs import Fingerprints, fingerprints_of

MARKED_ROWS = 32
SHARE_OF_ROWS = 0.75
"""A data set from another place is the same one if it has at least this share of the marked rows."""


@dataclass(frozen=True)
class DataMark:
    name: str
    source: str = ""
    rows: tuple[int, ...] = ()
    """Empty for MNIST, and for samples that goodgame 1.0 collected. Then the name alone decides."""

    def recognises(self, dataset: Dataset) -> bool:
        if not self.rows or is_mnist(dataset):
            return not self.rows and self.name == dataset.name
        found = np.isin(np.array(self.rows, np.uint64), _fingerprints(dataset)).mean()
        is_same_place = (self.name, self.source) == (dataset.name, dataset.source)
        return bool(found > 0 if is_same_place else found >= SHARE_OF_ROWS)


def mark_of(dataset: Dataset) -> DataMark:
    rows = [] if is_mnist(dataset) else _fingerprints(dataset)[:MARKED_ROWS].tolist()
    return DataMark(dataset.name, dataset.source, tuple(rows))


@lru_cache(maxsize=1)
def _fingerprints(dataset: Dataset) -> Fingerprints:
    """One for each row together with its class, in ascending order, which makes the first few a random choice."""
    found = []
    for part in dataset.parts:
        classes = np.array([*(zlib.crc32(name.encode(errors="replace")) for name in part.classes), 0], np.uint64)
        found.append(fingerprints_of(part.inputs, part.description) ^ classes[part.labels])
    return np.unique(np.concatenate(found))
