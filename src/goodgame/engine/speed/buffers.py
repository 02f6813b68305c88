"""Arrays in the forms that NumPy works on fastest. In a small network, most of a step's time is NumPy's overhead."""

import math

import numpy as np

from goodgame.engine.arrays import Floats, read_only

LINE = 16
"""Numbers in a cache line."""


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
