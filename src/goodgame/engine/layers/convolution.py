"""A convolution: each filter is one small neuron that is applied to every patch of the incoming maps."""

import math
from dataclasses import dataclass

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.layers.layer import Dimensions, WeightedLayer
from goodgame.engine.layers.sliding import Sliding, as_rows
from goodgame.engine.speed.buffers import ones


@dataclass(frozen=True)
class Convolution(Sliding, WeightedLayer):
    """Weights are (incoming maps × window's height × window's width, filters).

    With every patch copied into a row of its own, the arithmetic is that of a dense layer.
    """

    unit_name = "filter"

    def __str__(self) -> str:
        return f"{self.units}c{self._window_text(usual_stride=1)}"

    def as_typed(self) -> Sliding:
        return Convolution(self.units, window=self.window, stride=self.stride, padding=self.padding)

    @property
    def outgoing(self) -> Dimensions:
        return (self.units, *self.map_size)

    @property
    def fan_in(self) -> int:
        return self.incoming[0] * math.prod(self.window)

    @property
    def tensor_shape(self) -> tuple[int, ...]:
        return (self.units, self.incoming[0], *self.window)

    @property
    def memory(self) -> int:
        return (self.units + self.fan_in) * math.prod(self.map_size)

    def weighed_inputs(self, inputs: Floats) -> Floats:
        """The patches, as (spots × samples, fan_in)."""
        return self.windows(self.padded_maps(inputs)).reshape(self.fan_in, -1).T

    def forward(self, inputs: Floats, weights: Floats, biases: Floats | None) -> Floats:
        sums = np.matmul(weights.T, inputs.T)
        if biases is not None:
            sums += biases[:, None]
        return as_rows(sums.reshape(*self.outgoing, len(inputs) // math.prod(self.map_size)))

    def backward(self, errors: Floats, weights: Floats) -> Floats:
        at_patches = np.matmul(weights, self._by_filter(errors))
        return self.added_up(at_patches.reshape(self.incoming[0], *self.window, *self.map_size, len(errors)))

    def weight_gradient(self, inputs: Floats, errors: Floats, gradient: Floats) -> None:
        np.matmul(inputs.T, self._by_filter(errors).T, gradient)

    def bias_gradient(self, errors: Floats, gradient: Floats) -> None:
        by_filter = self._by_filter(errors)
        by_filter.dot(ones(by_filter.shape[1]), gradient)

    def _by_filter(self, errors: Floats) -> Floats:
        """(filters, spots × samples)."""
        return errors.T.reshape(self.units, -1)
