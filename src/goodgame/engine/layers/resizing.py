"""Bringing the picture to the size that an imported network was trained on, such as LeNet-5's 32×32."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.layer import Dimensions, FixedLayer
from goodgame.engine.layers.sliding import Box

MAX_SIDE = 1024


@dataclass(frozen=True)
class Resizing(FixedLayer):
    """It stretches the picture by bilinear interpolation or, if `padded`, puts a border of zeros around it."""

    size: tuple[int, int]
    """(height, width)."""
    padded: bool = False

    def __str__(self) -> str:
        return f"{'padded' if self.padded else 'resized'} to {self.size[0]}×{self.size[1]}"

    @property
    def outgoing(self) -> Dimensions:
        return (self.incoming[0], *self.size)

    @property
    def work(self) -> int:
        return math.prod(self.outgoing) * sum(self.incoming[1:])

    def check(self) -> None:
        if len(self.incoming) != 3:
            raise GoodgameError("it needs a picture")
        if not all(1 <= side <= MAX_SIDE for side in (*self.size, *self.incoming[1:])):
            raise GoodgameError(f"a picture's sides must be from 1 to {MAX_SIDE:,}")

    @cached_property
    def matrices(self) -> tuple[Floats, ...]:
        """`rows` and `columns`, such that the result is `rows @ picture @ columns.T`."""
        return tuple(map(_border if self.padded else _interpolation, self.incoming[1:], self.size, strict=True))

    @property
    def margins(self) -> tuple[tuple[int, int], ...]:
        """The border (before, after) of the rows and of the columns, if it is padded."""
        growth = (new - old for old, new in zip(self.incoming[1:], self.size, strict=True))
        return tuple((each // 2, each - each // 2) for each in growth)

    def sees(self, box: Box) -> Box:
        """The part of the picture that lies under this part of the result."""
        edges = zip(box, self.incoming[1:] * 2, self.size * 2, strict=True)
        top, left, bottom, right = (
            edge - (new - old) // 2 if self.padded else edge * old / new for edge, old, new in edges
        )
        return math.floor(top), math.floor(left), math.ceil(bottom), math.ceil(right)

    def forward(self, inputs: Floats) -> Floats:
        rows, columns = self.matrices
        resized: Floats = rows @ inputs.reshape(-1, *self.incoming[1:]) @ columns.T
        return resized.reshape(-1, math.prod(self.outgoing))

    def backward(self, errors: Floats, inputs: Floats, outputs: Floats) -> Floats:
        rows, columns = self.matrices
        at_inputs: Floats = rows.T @ errors.reshape(-1, *self.size) @ columns
        return at_inputs.reshape(inputs.shape)


def _border(old: int, new: int) -> Floats:
    return np.eye(new, old, -((new - old) // 2), np.float32)


def _interpolation(old: int, new: int) -> Floats:
    """As in Pillow and torchvision: pixels count from their centres, and shrinking averages over more of them."""
    distances = np.abs((np.arange(new)[:, None] + 0.5) * old / new - 0.5 - np.arange(old))
    shares = np.maximum(0, 1 - distances / max(1, old / new))
    return np.asarray(shares / shares.sum(axis=1, keepdims=True), np.float32)
