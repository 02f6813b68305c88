"""Pooling: each window of a map is replaced by its highest value, or by its average."""

import math
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.layer import Dimensions, FixedLayer
from goodgame.engine.layers.sliding import Sliding, as_rows


class Pooling(Sliding, FixedLayer):
    letter = ""

    def __str__(self) -> str:
        return f"{self.letter}{self._window_text(usual_stride=self.window[0])}"

    @property
    def outgoing(self) -> Dimensions:
        return (self.incoming[0], *self.map_size)

    @property
    def work(self) -> int:
        return math.prod(self.outgoing) * math.prod(self.window)

    @property
    def memory(self) -> int:
        return self.work

    def check(self) -> None:
        super().check()
        if self.padding != "same" and self.padding >= min(self.window):
            raise GoodgameError("its padding must be narrower than its window")

    def _places(self, inputs: Floats, fill: float) -> list[Floats]:
        """For each place in the window, its value in every window."""
        windows = self.windows(self.padded_maps(inputs, fill))
        return [windows[:, row, column] for row in range(self.window[0]) for column in range(self.window[1])]


@dataclass(frozen=True)
class MaxPooling(Pooling):
    letter = "p"

    def forward(self, inputs: Floats) -> Floats:
        return as_rows(reduce(np.maximum, self._places(inputs, -np.inf)))

    def backward(self, errors: Floats, inputs: Floats, outputs: Floats) -> Floats:
        """Each error goes to the input that won its window. In a tie, that is the first."""
        left, highest = (each.T.reshape(*self.outgoing, len(errors)) for each in (errors, outputs))
        parts = self.windows(self.padded_maps(inputs, -np.inf)).transpose(1, 2, 0, 3, 4, 5).copy()
        *others, last = parts.reshape(math.prod(self.window), *left.shape)
        for values in others:  # each place's values make way for its errors
            left = left - np.multiply(left, values == highest, values)
        last[...] = left
        return self.added_up(parts.transpose(2, 0, 1, 3, 4, 5))


@dataclass(frozen=True)
class AveragePooling(Pooling):
    """Padding is no part of an average."""

    letter = "a"

    def forward(self, inputs: Floats) -> Floats:
        return as_rows(reduce(np.add, self._places(inputs, 0)) / self._counts)

    def backward(self, errors: Floats, inputs: Floats, outputs: Floats) -> Floats:
        share = errors.T.reshape(*self.outgoing, len(errors)) / self._counts
        return self.added_up(np.broadcast_to(share[:, None, None], (len(share), *self.window, *share.shape[1:])))

    @cached_property
    def _counts(self) -> Floats:
        """How many inputs each window holds."""
        return np.array(sum(self._places(np.ones((1, math.prod(self.incoming)), np.float32), 0)), np.float32)[:1]
