"""The ways in which a file's matrices and vectors could form one chain of dense layers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise, product

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.formats.arrays.batch_norm import BatchNorm, folded, placed, placings, sequential_place
from goodgame.formats.inference.records import Inference, Topic
from goodgame.formats.partial import Arrangement, imported_network

MAX_ORDERS = 6
MAX_SEARCH_STEPS = 2000
MAX_ARRANGEMENTS = 16
MAX_PARAMETERS_HELD = 50_000_000
"""Each arrangement has its own copy of the parameters, so large networks get fewer arrangements."""


@dataclass(frozen=True, eq=False)
class NamedLayer:
    name: str
    matrix: Floats
    """As it is in the file, which may be either way round."""
    bias: Floats | None = None


@dataclass(frozen=True, eq=False)
class _Chain:
    names: list[str]
    weights: list[Floats]
    biases: list[Floats]
    inferences: tuple[Inference, ...]

    @property
    def sizes(self) -> list[int]:
        return [len(self.weights[0]), *(matrix.shape[1] for matrix in self.weights)]


def arrangements(layers: list[NamedLayer], spare_biases: Sequence[Floats], norms: list[BatchNorm]) -> list[Arrangement]:
    """Every order, orientation and place of batch normalisation that the shapes allow, the likeliest first."""
    names = [layer.name for layer in layers]
    # Without biases, a chain also fits backwards; but networks narrow towards their outputs.
    chains = sorted(
        _chains(layers, spare_biases), key=lambda each: (each.names != names, each.sizes[0] < each.sizes[-1])
    )
    count = min(MAX_ARRANGEMENTS, max(2, MAX_PARAMETERS_HELD // sum(layer.matrix.size for layer in layers)))
    return list(islice((each for chain in chains for each in _arranged(chain, norms)), count))


def _chains(layers: list[NamedLayer], spare_biases: Sequence[Floats]) -> Iterator[_Chain]:
    has_biases = bool(spare_biases) or any(layer.bias is not None for layer in layers)
    # Some people keep their biases as one more row of each matrix, for an input that is always 1.
    for extra_row, turned in product((0,) if has_biases else (0, 1), (True, False)):
        oriented = [replace(layer, matrix=layer.matrix.T) if turned else layer for layer in layers]
        for order in islice(_orders(oriented, extra_row), MAX_ORDERS):
            names, matrices = [layer.name for layer in order], [layer.matrix for layer in order]
            inferences = (Inference(Topic.LAYER_ORDER, tuple(names)),) if order != oriented else ()
            if not extra_row and (biases := _biases(order, spare_biases)) is not None:
                yield _Chain(names, matrices, biases if has_biases else [], inferences)
            elif extra_row and min(map(len, matrices)) > 1:
                for row, rest, which in [(0, slice(1, None), "first"), (-1, slice(-1), "last")]:
                    weights, rows = [each[rest] for each in matrices], [each[row] for each in matrices]
                    yield _Chain(names, weights, rows, (*inferences, Inference(Topic.BIASES, (which,))))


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


def _arranged(chain: _Chain, norms: list[BatchNorm]) -> Iterator[Arrangement]:
    for places in placings(norms, chain.names, chain.sizes):
        weights, biases = folded(chain.weights, chain.biases, norms, places)
        inferences = (*chain.inferences, placed(places)) if places else chain.inferences
        yield Arrangement(imported_network(weights, biases, _usual_activations(chain.names), None), inferences)


def _usual_activations(names: Sequence[str]) -> list[str]:
    """ReLU, except between two layers of an `nn.Sequential` whose indices leave no room for an activation."""
    places = pairwise(map(sequential_place, names))
    gaps = [second[1] - first[1] if first and second and first[0] == second[0] else 0 for first, second in places]
    # If no indices are left out at all, the layers are in a plain list, and the activations are in the code.
    return ["linear" if gap == 1 < max(gaps) else "relu" for gap in gaps]
