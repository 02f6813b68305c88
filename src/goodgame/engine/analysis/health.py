"""How each layer is doing: its weights, how many of its neurons work, and how hard training pulls at it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from goodgame.engine.analysis.layers import by_unit, chunks, layer_name
from goodgame.engine.analysis.tabular import Table, Tabular
from goodgame.engine.analysis.usefulness import dead_neurons
from goodgame.engine.arrays import Bools, Floats, Ints
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.engine.samples import NO_CLASS, Samples, as_floats

NEARLY_OFF = 0.03
"""With a smaller share of its neurons active, a layer passes on next to nothing."""
BINS = 41
"""Odd, so that zero is the middle of a bin."""


@dataclass(frozen=True, eq=False)
class LayerHealth:
    name: str
    histogram: Ints
    """How many incoming weights fall in each of BINS equal bins from −`reach` to `reach`."""
    reach: float
    spread: float
    """The weights' standard deviation."""
    gradient: float
    """The length of the mean loss's gradient at this layer's parameters; NaN without labels."""
    firing: Floats
    """For each hidden neuron, the share of the samples (and of a filter's spots) on which it fires."""
    dead: Bools
    """For each hidden neuron, whether it gives every sample the same output."""
    is_off: bool
    """Whether all its neurons are dead or muted, so that nothing gets through."""
    values: int
    """How many it works out for a sample: one for each neuron, or a map for each filter."""

    @property
    def active(self) -> float:
        """The share of its neurons that fire on an average sample."""
        return float(self.firing.mean()) if len(self.firing) else float("nan")

    @property
    def is_nearly_off(self) -> bool:
        """Whether most samples make hardly one of its neurons fire."""
        return self.active < NEARLY_OFF and self.active * self.values < 1


@dataclass(frozen=True, eq=False, repr=False)
class Health(Tabular):
    layers: dict[int, LayerHealth]
    """By layer number, from 1."""
    samples: int

    def table(self) -> Table:
        header = ("layer", "active share", "dead share", "gradient", "weight spread", "largest weight")
        return header, map(_row, self.layers.values())

    def histograms(self) -> Table:
        rows: Iterator[Sequence[object]] = (
            (layer.name, layer.reach * (2 * place / BINS - 1), layer.reach * (2 * (place + 1) / BINS - 1), count)
            for layer in self.layers.values()
            for place, count in enumerate(layer.histogram.tolist())
        )
        return ("layer", "from", "to", "weights"), rows


def health(network: Network, samples: Samples) -> Health:
    """Judged on training samples."""
    dead = frozenset(dead_neurons(network, samples))
    firing, gradient = _firing_and_gradient(network, samples)
    layers = {}
    for layer, (weights, ids) in enumerate(zip(network.weights, [*network.ids, ()], strict=True), start=1):
        reach = float(max(weights.max(), -weights.min()))
        layers[layer] = LayerHealth(
            layer_name(network, layer),
            np.histogram(weights, BINS, (-(reach or 1), reach or 1))[0],
            reach,
            float(weights.std()),
            float(np.linalg.norm(gradient[network.layout.spans[layer - 1]])),
            firing[layer - 1] if ids else np.empty(0, np.float32),
            np.array([neuron in dead for neuron in ids], np.bool_),
            bool(ids) and (dead | network.muted).issuperset(ids),
            math.prod(network.layout.weighted[layer - 1].outgoing),
        )
    return Health(layers, len(samples))


def _firing_and_gradient(network: Network, samples: Samples) -> tuple[list[Floats], Floats]:
    pieces = chunks(network, len(samples))
    passes, labels = Passes(network, pieces[0].stop), samples.labels_for(network.classes)
    firing = [np.zeros(size, np.float32) for size in network.sizes[1:-1]]
    gradient = np.zeros(network.layout.count, np.float32)
    for rows in pieces:
        outputs = passes.forward(as_floats(samples.inputs[rows]))
        for layer, counts in enumerate(firing, start=1):
            fires = (by_unit(network, layer, passes.layers[layer - 1].sums) > 0).mean(axis=2).sum(axis=0)
            counts += fires * [unit not in network.muted for unit in network.ids[layer - 1]]
        targets = samples.select(rows).targets_for(network)
        gradient += passes.gradient(passes.backward((outputs - targets) * (labels[rows, None] != NO_CLASS)))
    gradient /= int(np.count_nonzero(labels != NO_CLASS)) or np.nan
    return [counts / np.float32(len(samples)) for counts in firing], gradient


def _row(layer: LayerHealth) -> Sequence[object]:
    shares = (layer.active, float(layer.dead.mean())) if len(layer.dead) else ("", "")
    return layer.name, *shares, "" if np.isnan(layer.gradient) else layer.gradient, layer.spread, layer.reach
