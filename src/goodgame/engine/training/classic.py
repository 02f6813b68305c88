"""The training rule of goodgame|one 2020: collect gradients sample by sample, and step only after a mistake."""

import math

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.engine.speed.buffers import aligned, aligned_copy, constant, flush_tiny
from goodgame.engine.training.step import spare_frozen_layers

BLOCK = 20
"""Samples run forward together. Weights change only at a mistake, so up to the first one this is exact."""
_CONFIDENT = constant(0.99)
"""A sample whose target has this probability is passed over."""


def errors_of_the_unsure(outputs: Floats, targets: Floats, ends_wrong: bool) -> tuple[Floats, int]:
    """The errors, with zeros for the samples that are passed over, and the number of the others."""
    errors = outputs - targets
    sure = (np.vecdot(outputs, targets) >= _CONFIDENT)[: len(errors) - ends_wrong].nonzero()[0]
    errors[sure] = 0
    return errors, len(errors) - len(sure)


class ClassicRule:
    def __init__(self, network: Network, moments: Floats, momentum: float) -> None:
        self._weights = network.parameters
        self._collected = moments[0]
        self._momentum = constant(momentum)
        # Each weight's limit on its squared collected gradient; a frozen layer's can never be met.
        self._limits = aligned(len(self._weights))
        neurons_a_layer = sum(network.sizes) // len(network.layout.spans)
        for layer, span in enumerate(network.layout.spans):
            limit = math.sqrt(2 / sum(network.weights[layer].shape)) * neurons_a_layer
            self._limits[span] = -1 if layer in network.frozen else limit
        self._network = network
        # The value at which each parameter counts as cut out for good: zero for a weight, and none for a bias.
        self._pruned = aligned_copy(np.zeros_like(self._weights))
        for biases in network.layout.biases(self._pruned):
            biases[...] = np.nan
        self._scratch = aligned(len(self._weights))
        self._samples, self._rate = np.zeros((), np.float32), np.zeros((), np.float32)

    def start_run(self) -> None:
        self._collected *= self._momentum

    def collect(self, gradient: Floats) -> None:
        spare_frozen_layers(self._network, gradient)
        self._collected -= gradient

    def update(self, rate: float, samples: int, updates: int) -> None:
        """Move each non-zero weight whose collected gradient is small enough. Biases start at zero, and do move."""
        weights, collected, scratch = self._weights, self._collected, self._scratch
        self._samples[()], self._rate[()] = samples + 1, rate
        np.multiply(collected, collected, scratch)
        scratch *= self._samples
        # Few weights are held back, so it is quickest to move them all and then put those back.
        held = ((scratch > self._limits) | (weights == self._pruned)).nonzero()[0]
        before = weights[held], collected[held]
        weights += np.multiply(collected, self._rate, scratch)
        collected *= self._momentum
        weights[held], collected[held] = before
        if updates % 32 == 0:
            flush_tiny(collected)
