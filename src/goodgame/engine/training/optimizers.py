"""Update rules: each turns a gradient into a step. All buffers share one layout, so a rule is a pass over vectors."""

import math
from functools import partial
from itertools import pairwise

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.engine.settings import Settings
from goodgame.engine.speed.buffers import constant
from goodgame.engine.speed.threads import together

ADAM_DECAY = 0.999
_DECAY, _EPSILON = constant(ADAM_DECAY), constant(1e-8 / math.sqrt(1 - ADAM_DECAY))
PIECE = 262_144
"""Parameters updated at a time: few enough for the cache, and enough that threads seldom wait for the interpreter."""

_Piece = tuple[Floats, Floats, list[Floats], Floats | float]


def sgd(weights: Floats, gradient: Floats, moments: list[Floats], rate: Floats, momentum: Floats) -> None:
    (velocity,) = moments
    velocity *= momentum
    velocity += gradient
    weights -= np.multiply(velocity, rate, gradient)


def adam(weights: Floats, gradient: Floats, moments: list[Floats], rate: Floats, momentum: Floats) -> None:
    """Kingma and Ba's rule, with moments that are decaying sums. The rate must include `adam_correction`."""
    mean, square = moments
    mean *= momentum
    mean += gradient
    square *= _DECAY
    square += np.multiply(gradient, gradient, gradient)
    step = np.sqrt(square, gradient)
    step += _EPSILON
    np.divide(mean, step, step)
    step *= rate
    weights -= step


def adam_correction(momentum: float, number: int) -> float:
    """What makes averages of the two sums, which hold 1 + decay + decay² + … gradients' worth."""
    return math.sqrt((1 - ADAM_DECAY**number) / (1 - ADAM_DECAY)) / ((1 - momentum**number) / (1 - momentum))


class Optimizer:
    """Applies SGD or Adam to the layers of a network that are not frozen. Each core has its share of them."""

    def __init__(self, passes: Passes, moments: Floats, settings: Settings) -> None:
        self._passes = passes
        self._rule = adam if settings.optimizer == "adam" else sgd
        self._settings = settings
        self._momentum = constant(settings.momentum)
        network = passes.network
        awake = _awake(network) if network.muted else None
        self._shares: list[list[_Piece]] = [
            [
                (network.parameters[at], passes.gradient[at], list(moments[:, at]), 1.0 if awake is None else awake[at])
                for at in pieces
            ]
            for pieces in _trainable_shares(network, passes.bands)
        ]
        self._measures = [partial(self._measure, core) for core in range(len(self._shares))]
        self._updates = [partial(self._update, share) for share in self._shares]
        # What the cores need to know of the present step.
        self._squared_lengths = [0.0] * len(self._shares)
        self._rate, self._clipping, self._decay, self._flushes = np.zeros((), np.float32), 1.0, 0.0, False

    def step(self, errors: Floats, rate: float, number: int) -> None:
        """Send the errors of the last forward pass backward, and make step `number`, counted from 1."""
        settings = self._settings
        self._rate[()] = rate * adam_correction(settings.momentum, number) if self._rule is adam else rate
        self._decay, self._flushes = min(1.0, rate * settings.weight_decay), number % 128 == 0
        if settings.clip:  # no core can begin until the whole gradient's length is known
            self._passes.backward(errors, settings.centring, then=self._measures)
            self._clipping = settings.clip / max(math.sqrt(sum(self._squared_lengths)), settings.clip)
            together(self._updates)
        else:
            self._passes.backward(errors, settings.centring, then=self._updates)

    def _measure(self, core: int) -> None:
        self._squared_lengths[core] = sum([float(gradient.dot(gradient)) for _, gradient, _, _ in self._shares[core]])

    def _update(self, share: list[_Piece]) -> None:
        for weights, gradient, moments, awake in share:
            if self._clipping < 1:
                gradient *= self._clipping
            if self._decay:
                weights *= 1 - self._decay * awake
            self._rule(weights, gradient, moments, self._rate, self._momentum)
            if self._flushes:
                for row in moments:
                    flush_tiny(row)


def _awake(network: Network) -> Floats:
    """1 for each parameter, but 0 for those of a muted neuron, which must not waste away while it cannot learn."""
    awake = np.ones_like(network.parameters)
    blocks = network.layout.blocks(awake)
    for layer, index in map(network.locate, network.muted):
        blocks[layer - 1][:, index] = blocks[layer][index] = 0
    return awake


def flush_tiny(moments: Floats) -> None:
    """Momentum that only decays would become denormal numbers, which some processors work on very slowly."""
    moments *= np.abs(moments) > 1e-25


def _trainable_shares(network: Network, bands: list[list[slice]]) -> list[list[slice]]:
    """The pieces of the buffer that each core updates: its band of each layer. Biases go with the last band."""
    shares: list[list[slice]] = [[] for _ in max(bands, key=len)]
    for layer, (span, rows) in enumerate(zip(network.layout.spans, bands, strict=True)):
        if layer not in network.frozen:
            starts = [span.start + band.start * network.sizes[layer + 1] for band in rows]
            for share, (start, stop) in zip(shares, pairwise([*starts, span.stop]), strict=False):
                share.append(slice(share.pop().start if share and share[-1].stop == start else start, stop))
    return [[piece for stretch in share for piece in _pieces(stretch)] for share in shares]


def _pieces(stretch: slice) -> list[slice]:
    return [slice(at, min(at + PIECE, stretch.stop)) for at in range(stretch.start, stretch.stop, PIECE)]
