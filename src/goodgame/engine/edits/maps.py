"""Edits of the layers that work on maps: convolution and pooling.

Such an edit changes the size of the maps after it. Each weight that reads a map then moves to the nearest new spot.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from goodgame.engine.arrays import Floats
from goodgame.engine.edits.blocks import SILENT, blocks_of, rebuilt
from goodgame.engine.initial import glorot_limit
from goodgame.engine.layers.convolution import Convolution
from goodgame.engine.layers.layer import NEW, Layer
from goodgame.engine.layers.rescaling import Rescaling
from goodgame.engine.layers.sliding import Sliding
from goodgame.engine.layout import Layout, maps_of
from goodgame.engine.learner import Learner
from goodgame.engine.tasks import one_hot

Places = list[NDArray[np.float64]]
"""Where each row, and each column, of some weights looks in the picture."""


def front_of(layout: Layout) -> tuple[Layer, ...]:
    """The layers before the first dense one."""
    return layout.layers[: layout.places[layout.convolutions]]


def with_front(learner: Learner, front: Sequence[Layer], sources: Sequence[int]) -> Learner:
    """With these layers before the first dense one. Convolution `i` among them is the old one `sources[i]`, or NEW."""
    network, old = learner.network, learner.network.layout
    incoming = maps_of(old.sizes[0], network.picture)
    layers = (*front, *old.layers[len(front_of(old)) :])
    layout = Layout(incoming if front else old.sizes[:1], layers, old.has_biases)
    old_blocks, blocks, ids, next_id = blocks_of(learner), [], [], network.next_id
    random = np.random.default_rng([learner.settings.seed, next_id])
    sources = [*sources, *range(old.convolutions, len(old.weighted))]
    for at, (layer, source) in enumerate(zip(layout.weighted, sources, strict=True)):
        if at > layout.convolutions:
            blocks.append(old_blocks[source])
        else:
            block = np.zeros((len(old_blocks[0]), layer.fan_in + old.has_biases, layer.units), np.float32)
            block[0, : layer.fan_in] = SILENT
            places = _places(layout, at, incoming)
            weights = block[:, : layer.fan_in].reshape(len(block), -1, *map(len, places), layer.units)
            if source == NEW:
                kept = _pass_on(weights[0], places)
            else:
                kept = _move(old_blocks[source], _places(old, source, incoming), old, weights, places)
                block[:, layer.fan_in :, :kept] = old_blocks[source][:, old.weighted[source].fan_in :, :kept]
            limit = glorot_limit(layer.fan_in, layer.units)
            block[0, : layer.fan_in, kept:] = random.uniform(-limit, limit, (layer.fan_in, layer.units - kept))
            blocks.append(block)
        if at < len(layout.weighted) - 1:
            staying = () if source == NEW else network.ids[source][: layer.units]
            ids.append((*staying, *range(next_id, next_id := next_id + layer.units - len(staying))))
    frozen = frozenset(at for at, source in enumerate(sources) if source in network.frozen)
    return rebuilt(learner, layout, blocks, ids=tuple(ids), next_id=next_id, frozen=frozen)


def refronted(learner: Learner, wanted: Layout) -> Learner:
    """With the convolution and pooling of another layout. Convolutions are matched to the old ones in order."""
    old = learner.network.layout
    if old.shape[: 1 + _sliding(old)] == wanted.shape[: 1 + _sliding(wanted)]:
        return learner
    sources = [at if at < old.convolutions else NEW for at in range(wanted.convolutions)]
    front: list[Layer] = [*(each for each in old.fixed_after(0) if not isinstance(each, Sliding))]
    front += wanted.fixed_after(0)
    for number, (layer, source) in enumerate(zip(wanted.weighted, sources, strict=False), start=1):
        front += [replace(layer, activation=activation_near(learner, number)), *wanted.fixed_after(number)]
        if source != NEW:  # a typed shape does not name rescaling, so it stays
            units = [unit if unit < old.sizes[number] else NEW for unit in range(layer.units)]
            front += [each.with_units(units) for each in old.fixed_after(number) if isinstance(each, Rescaling)]
    return with_front(learner, front, sources)


def activation_near(learner: Learner, layer: int) -> str:
    """That of the hidden layer nearest to this one, for a new layer to have."""
    names = learner.network.activations
    return names[min(max(layer, 1), len(names)) - 1] if names else learner.settings.activation


def _sliding(layout: Layout) -> int:
    return sum(isinstance(each, Sliding) for each in layout.layers)


def _places(layout: Layout, at: int, picture: Sequence[int]) -> Places:
    """For the weights of `layout.weighted[at]`. Those of a convolution count from the middle of its window."""
    layer = layout.weighted[at]
    if isinstance(layer, Convolution):
        return [np.arange(side, dtype=np.float64) - (side - 1) // 2 for side in layer.window]
    places = [np.arange(side, dtype=np.float64) for side in layer.incoming[1:] or picture[1:]]
    for each in reversed(layout.layers[: layout.places[at]]):
        if isinstance(each, Sliding):
            sides = zip(places, each.window, each.margins, strict=True)
            places = [spots * each.stride + (side - 1) / 2 - margin[0] for spots, side, margin in sides]
    return places


def _pass_on(weights: Floats, places: Places) -> int:
    """Make the first filters copy the incoming maps, so that what was learnt gets through. Returns how many do."""
    copied = range(min(weights.shape[0], weights.shape[-1]))
    weights[copied, np.abs(places[0]).argmin(), np.abs(places[1]).argmin(), copied] = 1
    return len(copied)


def _move(block: Floats, old_places: Places, old: Layout, weights: Floats, places: Places) -> int:
    """Add each old weight to the new one that looks nearest to where it looked. Returns how many units are kept."""
    before = block[:, : block.shape[1] - old.has_biases].reshape(len(block), -1, *map(len, old_places), block.shape[2])
    maps, units = min(before.shape[1], weights.shape[1]), min(before.shape[-1], weights.shape[-1])
    down, across = (
        one_hot(np.abs(was[:, None] - now).argmin(axis=1), len(now))
        for was, now in zip(old_places, places, strict=True)
    )
    moved = np.einsum("bmyxu,yr,xc->bmrcu", before[:, :maps, :, :, :units], down, across, optimize=True)
    weights[:, :maps, :, :, :units] = moved
    weights[0][weights[0] == 0] = SILENT
    return int(units)
