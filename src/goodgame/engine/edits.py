"""Surgery. Each edit takes a learner and gives a new one; weights it does not name keep their exact values and
their optimiser state. Layers count from 0, the input.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from goodgame.engine.arrays import Floats, read_only
from goodgame.engine.errors import GoodgameError
from goodgame.engine.initial import glorot_limit
from goodgame.engine.layout import Layout
from goodgame.engine.learner import Learner, no_moments
from goodgame.engine.network import Network
from goodgame.engine.passes import neuron_values

SILENT = np.float32(1e-12)
"""A weight too small to change a float32 sum. Not zero, since the classic rule never moves a zero weight."""
NEW = -1
MAX_NAME_LENGTH = 60
MAX_WEIGHT = 1e6
FITTED_ROWS = 512
LOUDEST_START = 10
"""The largest sum that a new neuron starts with, however large the outputs of the layer before it."""


def grow(learner: Learner, layer: int, count: int = 1, at: int | None = None, probe: Floats | None = None) -> Learner:
    """Add neurons to a hidden layer, at an index or at its end. They start silent, so no prediction changes.

    With `probe`, some training inputs, each new neuron is made to fire on at least half of them.
    """
    size = hidden_size(learner.network, layer)
    if count < 1:
        raise GoodgameError("The number of neurons to add must be at least 1.")
    _resized(learner.network.layout, layer, size + count)  # refuses a count past the limits before it is allocated
    at = size if at is None else at
    if not 0 <= at <= size:
        raise GoodgameError(f"Layer {layer} has {size:,} neurons, so a new one goes at a place from 0 to {size:,}.")
    return _rearrange(learner, layer, [*range(at), *[NEW] * count, *range(at, size)], probe)


def remove(learner: Learner, neurons: Collection[int]) -> Learner:
    """Take out hidden neurons, named by identity."""
    leaving = set(neurons)
    for layer in {learner.network.locate(neuron)[0] for neuron in leaving}:
        staying = [index for index, neuron in enumerate(learner.network.ids[layer - 1]) if neuron not in leaving]
        if not staying:
            raise GoodgameError("A layer needs at least one neuron to pass anything on. Remove the layer instead.")
        learner = _rearrange(learner, layer, staying)
    return learner


def reinitialise(learner: Learner, neurons: Collection[int], probe: Floats | None = None) -> Learner:
    """Give hidden neurons a fresh start, as if each were removed and grown again. They keep their identities."""
    ids, chosen = learner.network.ids, set(neurons)
    for layer in sorted({learner.network.locate(neuron)[0] for neuron in chosen}):
        sources = [NEW if neuron in chosen else index for index, neuron in enumerate(ids[layer - 1])]
        learner = _rearrange(learner, layer, sources, probe)
    return _with(learner, ids=ids)


def mute(learner: Learner, neuron: int, muted: bool = True) -> Learner:
    learner.network.locate(neuron)
    return _with(learner, muted=learner.network.muted | {neuron} if muted else learner.network.muted - {neuron})


def freeze(learner: Learner, layer: int, frozen: bool = True) -> Learner:
    """Keep training away from the weights that lead into a layer."""
    _check_has_weights(learner.network, layer)
    layers = learner.network.frozen
    return _with(learner, frozen=layers | {layer - 1} if frozen else layers - {layer - 1})


def set_weight(learner: Learner, layer: int, source: int, target: int, value: float) -> Learner:
    """Set the weight from neuron `source` of the layer before `layer` to neuron `target` of `layer`."""
    _check_has_weights(learner.network, layer)
    if not (0 <= source < learner.network.sizes[layer - 1] and 0 <= target < learner.network.sizes[layer]):
        raise GoodgameError(f"Layer {layer} has no weight from neuron {source} to neuron {target}.")
    if not abs(value) <= MAX_WEIGHT:
        raise GoodgameError(f"A weight must be a number from −{MAX_WEIGHT:,.0f} to {MAX_WEIGHT:,.0f}.")
    network = learner.network.writable()
    network.weights[layer - 1][source, target] = value
    return replace(learner, network=network.sealed())


def insert_layer(learner: Learner, after: int, size: int | None = None, probe: Floats | None = None) -> Learner:
    """Add a hidden layer that starts as a copy of layer `after`.

    ReLU passes on what ReLU gave it, so between ReLU layers, at the same width or more, no prediction changes.
    """
    network = learner.network
    if not 0 <= after < len(network.sizes) - 1:
        raise GoodgameError("A layer can be inserted only between the input and the output.")
    width = network.sizes[after]
    size = width if size is None else size
    layout = replace(network.layout, sizes=(*network.sizes[: after + 1], size, *network.sizes[after + 1 :]))
    blocks = _blocks(learner)
    following, shared = blocks[after], min(width, size)
    inserted = np.zeros((len(following), width + layout.has_biases, size), np.float32)
    outgoing = np.zeros((len(following), size + layout.has_biases, following.shape[2]), np.float32)
    inserted[0, :width], outgoing[0, :size] = SILENT, SILENT
    outgoing[:, size:] = following[:, width:]
    if after == 0 and size < width:
        # A few pixels would be a poor copy. The directions that the next layer reads most are the best one.
        directions = _strongest_directions(following[0, :width], size)
        inserted[0, :width, : directions.shape[1]] = directions
        outgoing[0, : directions.shape[1]] = directions.T @ following[0, :width]
        shared = directions.shape[1]
    else:
        inserted[0, range(shared), range(shared)] = 1
        outgoing[:, :shared] = following[:, :shared]
    inserted[0, :width, shared:] = _fresh_weights(learner, after + 1, size - shared, size, probe)
    return _rebuilt(
        learner,
        layout,
        [*blocks[:after], inserted, outgoing, *blocks[after + 1 :]],
        activations=(*network.activations[:after], learner.settings.activation, *network.activations[after:]),
        ids=(*network.ids[:after], tuple(range(network.next_id, network.next_id + size)), *network.ids[after:]),
        next_id=network.next_id + size,
        frozen=frozenset(each + (each >= after) for each in network.frozen),
    )


def remove_layer(learner: Learner, layer: int, probe: Floats | None = None) -> Learner:
    """Take out a hidden layer, joining its neighbours with the product of the weights into and out of it.

    With `probe`, the layer is replaced by the linear map that comes closest to it on those inputs.
    """
    network = learner.network
    size = hidden_size(network, layer)
    layout = replace(network.layout, sizes=(*network.sizes[:layer], *network.sizes[layer + 1 :]))
    blocks = _blocks(learner)
    outgoing = blocks[layer][0]
    joined = np.zeros((len(blocks[layer]), blocks[layer - 1].shape[1], outgoing.shape[1]), np.float32)
    joined[0] = _straightened(network, layer, probe) @ outgoing[:size]
    if layout.has_biases:
        joined[0, -1] += outgoing[-1]
    return _rebuilt(
        learner,
        layout,
        [*blocks[: layer - 1], joined, *blocks[layer + 1 :]],
        activations=(*network.activations[: layer - 1], *network.activations[layer:]),
        ids=(*network.ids[: layer - 1], *network.ids[layer:]),
        frozen=frozenset(each - (each > layer) for each in network.frozen - {layer - 1, layer}),
    )


def reshape(learner: Learner, sizes: Sequence[int], probe: Floats | None = None) -> Learner:
    """Reach a new shape by growing, trimming, inserting and removing, so that the weights that fit are kept."""
    now = learner.network.sizes
    wanted = replace(learner.network.layout, sizes=tuple(sizes)).sizes
    if wanted[0] != now[0]:
        raise GoodgameError(f"The shape must start with {now[0]}: one input for each number in a sample.")
    if wanted[-1] != now[-1]:
        raise GoodgameError(
            f"The shape must end with {now[-1]}: one output a class. Add or remove classes to change it."
        )
    # Layers come and go after the start that both shapes share, and otherwise just before the ending that they share.
    shorter, start, ending = min(len(now), len(wanted)), 1, 1
    while start < shorter - 1 and now[start] == wanted[start]:
        start += 1
    while start + ending < shorter and now[-ending - 1] == wanted[-ending - 1]:
        ending += 1
    common = shorter - ending
    for _ in range(len(now) - len(wanted)):
        learner = remove_layer(learner, common, probe)
    for layer in sorted(range(1, common), key=lambda layer: wanted[layer] - now[layer]):
        if wanted[layer] < now[layer]:
            learner = _rearrange(learner, layer, range(wanted[layer]))
        elif wanted[layer] > now[layer]:
            learner = grow(learner, layer, wanted[layer] - now[layer], probe=probe)
    for layer in range(common, common + len(wanted) - len(now)):
        learner = insert_layer(learner, layer - 1, wanted[layer], probe)
    return learner


def reorder_inputs(learner: Learner, order: Sequence[int]) -> Learner:
    """The same function of a table whose column `i` is the old column `order[i]`."""
    blocks, scaling = _blocks(learner), learner.network.scaling
    blocks[0][:, : len(order)] = blocks[0][:, order]
    return _rebuilt(learner, learner.network.layout, blocks, scaling=None if scaling is None else scaling[:, order])


def add_class(learner: Learner, name: str) -> Learner:
    """Add an output that starts as the mean of the others, so it never wins until it is taught."""
    classes = (*learner.network.classes, checked_class_name(learner.network, name))
    layout = _resized(learner.network.layout, len(learner.network.sizes) - 1, len(classes))
    blocks = _blocks(learner)
    column = np.zeros_like(blocks[-1][:, :, :1])
    column[0] = blocks[-1][0].mean(axis=1, keepdims=True)
    return _rebuilt(learner, layout, [*blocks[:-1], np.concatenate([blocks[-1], column], axis=2)], classes=classes)


def remove_class(learner: Learner, name: str) -> Learner:
    index, classes = learner.network.class_index(name), learner.network.classes
    if len(classes) <= 2:
        raise GoodgameError("A network needs at least two classes to choose between.")
    layout = _resized(learner.network.layout, len(learner.network.sizes) - 1, len(classes) - 1)
    blocks = _blocks(learner)
    blocks[-1] = np.delete(blocks[-1], index, axis=2)
    return configure(
        _rebuilt(learner, layout, blocks, classes=(*classes[:index], *classes[index + 1 :])),
        left_out=set(learner.settings.left_out) - {name},
        boosted=set(learner.settings.boosted) - {name},
    )


def checked_class_name(network: Network, name: str) -> str:
    name = name.strip()
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise GoodgameError(f"A class needs a name of 1 to {MAX_NAME_LENGTH} characters on one line.")
    if name in network.classes:
        raise GoodgameError(f"There already is a class named “{name}”.")
    return name


def configure(learner: Learner, **changes: Any) -> Learner:
    """Change settings, and with them whatever they say about the network and its optimiser."""
    old, new = learner.settings, learner.settings.changed(**changes)
    network, moments, progress = learner.network, learner.moments, learner.progress
    for name in changes.keys() & {"left_out", "boosted"}:
        for each in getattr(new, name):
            network.class_index(each)
    if new.optimizer != old.optimizer:
        moments, progress = no_moments(network, new), replace(progress, updates=0, pending=0)
    if new.activation != old.activation:
        network = replace(network, activations=(new.activation,) * len(network.activations))
    if new.output != old.output:
        network = replace(network, output=new.output)
    learner = replace(learner, network=network, settings=new, moments=moments, progress=progress)
    if new.biases == network.layout.has_biases:
        return learner
    blocks = [np.pad(block, [(0, 0), (0, 1), (0, 0)]) if new.biases else block[:, :-1] for block in _blocks(learner)]
    return _rebuilt(learner, Layout(network.sizes, new.biases), blocks)


def _blocks(learner: Learner) -> list[Floats]:
    """Each weight layer as (buffers, inputs + bias row, outputs). Buffer 0 is the weights, the rest the optimiser's."""
    layout = learner.network.layout
    buffers = [layout.blocks(buffer) for buffer in (learner.network.parameters, *learner.moments)]
    return [np.stack(layer) for layer in zip(*buffers, strict=True)]


