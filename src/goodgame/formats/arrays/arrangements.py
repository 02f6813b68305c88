"""The ways in which a file's matrices and vectors could form one chain of dense layers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.formats.partial import Arrangement, some

MAX_ORDERS = 6
MAX_SEARCH_STEPS = 2000


@dataclass(frozen=True, eq=False)
class NamedLayer:
    name: str
    matrix: Floats
    """As it is in the file, which may be either way round."""
    bias: Floats | None = None


@dataclass(frozen=True, eq=False)
class BatchNorm:
    """Batch normalisation, which outside training is `x * scale + shift`."""

    scale: Floats
    shift: Floats


def chains(layers: list[NamedLayer], spare_biases: Sequence[Floats], norms: list[BatchNorm]) -> list[Arrangement]:
    """Every order and orientation in which the shapes fit, with the order of the names first."""
    found: list[tuple[bool, Arrangement]] = []
    has_biases = bool(spare_biases) or any(layer.bias is not None for layer in layers)
    # Some keep their biases as one more row of each matrix, for an input that is always 1.
    for extra_row, turned in product((0,) if has_biases else (0, 1), (True, False)):
        oriented = [replace(layer, matrix=layer.matrix.T) if turned else layer for layer in layers]
        for order in islice(_orders(oriented, extra_row), MAX_ORDERS):
            shuffled = order != oriented
            note = f"The layers are taken in the order {some([layer.name for layer in order])}." if shuffled else ""
            weights = [layer.matrix for layer in order]
            if extra_row:
                found += [(shuffled, chain) for chain in _with_bias_rows(weights, note)]
            elif (biases := _biases(order, spare_biases)) is not None:
                found.append((shuffled, Arrangement(weights, biases if has_biases else (), note)))
    # Without biases, a chain also fits backwards; but networks narrow towards their outputs.
    found.sort(key=lambda each: (each[0], each[1].ends[0] < each[1].ends[1]))
    return [each for _, chain in found for each in _with_norms(chain, norms)]


def _orders(layers: list[NamedLayer], extra_row: int) -> Iterator[list[NamedLayer]]:
    unfinished: list[list[NamedLayer]] = [[]]
    for _ in range(MAX_SEARCH_STEPS):
        if not unfinished:
            return
        order = unfinished.pop()
        if len(order) == len(layers):
            yield order
        used = set(order)
        fitting = (each for each in layers if not order or len(each.matrix) == order[-1].matrix.shape[1] + extra_row)
        unfinished += reversed([[*order, layer] for layer in fitting if layer not in used])


def _biases(order: list[NamedLayer], spare_biases: Sequence[Floats]) -> list[Floats] | None:
    """A layer without biases of its own name takes the next spare ones of its size. None if any do not fit."""
    spare, biases = list(spare_biases), []
    for layer in order:
        bias, size = layer.bias, layer.matrix.shape[1]
        if bias is None:
            sizes = [len(each) for each in spare]
            bias = spare.pop(sizes.index(size)) if size in sizes else np.zeros(size, np.float32)
        if len(bias) != size:
            return None
        biases.append(bias)
    return None if spare else biases


def _with_bias_rows(matrices: list[Floats], note: str) -> Iterator[Arrangement]:
    if min(map(len, matrices)) > 1:
        for row, rest, which in [(0, slice(1, None), "first"), (-1, slice(-1), "last")]:
            told = f"{note} Each neuron's {which} weight is taken as its bias.".strip()
            yield Arrangement([matrix[rest] for matrix in matrices], [matrix[row] for matrix in matrices], told)


def _with_norms(chain: Arrangement, norms: list[BatchNorm]) -> Iterator[Arrangement]:
    """The chain with batch normalisation folded in: before each activation, and after it."""
    if not norms:
        yield chain
        return
    for before in (True, False):
        weights, waiting = list(chain.weights), list(norms)
        biases = list(chain.biases) or [np.zeros_like(matrix[0]) for matrix in weights]
        for layer, size in enumerate([chain.ends[0], *(matrix.shape[1] for matrix in weights)]):
            if not waiting or len(waiting[0].scale) != size:
                continue
            norm = waiting.pop(0)
            if layer == len(weights) or (before and layer > 0):
                weights[layer - 1] = weights[layer - 1] * norm.scale
                biases[layer - 1] = biases[layer - 1] * norm.scale + norm.shift
            else:
                biases[layer] = biases[layer] + norm.shift @ weights[layer]
                weights[layer] = weights[layer] * norm.scale[:, None]
        if not waiting:
            note = f"Batch normalisation {'before' if before else 'after'} the activations is folded into the weights."
            yield Arrangement(weights, biases, f"{chain.note} {note}".strip())
