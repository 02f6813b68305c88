"""The training rule of goodgame|one 2020: collect gradients sample by sample, and step only after a mistake."""

import math

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.engine.optimizers import flush_tiny

BLOCK = 24
"""Samples run forward together. Weights change only at a mistake, so up to the first one this is exact."""
CONFIDENT = 0.99
"""A sample whose target has this probability is passed over."""


class ClassicRule:
    def __init__(self, network: Network, moments: Floats, momentum: float) -> None:
        self._weights = network.parameters
        self._collected = moments[0]
        self._momentum = momentum
        # Each weight's limit on its squared collected gradient; a frozen layer's can never be met.
        self._limits = np.empty_like(self._weights)
        neurons_a_layer = sum(network.sizes) // len(network.layout.spans)
        for layer, span in enumerate(network.layout.spans):
            limit = math.sqrt(2 / (network.sizes[layer] + network.sizes[layer + 1])) * neurons_a_layer
            self._limits[span] = -1 if layer in network.frozen else limit
        self._frozen = [network.layout.spans[layer] for layer in network.frozen]
        self._is_bias = np.zeros(len(self._weights), np.bool_)
        for biases in network.layout.biases(self._is_bias):  # type: ignore[arg-type]
            biases[...] = True
        self._has_biases = network.layout.has_biases

    def start_run(self) -> None:
        self._collected *= self._momentum

    def collect(self, gradient: Floats) -> None:
        for span in self._frozen:
            gradient[span] = 0
        self._collected -= gradient

    def update(self, rate: float, samples: int, updates: int) -> None:
        """Move each non-zero weight whose collected gradient is small enough. Biases start at zero, and do move."""
        movable = self._weights != 0
        if self._has_biases:
            movable |= self._is_bias
        movable &= np.square(self._collected) <= self._limits / np.float32(samples + 1)
        used = self._collected * movable
        self._weights += np.float32(rate) * used
        self._collected -= np.float32(1 - self._momentum) * used
        if updates % 32 == 0:
            flush_tiny(self._collected)