def _rebuilt(learner: Learner, layout: Layout, blocks: list[Floats], **changes: Any) -> Learner:
    """The inverse of `_blocks`."""
    flat = [block.reshape(len(block), -1) for block in blocks]
    parameters = read_only(np.concatenate([block[0] for block in flat]))
    moments = read_only(np.concatenate([block[1:] for block in flat], axis=1))
    network = replace(learner.network, layout=layout, parameters=parameters, **changes)
    network = replace(network, muted=network.muted.intersection(neuron for ids in network.ids for neuron in ids))
    grew = network.next_id > learner.network.next_id
    progress = replace(learner.progress, grown_at=learner.progress.samples_seen) if grew else learner.progress
    return replace(learner, network=network, moments=moments, progress=progress)


def _rearrange(learner: Learner, layer: int, sources: Sequence[int], probe: Floats | None = None) -> Learner:
    """Rebuild a hidden layer so that its neuron `i` is the old neuron `sources[i]`, or a NEW one."""
    network, size = learner.network, learner.network.sizes[layer]
    layout = _resized(network.layout, layer, len(sources))
    new = np.flatnonzero(np.array(sources) == NEW)
    blocks = _blocks(learner)
    incoming = blocks[layer - 1][:, :, sources]
    outgoing = blocks[layer][:, [*sources, *range(size, size + layout.has_biases)]]
    incoming[:, :, new], outgoing[:, new] = 0, 0
    incoming[0][: network.sizes[layer - 1], new] = _fresh_weights(learner, layer, len(new), len(sources), probe)
    outgoing[0, new] = SILENT
    blocks[layer - 1 : layer + 1] = incoming, outgoing
    fresh_ids = iter(range(network.next_id, network.next_id + len(new)))
    ids = list(network.ids)
    ids[layer - 1] = tuple(next(fresh_ids) if source == NEW else ids[layer - 1][source] for source in sources)
    return _rebuilt(learner, layout, blocks, ids=tuple(ids), next_id=network.next_id + len(new))


