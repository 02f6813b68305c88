"""The forward pass and the backward pass. Every training rule, every lesson and every picture uses these two."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from goodgame.engine.arrays import Floats, Ints
from goodgame.engine.layers.activations import Activation, activation_named
from goodgame.engine.layers.layer import FixedLayer, WeightedLayer
from goodgame.engine.network import Network
from goodgame.engine.speed.bands import fastest_form
from goodgame.engine.speed.buffers import aligned, some_rows


@dataclass(eq=False, slots=True)
class LayerPass:
    """A layer with its weights, and what the last forward pass left in it for the backward pass."""

    layer: WeightedLayer
    activation: Activation
    weights: Floats
    biases: Floats | None
    before: Sequence[FixedLayer]
    """The layers without weights between the layer before and this one."""
    heard: Floats | None
    """0 for each input that comes from a muted unit, and 1 for the others."""

    arrivals: list[Floats] = field(default_factory=list)
    """The outputs of the layer before, and then those of each layer in `before`."""
    gate: Floats | None = None
    """What the last of those was multiplied with: 0 for a muted or dropped unit."""
    inputs: Floats = field(init=False)
    weighed: Floats = field(init=False)
    """What `layer.weighed_inputs` gave. For a single sample, filters get plain patches; for a batch, strips."""
    sums: Floats = field(init=False)
    outputs: Floats = field(init=False)

    def slopes(self) -> Floats:
        """The slope of the activation at each sum."""
        if self.activation.slope is None:
            return np.ones_like(self.outputs)
        return self.activation.slope(self.sums if self.activation.slope_needs_sums else self.outputs)


class Passes:
    """Sends batches of about `rows` samples through a network."""

    def __init__(self, network: Network, rows: int) -> None:
        self.network, layout = network, network.layout
        activations = [*map(activation_named, layout.activations), network.output_function]
        weights, biases = network.weights, network.biases
        self.layers = [
            LayerPass(
                fastest_form(layer, rows),
                activations[before],
                weights[before],
                biases[before] if biases else None,
                layout.fixed_after(before),
                network.heard(before),
            )
            for before, layer in enumerate(layout.weighted)
        ]

    def forward(self, inputs: Floats, dropout: float = 0.0, random: np.random.Generator | None = None) -> Floats:
        """The outputs, (samples, outputs), for inputs shaped (samples, inputs)."""
        scaling = self.network.scaling
        signal = inputs if scaling is None else (inputs - scaling[0]) * scaling[1]
        for each in self.layers:
            each.arrivals, each.gate = [signal], each.heard
            for fixed in each.before:
                each.arrivals.append(signal := fixed.forward(signal))
            if dropout and random and each is not self.layers[0] and len(each.layer.outgoing) == 1:
                # The neurons that stay are scaled up, so that the sums keep their mean.
                kept = (random.random(signal.shape, np.float32) < 1 - dropout).astype(np.float32)
                kept /= 1 - dropout
                each.gate = kept if each.heard is None else kept * each.heard
            each.inputs = signal if each.gate is None else signal * each.gate
            each.weighed = each.layer.weighed_inputs(each.inputs)
            each.sums = each.layer.forward(each.weighed, each.weights, each.biases)
            each.outputs = signal = each.activation.apply(each.sums)
        return signal

    def backward(self, errors: Floats, at_sums: bool = False) -> list[Floats]:
        """Each layer's errors, which are the slopes of the loss at its sums, by the chain rule.

        `errors` is `outputs - targets`, and is overwritten. With `at_sums`, it is the last layer's errors already.
        """
        by_layer: list[Floats] = []
        for each in reversed(self.layers):
            if each.activation.slope and (by_layer or not at_sums):
                errors *= each.slopes()
            by_layer.append(errors)
            if each is not self.layers[0]:
                errors = handed_back(each, errors)
        return by_layer[::-1]

    def gradient(self, errors: Sequence[Floats], centred: Sequence[Floats] = ()) -> Floats:
        """The slope of the loss at each parameter, summed over the samples. The next call overwrites it.

        A weight's slope is its input times its neuron's error. With `centred` errors, the weights use those.
        """
        gradient, of_weights, of_biases = self.gradient_views
        for at, each in enumerate(self.layers):
            each.layer.weight_gradient(each.weighed, (centred or errors)[at], of_weights[at])
            if of_biases:
                each.layer.bias_gradient(errors[at], of_biases[at])
        return gradient

    def input_errors(self, errors: Sequence[Floats]) -> Floats:
        """The slope of the loss at each input, from what `backward` gave."""
        slopes, scaling = handed_back(self.layers[0], errors[0]), self.network.scaling
        return slopes if scaling is None else slopes * scaling[1]

    def narrow(self, samples: Ints | slice) -> None:
        """Keep only these samples of the last forward pass, for a backward pass that leaves out the others."""
        signal = some_rows(self.layers[0].arrivals[0], samples)
        for each in self.layers:
            each.arrivals[0] = signal
            if each.before:
                each.arrivals[1:] = [some_rows(later, samples) for later in each.arrivals[1:]]
            if each.gate is not None and each.gate is not each.heard:
                each.gate = some_rows(each.gate, samples)
            each.inputs = each.arrivals[-1] if each.gate is None else each.arrivals[-1] * each.gate
            each.weighed = each.layer.weighed_inputs(each.inputs)
            if each.activation.slope_needs_sums:
                each.sums = some_rows(each.sums, samples)
            each.outputs = signal = some_rows(each.outputs, samples)

    @property
    def neurons(self) -> list[Floats]:
        """What each layer passed on in the last forward pass, from the input to the output."""
        return [*(each.inputs for each in self.layers), self.layers[-1].outputs]

    @cached_property
    def gradient_views(self) -> tuple[Floats, list[Floats], list[Floats]]:
        """The buffer for the gradient, and its parts for each layer's weights and biases."""
        layout = self.network.layout
        return (buffer := aligned(layout.count)), layout.weights(buffer), layout.biases(buffer)


def handed_back(each: LayerPass, errors: Floats) -> Floats:
    """The errors at the outputs of the layer before, from those at this layer's sums."""
    errors = each.layer.backward(errors, each.weights)
    if each.gate is not None:
        errors *= each.gate
    for place in reversed(range(len(each.before))) if each.before else ():
        errors = each.before[place].backward(errors, each.arrivals[place], each.arrivals[place + 1])
    return errors


def forward_pass(network: Network, inputs: Floats) -> Passes:
    """One forward pass of a few samples, with all that it left in the layers."""
    passes = Passes(network, max(1, len(inputs)))
    passes.forward(inputs)
    return passes


def neuron_values(network: Network, inputs: Floats) -> list[Floats]:
    """What each layer passes on for a few samples, from the input to the output."""
    return forward_pass(network, inputs).neurons
