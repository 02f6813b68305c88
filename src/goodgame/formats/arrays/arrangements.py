"""The ways in which a file's matrices and vectors could form one chain of dense layers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

from goodgame.engine.arrays import Floats
from goodgame.formats.arrays.batch_norm import BatchNorm, folded, placed, placings
from goodgame.formats.arrays.orders import NamedLayer, biases_of, orders, with_biases
from goodgame.formats.arrays.outline import Outline, modules_between
from goodgame.formats.inference.records import Inference, Topic
from goodgame.formats.partial import Arrangement, imported_network

MAX_ORDERS = 6
MAX_ARRANGEMENTS = 16
MAX_PARAMETERS_HELD = 50_000_000
"""Each arrangement has its own copy of the parameters, so large networks get fewer arrangements."""


@dataclass(frozen=True, eq=False)
class _Chain:
    names: list[str]
    weights: list[Floats]
    biases: list[Floats]
    inferences: tuple[Inference, ...]

    @property
    def sizes(self) -> list[int]:
        return [len(self.weights[0]), *(matrix.shape[1] for matrix in self.weights)]


def arrangements(
    layers: list[NamedLayer], spare_biases: Sequence[Floats], norms: list[BatchNorm], outline: Outline
) -> list[Arrangement]:
    """Every order, orientation and place of batch normalisation that the shapes allow, the likeliest first."""
    names = [layer.name for layer in layers]
    # Without biases, a chain also fits backwards; but networks narrow towards their outputs.
    chains = sorted(
        _chains(layers, spare_biases), key=lambda each: (each.names != names, each.sizes[0] < each.sizes[-1])
    )
    count = min(MAX_ARRANGEMENTS, max(2, MAX_PARAMETERS_HELD // sum(layer.weights.size for layer in layers)))
    return list(islice((each for chain in chains for each in _arranged(chain, norms, outline)), count))


def _chains(layers: list[NamedLayer], spare_biases: Sequence[Floats]) -> Iterator[_Chain]:
    has_biases = bool(spare_biases) or any(layer.bias is not None for layer in layers)
    # Some people keep their biases as one more row of each matrix, for an input that is always 1.
    for extra_row, is_turned in product((0,) if has_biases else (0, 1), (False, True)):
        oriented = [replace(layer, weights=layer.weights.T) if is_turned else layer for layer in layers]
        for order in islice(orders(oriented, extra_row), MAX_ORDERS):
            names, matrices = [layer.name for layer in order], [layer.weights.T for layer in order]
            inferences = (Inference(Topic.LAYER_ORDER, tuple(names)),) if order != oriented else ()
            if not extra_row and (biased := with_biases(order, spare_biases)):
                yield _Chain(names, matrices, biases_of(biased) if has_biases else [], inferences)
            elif extra_row and min(map(len, matrices)) > 1:
                for row, rest, which in [(0, slice(1, None), "first"), (-1, slice(-1), "last")]:
                    weights, rows = [each[rest] for each in matrices], [each[row] for each in matrices]
                    yield _Chain(names, weights, rows, (*inferences, Inference(Topic.BIASES, (which,))))


def _arranged(chain: _Chain, norms: list[BatchNorm], outline: Outline) -> Iterator[Arrangement]:
    activations = outline.likely_activations([gap != 0 for gap in modules_between(chain.names)])
    for places in placings(norms, chain.names, chain.sizes):
        weights, biases = folded(chain.weights, chain.biases, norms, places)
        inferences = (*chain.inferences, placed(places)) if places else chain.inferences
        yield Arrangement(imported_network(weights, biases, activations, None), inferences)
