"""Arrays in the forms that NumPy works on fastest. In a small network, most of a step's time is NumPy's overhead."""

import math
from functools import lru_cache

import numpy as np

from goodgame.engine.arrays import Floats, Ints, read_only

LINE = 16
"""Numbers in a cache line."""
_ZEROS, _ONES = np.zeros(2**20, np.float32), np.ones(2**16, np.float32)


def constant(value: float) -> Floats:
    """A number as an array, which NumPy need not convert at every use."""
    return read_only(np.array(value, np.float32))


def aligned(*shape: int) -> Floats:
    """An unwritten array that starts on a cache line, where vector instructions read it fastest."""
    count = math.prod(shape)
    room = np.empty(count + LINE, np.float32)
    start = -(room.ctypes.data // room.itemsize) % LINE
    return room[start : start + count].reshape(shape)


def aligned_copy(array: Floats) -> Floats:
    copy = aligned(*array.shape)
    copy[...] = array
    return copy


@lru_cache(maxsize=1024)
def ones(*shape: int) -> Floats:
    """A product with ones is the quickest sum."""
    count = math.prod(shape)
    return _ONES[:count].reshape(shape) if count <= len(_ONES) else np.broadcast_to(_ONES[0], shape)


def row_totals(values: Floats) -> Floats:
    """Each row's total. It is repeated in every column if they are few, which is quicker to divide by."""
    columns = values.shape[1]
    totals: Floats = values.dot(ones(columns, columns if columns <= 16 else 1))
    return totals


def zeros_for(values: Floats) -> Floats:
    """NumPy takes a maximum several times as fast against as many zeros as against a single one."""
    return _zeros(values.shape) if values.flags.c_contiguous else _zeros(values.shape[::-1]).T


@lru_cache(maxsize=256)
def _zeros(shape: tuple[int, ...]) -> Floats:
    count = math.prod(shape)
    return _ZEROS[:count].reshape(shape) if count <= len(_ZEROS) else _ZEROS[0, ...]


def above_zero(values: Floats) -> Floats:
    """1 where values that are never negative are above zero, and else 0. Comparing is quicker in a large array."""
    return np.sign(values) if values.size < 4096 else (values > 0).astype(np.float32)


def some_rows(values: Floats, rows: Ints | slice) -> Floats:
    """`values[rows]`, in the same order in memory as `values`."""
    if isinstance(rows, slice):
        return values[rows]
    return values.take(rows, axis=0) if values.flags.c_contiguous else values.T.take(rows, axis=1).T


def flush_tiny(moments: Floats) -> None:
    """Momentum that only decays would become denormal numbers, which some processors work on very slowly."""
    moments *= np.abs(moments) > 1e-25
