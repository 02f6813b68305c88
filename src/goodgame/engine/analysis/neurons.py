"""One neuron: its sum for a sample, and what it does over many samples."""

from dataclasses import dataclass, replace

import numpy as np

from goodgame.engine.analysis.layers import by_unit, check_place, chunks
from goodgame.engine.analysis.maps import patches_at, strongest_spot
from goodgame.engine.analysis.tabular import Table, Tabular
from goodgame.engine.arrays import Bools, Floats, Ints
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes, forward_pass, neuron_values
from goodgame.engine.samples import Samples, as_floats
from goodgame.engine.scoring import score_outputs

FAVOURITES = 10
NEGLIGIBLE = 1e-6
"""A term below this share of the largest is lost in rounding."""


@dataclass(frozen=True, eq=False, repr=False)
class Terms(Tabular):
    """A neuron's sum, written out. The arrays have one entry for each of its weights."""

    inputs: Floats
    weights: Floats
    bias: float | None

    @property
    def contributions(self) -> Floats:
        return self.inputs * self.weights

    @property
    def total(self) -> float:
        return float(self.contributions.sum(dtype=np.float64)) + (self.bias or 0.0)

    @property
    def order(self) -> Ints:
        """The sources that add anything, the largest contribution of either sign first."""
        sizes = np.abs(self.contributions)
        return np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > NEGLIGIBLE * sizes.max())]

    def table(self) -> Table:
        columns = np.stack([self.inputs, self.weights, self.contributions], axis=1)
        rows = [(source + 1, *columns[source].tolist()) for source in self.order.tolist()]
        bias = [] if self.bias is None else [("bias", 1.0, self.bias, self.bias)]
        return ("from", "input", "weight", "contribution"), [*rows, *bias]


def terms(passes: Passes, layer: int, index: int, spot: tuple[int, int] | None = None) -> Terms:
    """From the forward pass of one sample. For a filter, it is the sum at a (row, column), or else its highest."""
    check_place(passes.network, layer, index)
    each, case = passes.layers[layer - 1], 0
    if len(each.layer.outgoing) > 1:
        _, rows, columns = each.layer.outgoing
        row, column = spot or strongest_spot(passes, layer, index)[:2]
        if not (0 <= row < rows and 0 <= column < columns):
            raise GoodgameError(f"The maps of layer {layer} have rows 0 to {rows - 1} and columns 0 to {columns - 1}.")
        case = row * columns + column
    elif spot:
        raise GoodgameError(f"Layer {layer} has no filters, so it has no spots to choose from.")
    return Terms(each.weighed[case], each.weights[:, index], None if each.biases is None else float(each.biases[index]))


def dropped_neurons(passes: Passes, layer: int) -> Bools:
    """Which neurons of a dense hidden layer were silenced by dropout, for the first sample of a forward pass."""
    reader = passes.layers[layer]
    if reader.gate is None or reader.gate is reader.heard:
        return np.zeros(passes.network.sizes[layer], np.bool_)
    return np.asarray((reader.gate[0] == 0) & (reader.heard is None or reader.heard != 0))


@dataclass(frozen=True, eq=False)
class Profile:
    """A neuron over some samples. A muted one is judged as if it were heard."""

    samples: int
    firing: float
    """The share of the samples on which its sum is above zero."""
    favourites: Ints
    """The rows that make it fire most strongly, the strongest first."""
    patches: Floats | None
    """For a filter, the part of each of those pictures at which it fires most."""
    accuracy_with: float
    accuracy_without: float
    """For a regression both are R². NaN for an output, and both are NaN without labels."""


def profile(network: Network, samples: Samples, layer: int, index: int) -> Profile:
    check_place(network, layer, index)
    samples.check_fits(network)
    is_hidden = layer < len(network.sizes) - 1
    if is_hidden:
        network = replace(network, muted=network.muted - {network.ids[layer - 1][index]})
    sums, spots = np.empty(len(samples), np.float32), np.empty(len(samples), np.intp)
    heard, silenced = np.empty((2, len(samples), network.sizes[-1]), np.float32)
    rest = network.after(layer) if is_hidden else None
    for rows in chunks(network, len(samples)):
        passes = forward_pass(network, as_floats(samples.inputs[rows]))
        neurons, own = passes.neurons, by_unit(network, layer, passes.layers[layer - 1].sums)[:, index]
        sums[rows], spots[rows], heard[rows] = own.max(axis=1), own.argmax(axis=1), neurons[-1]
        if rest:
            by_unit(network, layer, neurons[layer])[:, index] = 0
            silenced[rows] = neuron_values(rest, neurons[layer])[-1]
    firing = int(np.count_nonzero(sums > 0))
    best = np.argsort(-sums, kind="stable")[: min(FAVOURITES, firing)]
    is_filter = layer <= network.layout.convolutions
    return Profile(
        len(samples),
        firing / max(1, len(samples)),
        best,
        patches_at(network.layout, layer, samples.inputs[best], spots[best]) if is_filter else None,
        score_outputs(network, samples, heard).figure,
        score_outputs(network, samples, silenced).figure if is_hidden else float("nan"),
    )
