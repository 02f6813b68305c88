"""Growing, shrinking and telling apart the bright shapes in a picture."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from goodgame.engine.arrays import Bools, Floats, Ints, Pixels, read_only


def dilate(picture: Floats, radius: int, axes: tuple[int, ...] = (-2, -1)) -> Floats:
    """The brightest value within `radius` pixels along each of the axes."""
    for axis in axes:
        lines, reach = picture.swapaxes(axis, 0), 0
        while reach < radius:  # the reach doubles each time, so a wide window costs little more than a narrow one
            step = min(reach + 1, radius - reach)
            grown = lines.copy(order="K")
            np.maximum(grown[step:], lines[:-step], out=grown[step:])
            np.maximum(grown[:-step], lines[step:], out=grown[:-step])
            lines, reach = grown, reach + step
        picture = lines.swapaxes(0, axis)
    return picture


def erode(picture: Floats, radius: int, axes: tuple[int, ...] = (-2, -1)) -> Floats:
    return -dilate(-picture, radius, axes)


def reduced(image: Image.Image, side: int) -> Floats:
    """The picture as (channels, height, width) from 0 to 1, at most `side` pixels long."""
    scale = min(1, side / max(image.size))
    size = (math.ceil(image.width * scale), math.ceil(image.height * scale))
    smaller = image.resize(size, Image.Resampling.HAMMING, reducing_gap=2)
    channels = np.atleast_3d(np.asarray(smaller)).transpose(2, 0, 1)
    is_grey = (channels == channels[0]).all()
    return np.ascontiguousarray(channels[:1] if is_grey else channels, np.float32) / np.float32(255)


def blurred(picture: Floats) -> Floats:
    """Each pixel mixed with its eight neighbours, which leaves three eighths of any grain."""
    padded = np.pad(picture, 1, "edge")
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return np.asarray((rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16, np.float32)


def bounds(picture: Floats | Pixels | Bools, margin: int = 0) -> tuple[slice, slice]:
    """The rows and columns that hold all of a picture that is not blank, with a margin where there is room."""
    down, across = (np.flatnonzero(picture.any(axis=axis)) for axis in (1, 0))
    rows, columns = (slice(max(0, each[0] - margin), each[-1] + 1 + margin) for each in (down, across))
    return rows, columns


def border_of(pictures: NDArray[Any]) -> NDArray[Any]:
    """The pixels along the four sides of a picture, or of each of several."""
    return np.concatenate([pictures[..., 0, :], pictures[..., -1, :], pictures[..., 0], pictures[..., -1]], axis=-1)


def corners_of(points: Ints) -> Ints:
    """The four points that lie furthest out along the diagonals, in order round the shape from its top left."""
    return np.asarray(points[(points @ [[-1, -1, 1, 1], [-1, 1, 1, -1]]).argmax(axis=0)])


def edge_strength(picture: Floats) -> Floats:
    """The size of the slope at each pixel. Over a white shape on black, it adds up to the shape's perimeter."""
    down, across = np.zeros_like(picture), np.zeros_like(picture)
    down[1:-1], across[:, 1:-1] = picture[2:] - picture[:-2], picture[:, 2:] - picture[:, :-2]
    return np.asarray(np.sqrt(down * down + across * across) / 2, np.float32)


@lru_cache(maxsize=2)
def centre_weights(shape: tuple[int, ...]) -> Floats:
    """1 in the middle of a picture, where people put its subject, and falling towards the border."""
    down, across = (np.exp(-2 * np.linspace(-1, 1, size, dtype=np.float32) ** 2) for size in shape)
    return read_only(np.outer(down, across))


def stroke_width(ink: Floats | Bools) -> float:
    """A long stroke's area is its width times half its perimeter. `ink` runs from 0 to 1."""
    return 2 * float(ink.sum()) / max(float(edge_strength(np.asarray(ink, np.float32)).sum()), 1e-6)


def shapes(mask: Bools) -> tuple[Ints, Ints]:
    """Number the connected shapes from 1. Gives each pixel's number, and each shape's (top, left, bottom, right)."""
    width = mask.shape[1] + 2
    padded = np.zeros((len(mask), width), np.bool_)
    padded[:, 1:-1] = mask
    # Work on runs of pixels along the rows: a run joins those that it touches in the row above.
    starts, stops = np.flatnonzero(np.diff(padded.ravel())).reshape(-1, 2).T
    first, last = np.searchsorted(stops, starts - width), np.searchsorted(starts, stops - width, "right")
    lower = np.repeat(np.arange(len(starts)), last - first)
    upper = np.arange(len(lower)) + np.repeat(last - np.cumsum(last - first), last - first)
    roots = np.arange(len(starts))
    while (roots[lower] != roots[upper]).any():
        below, above = roots[lower], roots[upper]
        later, earlier = np.maximum(below, above), np.minimum(below, above)
        np.minimum.at(roots, later, earlier)
        while (roots[roots] != roots).any():
            roots = roots[roots]
    distinct, owners = np.unique(roots, return_inverse=True)
    numbers = np.zeros(mask.shape, np.intp)
    numbers[mask] = np.repeat(owners + 1, stops - starts)
    near, far = np.full((len(distinct), 2), mask.size), np.zeros((len(distinct), 2), np.intp)
    np.minimum.at(near, owners, np.column_stack([starts // width, starts % width]))
    np.maximum.at(far, owners, np.column_stack([starts // width + 1, stops % width]))
    return numbers, np.hstack([near, far])
