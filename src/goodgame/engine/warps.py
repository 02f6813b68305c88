"""Random distortions of training pictures, so that a network meets more handwriting than the data holds.

A warp says, for each pixel of the new picture, where in the old one to look. The old picture is first filled in at
every half pixel, so that looking up the nearest point is smooth enough and costs one read.
"""

from functools import lru_cache
from typing import TypeVar

import numpy as np

from goodgame.engine.arrays import Floats, Ints, Pixels

_Pictures = TypeVar("_Pictures", Floats, Pixels)

WARPS_AT_ONCE = 32
"""Pictures take turns at this many warps, since making a warp costs more than using it."""

# Standard deviations at strength 1. Distances are in half widths of the picture.
TURN, SLANT, ZOOM, STRETCH, SHIFT, BEND = 0.12, 0.14, 0.06, 0.09, 0.04, 0.06
PEN_CHANGES = 0.12
"""The share of pictures whose strokes get a pixel thicker; as many get thinner."""
RIPPLES = 5
"""A bend is a sum of waves, with up to this many half waves across the picture."""


def warp(inputs: _Pictures, picture: tuple[int, int], strength: float, random: np.random.Generator) -> _Pictures:
    """Each row of `inputs`, a picture of (height, width), turned, stretched, bent and re-inked at random."""
    count, (height, width) = len(inputs), picture
    # A blank border stands for all that lies outside, and keeps a step to the right or down within the picture.
    framed = np.zeros((count, height + 2, width + 2), inputs.dtype)
    framed[:, 1:-1, 1:-1] = inputs.reshape(count, height, width)
    pictures = framed.reshape(count, (height + 2) * (width + 2))
    _change_pens(pictures, width + 2, PEN_CHANGES * strength, random)
    fine = _half_pixels(pictures, width + 2)
    warped = np.empty_like(inputs)
    sources = _sources(min(count, WARPS_AT_ONCE), picture, strength, random)
    for turn, source in enumerate(sources):
        warped[turn :: len(sources)] = fine[turn :: len(sources)].take(source, axis=1, mode="wrap")
    return warped


def _change_pens(pictures: _Pictures, width: int, share: float, random: np.random.Generator) -> None:
    """Thicken some pictures by spreading their ink to the next pixel, and thin others by spreading their paper."""
    draws = random.random(len(pictures))
    thick, thin = draws < share, draws > 1 - share
    inked = pictures[thick]
    for step in (1, width):
        inked[:, :-step] = np.maximum(inked[:, :-step], inked[:, step:])
    pictures[thick] = inked
    # Only half way, so that a fine line fades but is never lost.
    inked = pictures[thin]
    for step in (1, width):
        inked[:, step:] = _half(inked[:, step:]) + _half(np.minimum(inked[:, :-step], inked[:, step:]))
    pictures[thin] = inked


def _half_pixels(pictures: _Pictures, width: int) -> _Pictures:
    """Four copies side by side: as it is, and seen from half a pixel to the right, down, and both."""
    copies = [pictures]
    for step in (1, width):
        for copy in copies[:]:
            halves = _half(copy).ravel()
            between = np.zeros_like(halves)
            np.add(halves[:-step], halves[step:], out=between[:-step])
            copies.append(between.reshape(pictures.shape))
    return np.concatenate(copies, axis=1)


def _half(pictures: _Pictures) -> _Pictures:
    return np.asarray(pictures // 2 if pictures.dtype == np.uint8 else pictures / 2)


def _sources(count: int, picture: tuple[int, int], strength: float, random: np.random.Generator) -> Ints:
    """(count, pixels): for each of `count` warps, the place in `_half_pixels` that each new pixel is read from."""
    height, width = picture
    still, motions = _motions(picture)
    amounts = random.standard_normal((count, len(motions)), np.float32) * np.float32(strength)
    places = np.rint(still + amounts @ motions).astype(np.int32).reshape(count, 2, height * width)
    down, right = places[:, 0].clip(0, 2 * height + 2), places[:, 1].clip(0, 2 * width + 2)
    copy = 2 * (down & 1) + (right & 1)
    return np.asarray((copy * (height + 2) + (down >> 1)) * (width + 2) + (right >> 1), np.intp)


@lru_cache(maxsize=4)
def _motions(picture: tuple[int, int]) -> tuple[Floats, Floats]:
    """Where the pixels are, and the ways in which they can move: all their rows, then all their columns.

    Both are in half pixels of the framed picture. A warp is a random amount of each motion.
    """
    height, width = picture
    rows, columns = np.indices(picture).reshape(2, -1)
    y, x, none = (2 * rows + 1) / height - 1, (2 * columns + 1) / width - 1, np.zeros(height * width)
    motions = [
        (TURN * x, -TURN * y),
        (none, SLANT * y),
        (ZOOM * y, ZOOM * x),
        (none, STRETCH * x),
        (none + SHIFT, none),
        (none, none + SHIFT),
    ]
    for down, across in np.ndindex(RIPPLES + 1, RIPPLES + 1):
        if down + across > 1:  # gentler waves would only repeat the motions above
            wave = np.cos(np.pi * down * (y + 1) / 2) * np.cos(np.pi * across * (x + 1) / 2)
            wave *= BEND * 2 / (down + across + 2)
            motions += [(wave, none), (none, wave)]
    still = 2 * np.concatenate([rows, columns]) + 2
    scaled = [np.concatenate([height * down, width * right]) for down, right in motions]
    return still.astype(np.float32), np.array(scaled, np.float32)
