"""Tracing a neuron or a class back to the inputs."""

from dataclasses import replace

import numpy as np

from goodgame.engine.analysis.layers import check_place, sums_into
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.layers.activations import ACTIVATIONS, softmax
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes, neuron_values
from goodgame.engine.samples import as_floats

PATH_STEPS = 24
TRACED_ON = 300
"""Samples enough to tell how often each neuron fires."""


class Lead:
    """How far one class's sum is ahead of its rivals', and which way the inputs would raise that."""

    def __init__(self, network: Network, target: int, rows: int = 1) -> None:
        self._network, self._target = network, target
        # Softmax's link in the chain is 1, so the backward pass starts at the sums, whatever the real outputs are.
        self._passes = Passes(replace(network, output="softmax"), rows)

    def contrast(self, inputs: Floats) -> Floats:
        """For one sample, a factor for each output's sum: 1 for the class, and −1 shared by rivals as they threaten."""
        self._passes.forward(inputs[None])
        shares = sums_into(self._network, len(self._network.sizes) - 1, self._passes.neurons[-2])
        if shares.size > 1:
            shares[0, self._target] = -np.inf
            softmax(shares)
        shares[0, self._target] = -1
        contrast: Floats = -shares[0]
        return contrast

    def slopes(self, inputs: Floats, contrast: Floats) -> Floats:
        """The slope of `contrast · sums` at each input, for each of these samples."""
        self._passes.forward(inputs)
        slopes = self._passes.backward(np.tile(contrast, (len(inputs), 1))) @ self._network.weights[0].T
        return slopes if self._network.scaling is None else slopes * self._network.scaling[1]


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
    """
    check_place(network, layer)
    traced = network.weights[layer - 1][:, neurons].T
    values = neuron_values(network, as_floats(inputs)) if layer > 1 else []
    for before in range(layer - 1, 0, -1):
        slopes = np.ones_like(values[before])
        ACTIVATIONS[network.activations[before - 1]].chain(slopes, values[before])
        heard = [neuron not in network.muted for neuron in network.ids[before - 1]]
        traced = (traced * (slopes.mean(axis=0) * heard)) @ network.weights[before - 1].T
    return np.nan_to_num(traced, posinf=0, neginf=0)
