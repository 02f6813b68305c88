"""Scaling the inputs to a length of 1, as `keras.utils.normalize` does in many tutorials."""

import math
from dataclasses import dataclass

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.layer import Dimensions, FixedLayer


@dataclass(frozen=True)
class UnitLength(FixedLayer):
    """The inputs are seen as a matrix, and each column is divided by its length. A blank column stays as it is."""

    run: int
    """The length of a column: a picture's height to scale each of its columns, or its area to scale it as a whole."""

    def __str__(self) -> str:
        return "unit length"

    @property
    def outgoing(self) -> Dimensions:
        return self.incoming

    @property
    def work(self) -> int:
        return 2 * math.prod(self.incoming)

    def check(self) -> None:
        if self.run < 1 or math.prod(self.incoming) % self.run:
            raise GoodgameError(f"its inputs do not make columns of {self.run:,}")

    def forward(self, inputs: Floats) -> Floats:
        return (self._columns(inputs) / self._lengths(inputs)).reshape(inputs.shape)

    def backward(self, errors: Floats, inputs: Floats, outputs: Floats) -> Floats:
        """Moving along a column's own direction changes nothing, so that part of the errors is taken out."""
        errors, directions = self._columns(errors), self._columns(outputs)
        across: Floats = errors - directions * (errors * directions).sum(axis=1, keepdims=True)
        return (across / self._lengths(inputs)).reshape(inputs.shape)

    def _columns(self, rows: Floats) -> Floats:
        return rows.reshape(len(rows), self.run, rows.shape[1] // self.run)

    def _lengths(self, inputs: Floats) -> Floats:
        lengths = np.linalg.norm(self._columns(inputs), axis=1, keepdims=True)
        return np.asarray(np.where(lengths > 0, lengths, 1), np.float32)
