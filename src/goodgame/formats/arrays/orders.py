"""Putting a file's layers in an order in which each can take what the one before it gives."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from goodgame.engine.arrays import Floats

GREY_OR_COLOUR = (1, 3)
MAX_SEARCH_STEPS = 2000


@dataclass(frozen=True, eq=False)
class NamedLayer:
    name: str
    weights: Floats
    """A file may have their axes in any order. The functions here need (neurons, inputs) or (filters, maps, …)."""
    bias: Floats | None = None

    @property
    def is_untrained(self) -> bool:
        """Whether its weights still fill the range in which PyTorch starts them, and none has left it."""
        limit, highest = 1 / math.sqrt(self.weights[0].size), float(np.abs(self.weights).max())
        return limit * (1 - 10 / self.weights.size) <= highest <= limit * 1.00001 and self.name.endswith(".weight")


def orders(layers: Sequence[NamedLayer], extra_inputs: int = 0) -> Iterator[list[NamedLayer]]:
    """The file's own order comes first. A dense layer takes `extra_inputs` more values than it is given."""
    unfinished: list[list[NamedLayer]] = [[]]
    for _ in range(MAX_SEARCH_STEPS):
        if not unfinished:
            return
        order = unfinished.pop()
        if len(order) == len(layers):
            yield order
        used = set(order)
        fitting = [each for each in layers if each not in used and _follows(order, each.weights, extra_inputs)]
        unfinished += ([*order, each] for each in reversed(fitting))


def _follows(order: list[NamedLayer], weights: Floats, extra_inputs: int) -> bool:
    if not order:
        return weights.ndim == 2 or weights.shape[1] in GREY_OR_COLOUR
    before = order[-1].weights
    if before.ndim == weights.ndim:
        return bool(weights.shape[1] == len(before) + extra_inputs)
    return before.ndim == 4 and weights.shape[1] % len(before) == 0


def with_biases(order: Sequence[NamedLayer], spare_biases: Sequence[Floats]) -> list[NamedLayer] | None:
    """A layer without biases of its own name takes the next spare ones of its size. None if any do not fit."""
    spare, layers = list(spare_biases), []
    for layer in order:
        sizes = [len(each) for each in spare]
        if layer.bias is None and len(layer.weights) in sizes:
            layer = replace(layer, bias=spare.pop(sizes.index(len(layer.weights))))
        layers.append(layer)
    fits = all(layer.bias is None or len(layer.bias) == len(layer.weights) for layer in layers)
    return layers if fits and not spare else None


def biases_of(layers: Sequence[NamedLayer]) -> list[Floats]:
    """Zeros stand in where a layer has none."""
    return [np.zeros(len(each.weights), np.float32) if each.bias is None else each.bias for each in layers]
