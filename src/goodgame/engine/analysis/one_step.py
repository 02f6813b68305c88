"""One step of plain gradient descent on one sample, with every number that it produces on the way."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from goodgame.engine.analysis.layers import layer_name
from goodgame.engine.analysis.neurons import Terms
from goodgame.engine.analysis.tabular import Table, Tabular
from goodgame.engine.arrays import Floats, Pixels, read_only
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.passes import forward_pass, handed_back
from goodgame.engine.samples import as_floats
from goodgame.engine.training.step import spare_frozen_layers

MAX_RATE = 100


def usual_rate(network: Network) -> float:
    """A rate at which one sample makes a visible difference. Few inputs and sigmoid outputs give small gradients."""
    return (0.01 if network.sizes[0] > 100 else 0.1) * (10 if network.output == "sigmoid" else 1)


class OneStep(Tabular):
    """The network that it is given stays as it is. Each list has an entry for each layer after the input."""

    def __init__(self, network: Network, inputs: Pixels | Floats, targets: Floats, learning_rate: float) -> None:
        if not 0 < learning_rate <= MAX_RATE:
            raise GoodgameError(f"The learning rate must be above 0 and at most {MAX_RATE}, not {learning_rate}.")
        self.network, self.targets, self.learning_rate = network, targets, learning_rate
        self._inputs = as_floats(inputs[None])
        with np.errstate(all="ignore"):
            self.passes = forward_pass(network, self._inputs)
            self.before: Floats = self.passes.layers[-1].outputs[0]
            """The outputs before the step."""
            self.loss = self._loss_of(self.before)
            self._errors = self.passes.backward((self.before - targets)[None])
            gradient = self.passes.gradient(self._errors).copy()
            change = np.float32(-learning_rate) * gradient
            spare_frozen_layers(network, change)
            self.updated = replace(network, parameters=read_only(network.parameters + change))
            """The network after the step."""
        layout = network.layout
        self.errors = [each.reshape(layer.outgoing) for each, layer in zip(self._errors, layout.weighted, strict=True)]
        """The slope of the loss at each neuron's sum, or at each spot of each filter's map."""
        self.gradients, self.bias_gradients = layout.weights(gradient), layout.biases(gradient)
        """The slope of the loss at each weight, and at each bias."""
        self.changes = layout.weights(change)
        """What is added to each weight. A frozen layer has a gradient, but does not change."""

    @cached_property
    def after(self) -> Floats:
        """The outputs for the same sample after the step."""
        with np.errstate(all="ignore"):
            outputs: Floats = forward_pass(self.updated, self._inputs).layers[-1].outputs[0]
        return outputs

    @property
    def loss_after(self) -> float:
        return self._loss_of(self.after)

    def error_terms(self, layer: int, index: int) -> Terms:
        """What a dense hidden neuron is handed back: each error of the next layer, times the weight between them."""
        return Terms(self.errors[layer], self.network.weights[layer][index], None)

    def gradient_terms(self, layer: int, row: int, index: int) -> Terms:
        """A weight's gradient as input × error. A filter's weight has one such term for each spot of its map."""
        return Terms(self.passes.layers[layer - 1].weighed[:, row], self.errors[layer - 1][index].ravel(), None)

    def arriving(self, layer: int) -> Floats:
        """A hidden layer's errors before its activation's slope has multiplied them."""
        return handed_back(self.passes.layers[layer], self._errors[layer]).reshape(self.errors[layer - 1].shape)

    def slopes(self, layer: int) -> Floats:
        """The slope of a layer's activation at each of its sums."""
        return np.asarray(self.passes.layers[layer - 1].slopes(), np.float32).reshape(self.errors[layer - 1].shape)

    def table(self) -> Table:
        rows = [
            (layer_name(self.network, layer), float(np.abs(errors).max()), float(np.abs(gradient).max()), changed)
            for layer, (errors, gradient, changed) in enumerate(
                zip(self.errors, self.gradients, map(np.count_nonzero, self.changes), strict=True), start=1
            )
        ]
        return ("layer", "largest error", "largest gradient", "weights changed"), rows

    def _loss_of(self, outputs: Floats) -> float:
        return abs(float(self.network.output_function.loss(outputs[None], self.targets[None])[0]))
