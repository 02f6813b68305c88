"""Random distortions of training pictures, so that a network meets more handwriting than the data holds.

A warp says, for each pixel of the new picture, where in the old one to look. The old picture is first filled in at
every half pixel, so that looking up the nearest point is smooth enough and costs one read.
"""

import math
from functools import lru_cache

import numpy as np

from goodgame.engine.arrays import Floats, Ints, Pixels

WARPS_AT_ONCE = 32
"""Pictures take turns at this many warps, since making a warp costs more than using it."""

# Standard deviations at strength 1. Distances are in half widths of the picture.
TURN, SLANT, ZOOM, STRETCH, SHIFT, BEND = 0.12, 0.14, 0.06, 0.09, 0.04, 0.06
PEN_CHANGES = 0.12
"""The share of pictures whose strokes get a pixel thicker; as many get thinner."""
RIPPLES = 5
"""A bend is a sum of waves, with up to this many half waves across the picture."""


def warp[Pictures: (Floats, Pixels)](
    inputs: Pictures, picture: tuple[int, int], strength: float, random: np.random.Generator
) -> Pictures:
    """Each row of `inputs`, a picture of (height, width), turned, stretched, bent and re-inked at random."""
    if not len(inputs):
        return inputs
    height, width = picture
    warps = min(len(inputs), WARPS_AT_ONCE)
    depth = math.ceil(len(inputs) / warps)
    # Pictures that share a warp are stacked, so that one read fetches a pixel of them all. A blank border stands for
    # all that lies outside.
    copies = np.zeros((4, warps, height + 2, width + 2, depth), inputs.dtype)
    copies[0, :, 1:-1, 1:-1] = np.resize(inputs, (depth, warps, height, width)).transpose(1, 2, 3, 0)
    steps = (depth, (width + 2) * depth)  # to the next column, and to the next row
    _change_pens(copies[0].reshape(warps, -1), steps, PEN_CHANGES * strength, random)
    _fill_half_pixels(copies.reshape(4, -1), steps)
    warped = copies.reshape(-1, depth).take(_sources(warps, picture, strength, random), axis=0)
    return np.ascontiguousarray(warped.reshape(-1, depth).T).reshape(-1, height * width)[: len(inputs)]


def _change_pens[Pictures: (Floats, Pixels)](
    stacks: Pictures, steps: tuple[int, int], share: float, random: np.random.Generator
) -> None:
    """Thicken some pictures by spreading their ink to the next pixel, and thin others by spreading their paper."""
    for stack, draw in zip(stacks, random.random(len(stacks)).tolist(), strict=True):
        for step in steps:
            if draw < share:
                stack[:-step] = np.maximum(stack[:-step], stack[step:])
            elif draw > 1 - share:  # only half way, so that a fine line fades but is never lost
                stack[step:] = _half(stack[step:]) + _half(np.minimum(stack[:-step], stack[step:]))


def _fill_half_pixels[Pictures: (Floats, Pixels)](copies: Pictures, steps: tuple[int, int]) -> None:
    """From copy 0 make copies 1 to 3: the pictures as seen from half a pixel to the right, down, and both."""
    right, down = steps
    for copy, original, step in [(1, 0, right), (2, 0, down), (3, 1, down)]:
        halves = _half(copies[original])
        np.add(halves[:-step], halves[step:], out=copies[copy, :-step])


def _half[Pictures: (Floats, Pixels)](pictures: Pictures) -> Pictures:
    return np.asarray(pictures // 2 if pictures.dtype == np.uint8 else pictures / 2)


def _sources(warps: int, picture: tuple[int, int], strength: float, random: np.random.Generator) -> Ints:
    """(warps, pixels): the place among the four framed copies that each new pixel is read from."""
    height, width = picture
    still, motions = _motions(picture)
    amounts = random.standard_normal((warps, len(motions)), np.float32) * np.float32(strength)
    places = np.rint(still + amounts @ motions).astype(np.int32).reshape(warps, 2, height * width)
    down, right = places[:, 0].clip(0, 2 * height + 2), places[:, 1].clip(0, 2 * width + 2)
    stack = (2 * (down & 1) + (right & 1)) * warps + np.arange(warps, dtype=np.int32)[:, None]
    return np.asarray((stack * (height + 2) + (down >> 1)) * (width + 2) + (right >> 1))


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
