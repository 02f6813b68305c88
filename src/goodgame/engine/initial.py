"""The weights that a network starts with."""

import math

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.layout import Layout


def glorot_limit(inputs: int, outputs: int) -> float:
    """Weights within this limit keep signals and errors about the same size from layer to layer."""
    return math.sqrt(6 / (inputs + outputs))


def initial_parameters(layout: Layout, method: str, seed: int, activation: str = "relu") -> Floats:
    """`glorot` and `classic` draw within the Glorot limit and zero the biases; `uniform` draws all from −1 to 1.

    A ReLU passes on only half of its signal's power. Two such layers do no harm, but after twenty there is nothing
    left to learn from, so `glorot` makes up for the loss from the third hidden layer on.
    """
    if method == "classic":
        draws = _classic_draws(seed, layout.count)
    else:
        draws = np.random.default_rng(seed).random(layout.count, np.float32)
    if method == "uniform":
        return 2 * draws - 1
    rectified = method == "glorot" and activation in ("relu", "leaky_relu")
    for layer, weights in enumerate(layout.weights(draws)):
        gain = math.sqrt(2) if rectified and 2 <= layer < len(layout.sizes) - 2 else 1
        limit = np.float32(gain * glorot_limit(*weights.shape))
        weights[...] = 2 * limit * weights - limit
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
