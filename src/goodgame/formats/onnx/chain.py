"""Building a chain of dense layers from a series of matrix products, activations and steps in between.

Between two layers, exporters put reshaping, scaling and batch normalisation. Each of these only moves, scales and
shifts single values, so they are collected and then folded into the nearest weights.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layout import MAX_PARAMETERS, Layout
from goodgame.formats.onnx.constants import Array


@dataclass
class ChainLink:
    weights: Array
    biases: Array
    activation: str = "linear"


class ChainBuilder:
    # Each value that has been reached is `outputs[source] * scale + shift`, with the outputs of the last layer.
    _source: Array
    _scale: Array
    _shift: Array

    def __init__(self, name: str, shape: list[int]) -> None:
        self.name = name
        self.layers: list[ChainLink] = []
        self._restart(tuple(shape))

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the tensor that one sample has become."""
        return tuple(self._source.shape)

    @property
    def last_activation(self) -> str | None:
        return self.layers[-1].activation if self.layers else None

    def refusal(self, what: str) -> GoodgameError:
        return GoodgameError(
            f"{self.name} uses {what}, which goodgame cannot run. "
            "It runs one chain of dense layers with ReLU, leaky ReLU, sigmoid, tanh, GELU, SiLU or ELU."
        )

    def rearrange(self, change: Callable[[Array], Array]) -> None:
        self._source, self._scale, self._shift = map(change, self._pending())

    def scale_and_shift(self, scale: Array | float, shift: Array | float) -> None:
        shape = np.broadcast_shapes(self.shape, np.shape(scale), np.shape(shift))
        if math.prod(shape) != self._source.size:
            raise self.refusal("arithmetic that repeats its input")
        self._source = self._source.reshape(shape)
        self._scale, self._shift = self._scale * scale, self._shift * scale + shift

    def multiply(self, weights: Array) -> None:
        source, scale, shift = (each.ravel() for each in self._pending())
        if weights.ndim != 2 or len(weights) != len(source):
            raise self.refusal("a matrix product over only a part of its input")
        if self.last_activation == "softmax":
            raise self.refusal("a softmax between layers, or arithmetic after it")
        Layout.of((*(len(layer.weights) for layer in self.layers), *weights.shape))  # this checks the limits
        folded = np.empty(weights.shape, np.float32)
        folded[source] = weights * scale[:, None]
        self.layers.append(ChainLink(folded, shift @ weights))
        self._restart((1, weights.shape[1]))

    def activate(self, activation: str) -> None:
        if not self.layers:
            raise self.refusal("an activation before its first dense layer")
        shape = self.shape
        if self.last_activation != "linear":  # the second activation in a row gets a layer that changes nothing
            if self._source.size**2 > MAX_PARAMETERS:
                raise self.refusal("two activations in a row on a very wide layer")
            self.multiply(np.eye(self._source.size, dtype=np.float32))
        source, scale, shift = (each.ravel() for each in self._pending())
        last = self.layers.pop()
        self.layers.append(ChainLink(last.weights[:, source] * scale, last.biases[source] * scale + shift, activation))
        self._restart(shape)

    def finish(self) -> None:
        """Make the last layer end in a softmax, a sigmoid or plain sums, which are the engine's kinds of output."""
        if not self.layers:
            raise GoodgameError(f"{self.name} holds no dense layer.")
        is_pending = (self._scale != 1).any() or self._shift.any() or (np.diff(self._source.ravel()) != 1).any()
        if is_pending or self.last_activation not in ("softmax", "sigmoid"):
            self.activate("linear")

    def _pending(self) -> list[Array]:
        return list(np.broadcast_arrays(self._source, self._scale, self._shift))

    def _restart(self, shape: tuple[int, ...]) -> None:
        self._source = np.arange(math.prod(shape)).reshape(shape)
        self._scale = np.ones(())
        self._shift = np.zeros(())
