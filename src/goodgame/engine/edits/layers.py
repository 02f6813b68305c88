"""Edits that add and remove whole layers."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.edits.blocks import SILENT, blocks_of, fresh_weights, rebuilt
from goodgame.engine.edits.maps import activation_near, front_of, refronted, with_front
from goodgame.engine.edits.units import grow, hidden_size, rearrange
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.convolution import Convolution
from goodgame.engine.layers.dense import Dense
from goodgame.engine.layers.layer import NEW
from goodgame.engine.layers.pooling import Pooling
from goodgame.engine.layers.resizing import Resizing
from goodgame.engine.layout import Layout
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.passes import neuron_values

FITTED_ROWS = 512


def insert_layer(learner: Learner, after: int, size: int | None = None, probe: Floats | None = None) -> Learner:
    """Add a hidden layer that starts as a copy of layer `after`.

    ReLU passes on what ReLU gave it, so between ReLU layers, at the same width or more, no prediction changes.
    """
    network = learner.network
    if not 0 <= after < len(network.sizes) - 1:
        raise GoodgameError("A layer can be inserted only between the input and the output.")
    if after < network.layout.convolutions:
        raise GoodgameError("A dense layer can go only after the last layer of filters.")
    width, place = network.layout.weighted[after].fan_in, network.layout.places[after]
    size = width if size is None else size
    layout = network.layout.spliced(place, place, Dense(size, activation_near(learner, after)))
    blocks = blocks_of(learner)
    following, shared = blocks[after], min(width, size)
    inserted = np.zeros((len(following), width + layout.has_biases, size), np.float32)
    outgoing = np.zeros((len(following), size + layout.has_biases, following.shape[2]), np.float32)
    inserted[0, :width], outgoing[0, :size] = SILENT, SILENT
    outgoing[:, size:] = following[:, width:]
    if after == network.layout.convolutions and size < width:
        # A few pixels would be a poor copy. The directions that the next layer reads most are the best one.
        directions = _strongest_directions(following[0, :width], size)
        inserted[0, :width, : directions.shape[1]] = directions
        outgoing[0, : directions.shape[1]] = directions.T @ following[0, :width]
        shared = directions.shape[1]
    else:
        inserted[0, range(shared), range(shared)] = 1
        outgoing[:, :shared] = following[:, :shared]
    inserted[0, :width, shared:] = fresh_weights(learner, after + 1, size - shared, size, probe)
    return rebuilt(
        learner,
        layout,
        [*blocks[:after], inserted, outgoing, *blocks[after + 1 :]],
        ids=(*network.ids[:after], tuple(range(network.next_id, network.next_id + size)), *network.ids[after:]),
        next_id=network.next_id + size,
        frozen=frozenset(each + (each >= after) for each in network.frozen),
    )


def insert_convolution(learner: Learner, after: int, layer: Convolution) -> Learner:
    """Add a layer of filters. Its first filters start as copies of the incoming maps, and the others silent."""
    layout = learner.network.layout
    if not 0 <= after <= layout.convolutions:
        raise GoodgameError("Filters need a picture or maps to slide over, so they go before every dense layer.")
    front, place = front_of(layout), layout.places[after]
    layer = replace(layer, activation=activation_near(learner, after))
    sources = [*range(after), NEW, *range(after, layout.convolutions)]
    return with_front(learner, [*front[:place], layer, *front[place:]], sources)


def set_pooling(learner: Learner, layer: int, pooling: Pooling | None) -> Learner:
    """Pool the maps of a layer of filters, or the input, in this way or not at all."""
    layout = learner.network.layout
    if not 0 <= layer <= layout.convolutions:
        raise GoodgameError("Only the input and the maps of filters can be pooled.")
    front, fixed, stop = front_of(layout), layout.fixed_after(layer), layout.places[layer]
    staying = [each for each in fixed if not isinstance(each, Pooling)]
    changed = [*front[: stop - len(fixed)], *staying, *filter(None, [pooling]), *front[stop:]]
    return with_front(learner, changed, range(layout.convolutions))


def remove_layer(learner: Learner, layer: int, probe: Floats | None = None) -> Learner:
    """Take out a hidden layer, joining its neighbours with the product of the weights into and out of it.

    With `probe`, the layer is replaced by the linear map that comes closest to it on those inputs.
    """
    network = learner.network
    size = hidden_size(network, layer)
    start, stop = network.layout.places[layer - 1 : layer + 1]
    if layer <= network.layout.convolutions:
        front, sources = front_of(network.layout), [at for at in range(network.layout.convolutions) if at != layer - 1]
        return with_front(learner, [*front[:start], *front[stop:]], sources)
    layout = network.layout.spliced(start, stop)
    blocks = blocks_of(learner)
    outgoing = blocks[layer][0]
    joined = np.zeros((len(blocks[layer]), blocks[layer - 1].shape[1], outgoing.shape[1]), np.float32)
    joined[0] = _straightened(network, layer, probe) @ outgoing[:size]
    if layout.has_biases:
        joined[0, -1] += outgoing[-1]
    return rebuilt(
        learner,
        layout,
        [*blocks[: layer - 1], joined, *blocks[layer + 1 :]],
        ids=(*network.ids[: layer - 1], *network.ids[layer:]),
        frozen=frozenset(each - (each > layer) for each in network.frozen - {layer - 1, layer}),
    )


def reshape(learner: Learner, shape: Sequence[Any], probe: Floats | None = None) -> Learner:
    """Reach a new shape by growing, trimming, inserting and removing, so that the weights that fit are kept."""
    now = learner.network.sizes
    if shape[0] != now[0]:
        raise GoodgameError(f"The shape must start with {now[0]}: one input for each number in a sample.")
    if shape[-1] != now[-1]:
        raise GoodgameError(
            f"The shape must end with {now[-1]}: one output a class. Add or remove classes to change it."
        )
    old = learner.network.layout
    if resized := [each.size for each in old.fixed_after(0) if isinstance(each, Resizing)]:
        layout = Layout.of((math.prod(resized[-1]), *shape[1:]), old.has_biases, picture=resized[-1])
    else:
        layout = Layout.of(shape, old.has_biases, picture=learner.network.picture)
    learner = refronted(learner, layout)
    now, wanted = learner.network.sizes, layout.sizes
    # Dense layers come and go after the start that both shapes share, or else just before their shared ending.
    shorter, start, ending = min(len(now), len(wanted)), 1 + layout.convolutions, 1
    while start < shorter - 1 and now[start] == wanted[start]:
        start += 1
    while start + ending < shorter and now[-ending - 1] == wanted[-ending - 1]:
        ending += 1
    common = shorter - ending
    for _ in range(len(now) - len(wanted)):
        learner = remove_layer(learner, common, probe)
    for layer in sorted(range(1, common), key=lambda layer: wanted[layer] - now[layer]):
        if wanted[layer] < now[layer]:
            learner = rearrange(learner, layer, range(wanted[layer]))
        elif wanted[layer] > now[layer]:
            learner = grow(learner, layer, wanted[layer] - now[layer], probe=probe)
    for layer in range(common, common + len(wanted) - len(now)):
        learner = insert_layer(learner, layer - 1, wanted[layer], probe)
    return learner


def _strongest_directions(weights: Floats, count: int) -> Floats:
    """Up to `count` input directions, each followed by its opposite, since a ReLU passes only half of a direction."""
    directions = np.linalg.svd(weights, full_matrices=False).U
    return np.stack([directions, -directions], axis=2).reshape(len(weights), -1)[:, :count]


def _straightened(network: Network, layer: int, probe: Floats | None) -> Floats:
    """Weights and biases whose plain sums stand in for the outputs of a hidden layer."""
    heard = np.array([neuron not in network.muted for neuron in network.ids[layer - 1]], np.float32)
    block = network.layout.blocks(network.parameters)[layer - 1] * heard
    if probe is None:
        return block
    inputs, outputs = neuron_values(network, probe[:FITTED_ROWS])[layer - 1 : layer + 1]
    inputs = np.pad(inputs, [(0, 0), (0, int(network.layout.has_biases))], constant_values=1)
    # First each neuron's activation becomes its best straight line; then ridge regression fits what that leaves.
    sums = inputs @ block
    slopes = (sums * outputs).sum(axis=0) / np.maximum(np.square(sums).sum(axis=0), np.float32(1e-20))
    overlaps = inputs @ inputs.T
    overlaps[np.diag_indices_from(overlaps)] += np.trace(overlaps) / 2000 + 1e-12
    return np.asarray(block * slopes + inputs.T @ np.linalg.solve(overlaps, outputs - sums * slopes), np.float32)
