"""Edits of single units (neurons or filters) and single weights."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.edits.blocks import SILENT, blocks_of, check_has_weights, fresh_weights, rebuilt, with_network
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.layer import NEW
from goodgame.engine.layout import MAX_LAYER_SIZE
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network

MAX_WEIGHT = 1e6


def grow(learner: Learner, layer: int, count: int = 1, at: int | None = None, probe: Floats | None = None) -> Learner:
    """Add neurons to a hidden layer, at an index or at its end. They start silent, so no prediction changes.

    With `probe`, some training inputs, each new neuron is made to fire on at least half of them.
    """
    size = hidden_size(learner.network, layer)
    if count < 1:
        raise GoodgameError("The number of neurons to add must be at least 1.")
    if size + count > MAX_LAYER_SIZE:
        raise GoodgameError(f"That is {size + count:,} neurons in a layer; the limit is {MAX_LAYER_SIZE:,}.")
    at = size if at is None else at
    if not 0 <= at <= size:
        raise GoodgameError(f"Layer {layer} has {size:,} neurons, so a new one goes at a place from 0 to {size:,}.")
    return rearrange(learner, layer, [*range(at), *[NEW] * count, *range(at, size)], probe)


def remove(learner: Learner, neurons: Collection[int]) -> Learner:
    """Take out hidden neurons, named by identity."""
    leaving = set(neurons)
    for layer in {learner.network.locate(neuron)[0] for neuron in leaving}:
        staying = [index for index, neuron in enumerate(learner.network.ids[layer - 1]) if neuron not in leaving]
        if not staying:
            raise GoodgameError("A layer needs at least one neuron to pass anything on. Remove the layer instead.")
        learner = rearrange(learner, layer, staying)
    return learner


def reinitialise(learner: Learner, neurons: Collection[int], probe: Floats | None = None) -> Learner:
    """Give hidden neurons a fresh start, as if each were removed and grown again. They keep their identities."""
    ids, chosen = learner.network.ids, set(neurons)
    for layer in sorted({learner.network.locate(neuron)[0] for neuron in chosen}):
        sources = [NEW if neuron in chosen else index for index, neuron in enumerate(ids[layer - 1])]
        learner = rearrange(learner, layer, sources, probe)
    return with_network(learner, ids=ids)


def mute(learner: Learner, neuron: int, muted: bool = True) -> Learner:
    learner.network.locate(neuron)
    return with_network(learner, muted=learner.network.muted | {neuron} if muted else learner.network.muted - {neuron})


def set_weight(learner: Learner, layer: int, source: int, target: int, value: float) -> Learner:
    """Set the weight from neuron `source` of the layer before `layer` to neuron `target` of `layer`."""
    check_has_weights(learner.network, layer)
    receiving = learner.network.layout.weighted[layer - 1]
    if not (0 <= source < receiving.fan_in and 0 <= target < receiving.units):
        raise GoodgameError(f"Layer {layer} has no weight from neuron {source} to neuron {target}.")
    if not abs(value) <= MAX_WEIGHT:
        raise GoodgameError(f"A weight must be a number from −{MAX_WEIGHT:,.0f} to {MAX_WEIGHT:,.0f}.")
    network = learner.network.writable()
    network.weights[layer - 1][source, target] = value
    return replace(learner, network=network.sealed())


def reorder_inputs(learner: Learner, order: Sequence[int]) -> Learner:
    """The same function of a table whose column `i` is the old column `order[i]`."""
    blocks, scaling = blocks_of(learner), learner.network.scaling
    blocks[0][:, : len(order)] = blocks[0][:, order]
    return rebuilt(learner, learner.network.layout, blocks, scaling=None if scaling is None else scaling[:, order])


def rearrange(learner: Learner, layer: int, sources: Sequence[int], probe: Floats | None = None) -> Learner:
    """Rebuild a hidden layer so that its unit `i` is the old unit `sources[i]`, or a NEW one."""
    network, blocks = learner.network, blocks_of(learner)
    layout, (own, following) = network.layout.with_units(layer, sources), network.layout.weighted[layer - 1 : layer + 1]
    new = np.flatnonzero(np.array(sources) == NEW)
    incoming = blocks[layer - 1][:, :, sources]
    outgoing = following.rows_of(blocks[layer][:, : following.fan_in])[:, sources]
    incoming[:, :, new], outgoing[:, new] = 0, 0
    incoming[0][: own.fan_in, new] = fresh_weights(learner, layer, len(new), len(sources), probe)
    outgoing[0, new] = SILENT
    outgoing, biases = outgoing.reshape(len(outgoing), -1, following.units), blocks[layer][:, following.fan_in :]
    blocks[layer - 1 : layer + 1] = incoming, np.concatenate([outgoing, biases], axis=1)
    fresh_ids = iter(range(network.next_id, network.next_id + len(new)))
    ids = list(network.ids)
    ids[layer - 1] = tuple(next(fresh_ids) if source == NEW else ids[layer - 1][source] for source in sources)
    return rebuilt(learner, layout, blocks, ids=tuple(ids), next_id=network.next_id + len(new))


def hidden_size(network: Network, layer: int) -> int:
    if not 1 <= layer < len(network.sizes) - 1:
        raise GoodgameError(f"{network.layout} has no hidden layer {layer}.")
    return network.sizes[layer]
