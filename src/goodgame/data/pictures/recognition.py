"""Recognising MNIST's test digits, also after they were rescaled, inverted, resized or saved as JPEG.

Each picture is paired with the test digit whose coarse outline is nearest, and then compared with it pixel by pixel.
"""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from goodgame.data.mnist import PICTURE, load_mnist
from goodgame.data.pictures.handwriting import stretched
from goodgame.engine.arrays import Bools, Floats, Ints, Pixels, as_bytes

SIDE = PICTURE[0]
SMALLEST_SIDE = 20
"""Smaller pictures keep too little of a digit to tell it from its like."""
WAVES = 8
"""An outline is a picture's share of the slowest cosine waves, this many each way. Blur and noise hardly change it."""
WAVE_TOLERANCE = 0.04
OUTLINE_LIKENESS = 0.975
MOST_UNEXPLAINED = 0.05
"""The share of a picture's variance that may be left when the test digit, sharp or blurred, is taken from it."""
SURELY_A_COPY = 0.002
LEAD = 4
"""In between, the test digit must fit this many times better than any training digit. People write 1s much alike."""
CHUNK_ROWS = 256


def is_test_digit(rows: Pixels | Floats) -> Bools:
    """Which of these flat, square pictures are digits of MNIST's test set."""
    found, side = np.zeros(len(rows), np.bool_), math.isqrt(rows.shape[1])
    if len(rows) and side >= SMALLEST_SIDE and side * side == rows.shape[1]:
        # MNIST's own training digits are by far the commonest pictures, and are quickly ruled out.
        pixels, training = as_bytes(rows), _training_hashes()
        if others := [place for place, row in enumerate(pixels) if hash(row.tobytes()) not in training]:
            pictures = stretched(rows[others].reshape(-1, side, side), PICTURE)
            found[others] = _are_copies(pictures.reshape(len(others), -1))
    return found


@cache
def _training_hashes() -> frozenset[int]:
    return frozenset(hash(row.tobytes()) for row in load_mnist().train.inputs)


def _are_copies(pictures: Pixels | Floats) -> Bools:
    mnist = load_mnist()
    outlines = _outlines(pictures)
    suspects, twins = _pairs(outlines, _mnist_outlines(test=True))
    left = np.ones(len(pictures), np.float32)
    left[suspects] = _unexplained(pictures[suspects], mnist.scored_part.inputs[twins])
    found = left < MOST_UNEXPLAINED
    if len(doubtful := np.flatnonzero(found & (left > SURELY_A_COPY))):
        rivalled, twins = _pairs(outlines[doubtful], _mnist_outlines(test=False))
        doubtful = doubtful[rivalled]
        found[doubtful] = LEAD * left[doubtful] < _unexplained(pictures[doubtful], mnist.train.inputs[twins])
    return found


@cache
def _mnist_outlines(test: bool) -> Floats:
    return _outlines((load_mnist().scored_part if test else load_mnist().train).inputs)


@cache
def _waves() -> Floats:
    waves = np.cos(np.pi / SIDE * np.outer(np.arange(SIDE) + 0.5, np.arange(WAVES)))
    waves /= np.linalg.norm(waves, axis=0)
    return np.kron(waves, waves)[:, 1:].astype(np.float32)


def _outlines(pictures: Pixels | Floats) -> Floats:
    """Each outline has length 1 and no constant wave, so that brightness and contrast play no part."""
    outlines = np.concatenate([pictures[rows].astype(np.float32) @ _waves() for rows in _chunks(len(pictures))])
    # These two waves are high at the border and low in the middle, so their sign tells dark ink from bright.
    at_border: Floats = outlines[:, 1] + outlines[:, 2 * WAVES - 1]
    signs = -np.sign(at_border)
    outlines *= (signs / np.maximum(np.linalg.norm(outlines, axis=1), 1e-9))[:, None]
    return outlines


def _pairs(outlines: Floats, known: Floats) -> tuple[Ints, Ints]:
    """The outlines that are very like a known one, and for each the one that it is most like."""
    nearest = np.full(len(outlines), -1)
    groups = [(np.arange(len(outlines)), np.arange(len(known)))]
    while groups:
        rows, candidates = groups.pop()
        if len(rows) > CHUNK_ROWS:  # halve them, and give each half only the candidates on its side, as a k-d tree does
            wave = outlines[rows[:: len(rows) // 64]].var(axis=0).argmax()
            low, high = np.array_split(rows[np.argsort(outlines[rows, wave])], 2)
            beyond = known[candidates, wave] - outlines[high[0], wave]
            groups += [(low, candidates[beyond < WAVE_TOLERANCE]), (high, candidates[beyond > -WAVE_TOLERANCE])]
        elif len(candidates):
            likeness = outlines[rows] @ (known if len(candidates) == len(known) else known[candidates]).T
            nearest[rows] = np.where(likeness.max(axis=1) > OUTLINE_LIKENESS, candidates[likeness.argmax(axis=1)], -1)
    return np.flatnonzero(nearest >= 0), nearest[nearest >= 0]


def _unexplained(pictures: Pixels | Floats, digits: Pixels | Floats) -> Floats:
    """The share of each picture's variance that is left by the best mix of its digit and blurred copies of that."""
    blur = (np.eye(SIDE, k=-1) + 2 * np.eye(SIDE) + np.eye(SIDE, k=1)).astype(np.float32) / 4
    shares = np.empty(len(pictures), np.float32)
    for rows in _chunks(len(pictures)):
        sharp = digits[rows].reshape(-1, *PICTURE).astype(np.float32)
        soft = blur @ sharp @ blur
        layers = np.stack([sharp, soft, blur @ soft @ blur, pictures[rows].reshape(sharp.shape)], 1, dtype=np.float32)
        layers = layers.reshape(len(sharp), 4, -1)
        layers -= layers.mean(axis=2, keepdims=True)
        products = (layers @ layers.swapaxes(1, 2)).astype(np.float64)
        mix = np.linalg.solve(products[:, :3, :3], products[:, :3, 3:])  # least squares
        shares[rows] = 1 - (mix * products[:, :3, 3:]).sum(axis=(1, 2)) / products[:, 3, 3]
    return shares


def _chunks(count: int) -> Iterator[slice]:
    return (slice(start, start + CHUNK_ROWS) for start in range(0, count, CHUNK_ROWS))
