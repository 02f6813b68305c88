"""Update rules: each turns a gradient into a step. All buffers share one layout, so a rule is a pass over vectors."""

import math

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.buffers import constant
from goodgame.engine.network import Network
from goodgame.engine.settings import Settings

ADAM_DECAY = constant(0.999)
ADAM_EPSILON = constant(1e-8 / math.sqrt(0.001))
PIECE = 51_200
"""Parameters updated at a time, so that a rule's many passes find them in the cache."""


def sgd(weights: Floats, gradient: Floats, moments: list[Floats], rate: float, momentum: Floats, updates: int) -> None:
    (velocity,) = moments
    velocity *= momentum
    velocity += gradient
    weights -= np.multiply(velocity, rate, out=gradient)


def adam(weights: Floats, gradient: Floats, moments: list[Floats], rate: float, momentum: Floats, updates: int) -> None:
    """Kingma and Ba's rule. The moments are decaying sums; the factors that make them averages go into the rate."""
    mean, square = moments
    mean *= momentum
    mean += gradient
    square *= ADAM_DECAY
    square += np.square(gradient, out=gradient)
    step = np.sqrt(square, out=gradient)
    step += ADAM_EPSILON
    np.divide(mean, step, out=step)
    step *= rate * math.sqrt(_terms(float(ADAM_DECAY), updates)) / _terms(float(momentum), updates)
    weights -= step


def _terms(decay: float, updates: int) -> float:
    """1 + decay + decay² + …: how many gradients' worth a decaying sum holds."""
    return (1 - decay**updates) / (1 - decay)


RULES = {"sgd": sgd, "adam": adam}


class Optimizer:
    """Applies SGD or Adam to the layers of a network that are not frozen."""

    def __init__(self, network: Network, gradient: Floats, moments: Floats, settings: Settings) -> None:
        self._rule = RULES[settings.optimizer]
        self._settings = settings
        self._momentum = constant(settings.momentum)
        awake = _awake(network) if network.muted else None
        self._pieces = [
            (network.parameters[at], gradient[at], list(moments[:, at]), 1.0 if awake is None else awake[at])
            for at in trainable_pieces(network)
        ]

    def update(self, rate: float, updates: int) -> None:
        """Make step number `updates`, counted from 1. It uses up the gradient."""
        settings = self._settings
        length = self._gradient_length() if settings.clip else 0.0
        for weights, gradient, moments, awake in self._pieces:
            if length > settings.clip:
                gradient *= settings.clip / length
            if settings.weight_decay:
                weights *= 1 - min(1.0, rate * settings.weight_decay) * awake
            self._rule(weights, gradient, moments, rate, self._momentum, updates)
            if updates % 128 == 0:
                for row in moments:
                    flush_tiny(row)

    def _gradient_length(self) -> float:
        return math.sqrt(sum([float(gradient.dot(gradient)) for _, gradient, _, _ in self._pieces]))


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


def trainable_pieces(network: Network) -> list[slice]:
    stretches: list[slice] = []
    for layer, span in enumerate(network.layout.spans):
        if layer not in network.frozen:
            joins = stretches and stretches[-1].stop == span.start
            stretches.append(slice(stretches.pop().start, span.stop) if joins else span)
    return [slice(at, min(at + PIECE, each.stop)) for each in stretches for at in range(each.start, each.stop, PIECE)]
