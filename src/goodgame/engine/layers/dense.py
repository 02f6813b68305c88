"""A dense layer: each neuron has a weight for every value that the layer before passes on."""

import math
from dataclasses import dataclass

from goodgame.engine.arrays import Floats
from goodgame.engine.layers.layer import Dimensions, WeightedLayer
from goodgame.engine.speed.buffers import ones


@dataclass(frozen=True)
class Dense(WeightedLayer):
    """Inputs are (samples, inputs), weights are (inputs, neurons), and sums and errors are (samples, neurons)."""

    unit_name = "neuron"

    def __str__(self) -> str:
        return str(self.units)

    def as_typed(self) -> int:
        return self.units

    @property
    def outgoing(self) -> Dimensions:
        return (self.units,)

    @property
    def fan_in(self) -> int:
        return math.prod(self.incoming)

    def forward(self, inputs: Floats, weights: Floats, biases: Floats | None) -> Floats:
        sums: Floats = inputs.dot(weights)
        if biases is not None:
            sums += biases
        return sums

    def backward(self, errors: Floats, weights: Floats) -> Floats:
        # Both are the same product. Maps lie in memory with the samples last, and their errors should too.
        input_errors: Floats = errors.dot(weights.T) if len(self.incoming) == 1 else weights.dot(errors.T).T
        return input_errors

    def weight_gradient(self, inputs: Floats, errors: Floats, gradient: Floats) -> None:
        inputs.T.dot(errors, gradient)

    def bias_gradient(self, errors: Floats, gradient: Floats) -> None:
        ones(len(errors)).dot(errors, gradient)
