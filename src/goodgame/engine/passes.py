"""The forward pass and the backward pass. Every training rule, every lesson and the picture use these two."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from goodgame.engine.arrays import Floats, Ints
from goodgame.engine.layers.activations import ACTIVATIONS
from goodgame.engine.network import Network
from goodgame.engine.speed.buffers import aligned
from goodgame.engine.speed.products import Work, products_for


class Passes:
    """Runs batches of up to `rows` samples through a network, in buffers that are allocated once.

    After `forward`, `neurons[l]` is the (samples, size) output of layer `l`. The next `forward` overwrites it.
    """

    def __init__(self, network: Network, rows: int) -> None:
        self.network = network
        self.biases = network.biases
        self.functions = [*(ACTIVATIONS[name] for name in network.activations), network.output_function]
        self.neurons: list[Floats] = []
        self._neuron_views = _stacked(network.sizes[1:], rows)
        self._error_views = _stacked(network.sizes[1:-1], rows)
        # A gate multiplies a layer's outputs: 0 for a muted or dropped neuron.
        self._mute_gates = [_mute_gate(ids, network.muted) for ids in network.ids] + [None]
        self._gates = self._mute_gates
        self._keep = 1.0
        self._ones = np.ones(rows, np.float32)  # a product with these is the quickest sum over samples
        self.gradient: Floats = aligned(network.layout.count)
        gradients = network.layout.weights(self.gradient)
        self._products = [
            products_for(weights, gradient, rows, first=layer == 0)
            for layer, (weights, gradient) in enumerate(zip(network.weights, gradients, strict=True))
        ]
        self._bias_gradients = network.layout.biases(self.gradient)

    def forward(self, inputs: Floats, dropout: float = 0.0, random: np.random.Generator | None = None) -> Floats:
        """The outputs, (samples, classes), for inputs shaped (samples, inputs)."""
        count = len(inputs)
        self._keep = 1.0 - dropout
        self._gates = self._dropout_gates(count, random) if dropout and random else self._mute_gates
        if self.network.scaling is not None:
            inputs = (inputs - self.network.scaling[0]) * self.network.scaling[1]

        self.neurons = [inputs]
        for layer, products in enumerate(self._products):
            signal = self._neuron_views[layer][:count]
            products.forward(self.neurons[layer], signal)
            if self.biases:
                signal += self.biases[layer]
            self.functions[layer].apply(signal)
            if (gate := self._gates[layer]) is not None:
                signal *= gate
            self.neurons.append(signal)
        return signal

    def narrow(self, samples: Ints) -> None:
        """Keep only these samples of the last forward pass, for a backward pass that leaves out the others."""
        self.neurons = [layer.take(samples, axis=0) for layer in self.neurons]
        if self._gates is not self._mute_gates:
            self._gates = [None if gate is None else gate.take(samples, axis=0) for gate in self._gates]

    def backward(self, errors: Floats, centring: float = 0.0, then: Sequence[Work] = ()) -> Floats:
        """Fill `gradient` with the loss's slope at each parameter, summed over the samples.

        `errors` is `outputs - targets` for the first `len(errors)` samples of the last forward pass, and is
        overwritten. Returns the loss's slope at the first layer's sums, from which that at the inputs follows.
        With `centring`, the weights' part of the gradient is evened out as `_centred` explains.
        `then` is work for each core, to do as soon as the gradient of that core's `bands` is complete.
        """
        count = len(errors)
        neurons = self.neurons if count == len(self.neurons[0]) else [layer[:count] for layer in self.neurons]
        for layer in reversed(range(len(self._products))):
            inputs, outputs = neurons[layer], neurons[layer + 1]
            if (gate := self._gates[layer]) is not None:
                errors *= gate[:count]
                outputs = outputs * np.float32(self._keep)  # as they were before dropout scaled them up
            self.functions[layer].chain(errors, outputs)
            if self.biases:
                self._ones[:count].dot(errors, self._bias_gradients[layer])
            evened = self._centred(errors, inputs, centring) if centring else errors
            if layer:
                input_errors = self._error_views[layer - 1][:count]
                self._products[layer].backward(inputs, errors, evened, input_errors)
                errors = input_errors
        self._products[0].finish(inputs, evened, then)
        return errors

    @property
    def bands(self) -> list[list[slice]]:
        """For each layer, the rows of weights that each core works on."""
        return [products.bands for products in self._products]

    def _centred(self, errors: Floats, inputs: Floats, share: float) -> Floats:
        """Errors that give the weights' gradient with this share of its part along the mean input taken out.

        Pixels and ReLU outputs are never negative, so all samples have much in common, and the loss is far steeper
        along that common direction than along any other. Damping it lets the learning rate suit all the others.
        """
        common = self._ones[: len(inputs)].dot(inputs)  # (inputs,)
        size = float(common.dot(common))
        if size < 1e-20:
            return errors
        centred: Floats = errors - inputs.dot(common).dot(errors) * (share / size)
        return centred

    def _dropout_gates(self, count: int, random: np.random.Generator) -> list[Floats | None]:
        """Silence a random share of the hidden neurons, and scale the rest up so that sums keep their mean."""
        gates: list[Floats | None] = []
        for size, mute in zip(self.network.sizes[1:-1], self._mute_gates, strict=False):
            gate = (random.random((count, size), np.float32) < self._keep).astype(np.float32)
            gate /= self._keep
            gates.append(gate if mute is None else gate * mute)
        return [*gates, None]


def _stacked(sizes: tuple[int, ...], rows: int) -> list[Floats]:
    """One buffer with the layers stacked in order, each a (rows, size) view."""
    buffer = aligned(rows * sum(sizes))
    return [
        buffer[rows * start : rows * stop].reshape(rows, -1) for start, stop in pairwise(accumulate(sizes, initial=0))
    ]


def _mute_gate(ids: tuple[int, ...], muted: frozenset[int]) -> Floats | None:
    if not muted or muted.isdisjoint(ids):
        return None
    return np.array([[neuron not in muted for neuron in ids]], np.float32)


def neuron_values(network: Network, inputs: Floats) -> list[Floats]:
    """Every layer's outputs, (samples, size) each, from the input layer on. For a few samples at a time."""
    passes = Passes(network, max(1, len(inputs)))
    passes.forward(inputs)
    return passes.neurons