def _fresh_weights(learner: Learner, layer: int, count: int, size: int, probe: Floats | None) -> Floats:
    """Incoming weights for `count` new neurons in a layer of `size`, turned round where they would seldom fire."""
    network = learner.network
    inputs = network.sizes[layer - 1]
    limit = 1.0 if learner.settings.init == "uniform" else glorot_limit(inputs, size)
    random = np.random.default_rng([learner.settings.seed, network.next_id])
    weights = random.uniform(-limit, limit, (inputs, count)).astype(np.float32)
    if probe is not None and len(probe) and count:
        signals = neuron_values(network, probe)[layer - 1]
        # A neuron that starts by telling two real samples apart is of use sooner than one that starts as noise.
        contrasts = np.subtract(*signals[random.integers(len(signals), size=(2, count))]).T
        lengths = np.linalg.norm(contrasts, axis=0)
        pull = 0.7 * np.linalg.norm(weights, axis=0) / np.maximum(lengths, np.float32(1e-6))
        weights = np.where(lengths > 1e-6, 0.2 * weights + pull * contrasts, weights)
        sums = signals @ weights
        weights[:, np.sign(sums).sum(axis=0) < 0] *= -1
        weights /= max(1, float(np.abs(sums).max(initial=0)) / LOUDEST_START)
    return weights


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


def _with(learner: Learner, **changes: Any) -> Learner:
    return replace(learner, network=replace(learner.network, **changes))


def _resized(layout: Layout, layer: int, size: int) -> Layout:
    return replace(layout, sizes=(*layout.sizes[:layer], size, *layout.sizes[layer + 1 :]))


def hidden_size(network: Network, layer: int) -> int:
    if not 1 <= layer < len(network.sizes) - 1:
        raise GoodgameError(f"{network.layout} has no hidden layer {layer}.")
    return network.sizes[layer]


def _check_has_weights(network: Network, layer: int) -> None:
    if not 1 <= layer < len(network.sizes):
        raise GoodgameError(f"No weights lead into layer {layer} of {network.layout}.")
