"""What the last layer does with its sums, and the loss that goes with it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.layers.activations import HALF, Activation, linear, sigmoid, sigmoid_slope
from goodgame.engine.speed.buffers import constant, row_totals

TINY = constant(1.2e-38)
SAFE_EXPONENT = 60


@dataclass(frozen=True)
class Output(Activation):
    """Its `slope` turns `outputs - targets` into the slope of the loss at each sum."""

    loss: Callable[[Floats, Floats], Floats] = field(kw_only=True)
    """The loss of each sample, from (outputs, targets)."""


def softmax(sums: Floats) -> Floats:
    if sums.size and (sums.item(sums.argmax()) > SAFE_EXPONENT or sums.item(sums.argmin()) < -SAFE_EXPONENT):
        sums = sums - sums.max(axis=1, keepdims=True)  # changes no result, and keeps exp from overflowing
    shares: Floats = np.exp(sums)
    shares /= row_totals(shares)
    return shares


def cross_entropy(outputs: Floats, targets: Floats) -> Floats:
    losses: Floats = -np.vecdot(targets, np.log(np.maximum(outputs, TINY)))
    return losses


def squared_error(outputs: Floats, targets: Floats) -> Floats:
    losses: Floats = HALF * np.square(outputs - targets).sum(axis=1)
    return losses


OUTPUTS = {
    # The slopes of softmax and cross-entropy cancel, leaving `outputs - targets` as it is.
    "softmax": Output("Softmax", softmax, None, loss=cross_entropy),
    "sigmoid": Output("Sigmoid", sigmoid, sigmoid_slope, loss=squared_error),
    "linear": Output("Linear", linear, None, loss=squared_error),
}


def in_units(mean: Floats, spread: Floats) -> Output:
    """Linear outputs in a table's own units. The loss counts in spreads, so that prices learn as fractions do."""
    return Output(
        "Linear",
        lambda sums: mean + sums * spread,
        lambda outputs: np.reciprocal(spread),
        loss=lambda outputs, targets: squared_error(outputs / spread, targets / spread),
    )
