"""What a neuron does with its sum: each function beside its derivative.

All of them work in place. A derivative is written in terms of the neuron's output, which the forward pass has kept.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.speed.buffers import constant

HALF, ONE, LEAK, TINY = map(constant, (0.5, 1, 0.01, 1.2e-38))
SAFE_EXPONENT = 60
_ZEROS = np.zeros(2**20, np.float32)


@dataclass(frozen=True)
class Activation:
    apply: Callable[[Floats], None]
    """Turn sums into outputs."""
    chain: Callable[[Floats, Floats], None]
    """Multiply errors by the slope at these outputs: one link of the chain rule."""


def relu(sums: Floats) -> None:
    np.maximum(sums, _zeros(sums.shape), out=sums)


@lru_cache(maxsize=256)
def _zeros(shape: tuple[int, ...]) -> Floats:
    """NumPy takes a maximum several times as fast against as many zeros as against a single one."""
    count = math.prod(shape)
    return _ZEROS[:count].reshape(shape) if count <= len(_ZEROS) else _ZEROS[0, ...]


def relu_chain(errors: Floats, outputs: Floats) -> None:
    errors *= np.sign(outputs)


def leaky_relu(sums: Floats) -> None:
    np.maximum(sums, LEAK * sums, out=sums)


def leaky_relu_chain(errors: Floats, outputs: Floats) -> None:
    errors *= np.maximum(np.sign(outputs), LEAK)


def sigmoid(sums: Floats) -> None:
    # 1 / (1 + exp(-x)), written with tanh, which cannot overflow.
    sums *= HALF
    np.tanh(sums, out=sums)
    sums *= HALF
    sums += HALF


def sigmoid_chain(errors: Floats, outputs: Floats) -> None:
    errors *= outputs * (ONE - outputs)


def tanh(sums: Floats) -> None:
    np.tanh(sums, out=sums)


def tanh_chain(errors: Floats, outputs: Floats) -> None:
    errors *= ONE - outputs * outputs


def linear(sums: Floats) -> None:
    """The sum is the output."""


def linear_chain(errors: Floats, outputs: Floats) -> None:
    """The slope is 1."""


ACTIVATIONS = {
    "relu": Activation(relu, relu_chain),
    "leaky_relu": Activation(leaky_relu, leaky_relu_chain),
    "sigmoid": Activation(sigmoid, sigmoid_chain),
    "tanh": Activation(tanh, tanh_chain),
    "linear": Activation(linear, linear_chain),
}


@dataclass(frozen=True)
class Output(Activation):
    """The last layer with its loss. `chain` turns `outputs - targets` into the loss's slope at each sum."""

    loss: Callable[[Floats, Floats], Floats]
    """The loss of each sample, from (outputs, targets)."""


def softmax(sums: Floats) -> None:
    if sums.size and (sums.item(sums.argmax()) > SAFE_EXPONENT or sums.item(sums.argmin()) < -SAFE_EXPONENT):
        sums -= sums.max(axis=1, keepdims=True)  # changes no result, and keeps exp from overflowing
    np.exp(sums, sums)
    sums /= sums.dot(_totalling(sums.shape[1]))


@lru_cache(maxsize=16)
def _totalling(size: int) -> Floats:
    """A product with this gives each sample's total: in every column if they are few, which is quicker to divide by."""
    return np.ones((size, size if size <= 16 else 1), np.float32)


def cross_entropy(outputs: Floats, targets: Floats) -> Floats:
    losses: Floats = -np.vecdot(targets, np.log(np.maximum(outputs, TINY)))
    return losses


def squared_error(outputs: Floats, targets: Floats) -> Floats:
    losses: Floats = HALF * np.square(outputs - targets).sum(axis=1)
    return losses


OUTPUTS = {
    # The slopes of softmax and cross-entropy cancel, leaving `outputs - targets` as it is.
    "softmax": Output(softmax, linear_chain, cross_entropy),
    "sigmoid": Output(sigmoid, sigmoid_chain, squared_error),
    "linear": Output(linear, linear_chain, squared_error),
}


def in_units(mean: Floats, spread: Floats) -> Output:
    """Linear outputs in a table's own units. The loss counts in spreads, so that prices learn as fractions do."""

    def apply(sums: Floats) -> None:
        sums *= spread
        sums += mean

    def chain(errors: Floats, outputs: Floats) -> None:
        errors /= spread

    return Output(apply, chain, lambda outputs, targets: squared_error(outputs / spread, targets / spread))
