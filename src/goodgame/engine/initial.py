"""The weights that a network starts with."""

import math

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.layout import Layout

DEEP = 7
"""Hidden layers from which plain Glorot weights train poorly."""
DEEP_NOISE = 0.2


def glorot_limit(inputs: int, outputs: int) -> float:
    """Weights within this limit keep signals and errors about the same size from layer to layer."""
    return math.sqrt(6 / (inputs + outputs))


def initial_parameters(layout: Layout, method: str, seed: int) -> Floats:
    """`glorot` and `classic` draw within the Glorot limit and zero the biases; `uniform` draws all from −1 to 1.

    Each random layer scrambles and weakens its signal, and after twenty there is nothing left to learn from. So in
    a deep network, `glorot` starts each hidden layer after the second as a slightly noisy copy of the one before.
    """
    if method == "classic":
        draws = _classic_draws(seed, layout.count)
    else:
        draws = np.random.default_rng(seed).random(layout.count, np.float32)
    if method == "uniform":
        return 2 * draws - 1
    for weights in layout.weights(draws):
        limit = np.float32(glorot_limit(*weights.shape))
        weights[...] = 2 * limit * weights - limit
    if method == "glorot" and len(layout.sizes) - 2 - layout.convolutions >= DEEP:
        for weights in layout.weights(draws)[layout.convolutions + 2 : -1]:
            weights[...] = np.eye(*weights.shape) + DEEP_NOISE * weights
    for biases in layout.biases(draws):
        biases[...] = 0
    return draws


def _classic_draws(seed: int, count: int) -> Floats:
    """The 2020 generator. It falls into a cycle within some thousands of draws, so one lap is all there is to make."""
    state = np.float32(seed + 0.5)
    positions: dict[float, int] = {}
    while len(positions) < count:
        state = np.float32(1000 * math.sin(state) % 1)
        if float(state) in positions:
            break
        positions[float(state)] = len(positions)
    draws = np.array(list(positions), np.float32)
    cycle = draws[positions[float(state)] :]
    return np.concatenate([draws, np.resize(cycle, count - len(draws))])
