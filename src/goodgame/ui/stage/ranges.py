"""The range of each column of a table, by which the stage scales its bars and colours."""

from functools import lru_cache

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.engine.arrays import Floats, Pixels


@lru_cache(maxsize=1)
def input_ranges(dataset: Dataset) -> Floats:
    return _ranges(dataset.train.inputs)


@lru_cache(maxsize=1)
def target_ranges(dataset: Dataset) -> Floats:
    return _ranges(dataset.train.values)


def _ranges(rows: Floats | Pixels) -> Floats:
    """(2, columns): each column's lowest and highest value, never the same."""
    low, high = rows.min(axis=0), rows.max(axis=0)
    ranges = np.array([low, high], np.float32)
    flat: Floats = ranges[0, high <= low]
    ranges[1, high <= low] = flat + abs(flat).clip(1)
    return ranges
