"""Tracing a neuron or a class back to the inputs."""

import math

import numpy as np

from goodgame.engine.analysis.layers import check_place
from goodgame.engine.analysis.maps import middle_spot
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.layers.layer import FixedLayer
from goodgame.engine.layers.outputs import softmax
from goodgame.engine.layers.pooling import AveragePooling, MaxPooling
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes, forward_pass
from goodgame.engine.samples import as_floats

PATH_STEPS = 24
TRACED_ON = 300
"""Samples enough to tell how often each neuron fires."""


class Lead:
    """How far one class's sum is ahead of its rivals', and which way the inputs would raise that."""

    def __init__(self, network: Network, target: int, rows: int = 1) -> None:
        self._passes, self._target = Passes(network, rows), target

    def contrast(self, inputs: Floats) -> Floats:
        """For one sample, a factor for each output's sum: 1 for the class, and −1 shared by rivals as they threaten."""
        self._passes.forward(inputs[None])
        shares = self._passes.layers[-1].sums
        if shares.size > 1:
            shares[0, self._target] = -np.inf
            shares = softmax(shares)
        shares[0, self._target] = -1
        contrast: Floats = -shares[0]
        return contrast

    def slopes(self, inputs: Floats, contrast: Floats) -> Floats:
        """The slope of `contrast · sums` at each input, for each of these samples."""
        self._passes.forward(inputs)
        return self._passes.input_errors(self._passes.backward(np.tile(contrast, (len(inputs), 1)), at_sums=True))


def evidence(network: Network, inputs: Pixels | Floats, target: int) -> Floats:
    """What each input of one sample adds to a class's lead: positive speaks for the class, negative against.

    These are integrated gradients: the mean slope on the way from a blank input (in a scaled table, the mean row) to
    the sample, times the way gone. So they add up to the lead that is gained on that way.
    """
    sample, lead = as_floats(inputs), Lead(network, target, PATH_STEPS)
    blank = np.zeros_like(sample) if network.scaling is None else network.scaling[0]
    shares = (np.arange(PATH_STEPS, dtype=np.float32)[:, None] + 0.5) / PATH_STEPS
    with np.errstate(all="ignore"):
        slopes = lead.slopes(as_floats(blank + shares * (sample - blank)), lead.contrast(sample))
        parts: Floats = slopes.mean(axis=0) * (sample - blank)
    return np.nan_to_num(parts, posinf=0, neginf=0)


def input_weights(network: Network, inputs: Pixels | Floats, layer: int, neurons: slice = slice(None)) -> Floats:
    """(neurons, inputs): a layer's weights, multiplied back through the layers before it.

    Each neuron on the way counts by its mean slope on the given samples; for ReLU, that is how often it fires. For
    layer 1 these are the weights themselves. Deeper, they are a summary: no one picture says all that a neuron does.
    A filter is traced from the middle of its map.
    """
    check_place(network, layer)
    passes = forward_pass(network, as_floats(inputs))
    own, units = passes.layers[layer - 1], np.arange(network.sizes[layer])[neurons]
    if len(own.layer.outgoing) == 1:
        traced = own.weights[:, neurons].T
    else:
        middles = np.zeros((len(units), own.layer.units, math.prod(own.layer.outgoing[1:])), np.float32)
        middles[np.arange(len(units)), units, middle_spot(network.layout, layer)] = 1
        traced = own.layer.backward(middles.reshape(len(units), -1), own.weights)
    for number in range(layer, 0, -1):
        each = passes.layers[number - 1]
        traced = traced if each.heard is None else traced * each.heard
        for place, fixed in reversed(list(enumerate(each.before))):
            traced = _evenly_back(fixed, traced, each.arrivals[place])
        if number > 1:
            each = passes.layers[number - 2]
            traced = each.layer.backward(traced * each.slopes().mean(axis=0), each.weights)
    return np.nan_to_num(traced, posinf=0, neginf=0)


def _evenly_back(layer: FixedLayer, traced: Floats, inputs: Floats) -> Floats:
    """At the mean input. Which input wins a pooling window depends on the sample, so here all of them count alike."""
    if isinstance(layer, MaxPooling):
        layer = AveragePooling(incoming=layer.incoming, window=layer.window, stride=layer.stride, padding=layer.padding)
    means = np.tile(inputs.mean(axis=0), (len(traced), 1))
    return layer.backward(traced, means, layer.forward(means))
