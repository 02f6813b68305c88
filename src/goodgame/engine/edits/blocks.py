"""What all edits share: taking a learner apart into a block of numbers for each layer, and rebuilding it."""

from dataclasses import replace
from typing import Any

import numpy as np

from goodgame.engine.arrays import Floats, read_only
from goodgame.engine.errors import GoodgameError
from goodgame.engine.initial import glorot_limit
from goodgame.engine.layout import Layout
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.passes import neuron_values

SILENT = np.float32(1e-12)
"""A weight too small to change a float32 sum. It is not zero, since the classic rule never moves a zero weight."""
PROBE_MEMORY = 4_000_000
LOUDEST_START = 10
"""The largest sum that a new unit starts with, however large the outputs of the layer before it."""


def blocks_of(learner: Learner) -> list[Floats]:
    """Each weight layer as (buffers, fan_in + bias row, units). Buffer 0 is the weights, the rest the optimiser's."""
    layout = learner.network.layout
    buffers = [layout.blocks(buffer) for buffer in (learner.network.parameters, *learner.moments)]
    return [np.stack(layer) for layer in zip(*buffers, strict=True)]


def rebuilt(learner: Learner, layout: Layout, blocks: list[Floats], **changes: Any) -> Learner:
    """The inverse of `blocks_of`."""
    flat = [block.reshape(len(block), -1) for block in blocks]
    parameters = read_only(np.concatenate([block[0] for block in flat]))
    moments = read_only(np.concatenate([block[1:] for block in flat], axis=1))
    network = replace(learner.network, layout=layout, parameters=parameters, **changes)
    network = replace(network, muted=network.muted.intersection(neuron for ids in network.ids for neuron in ids))
    grew = network.next_id > learner.network.next_id
    progress = replace(learner.progress, grown_at=learner.progress.samples_seen) if grew else learner.progress
    return replace(learner, network=network, moments=moments, progress=progress)


def with_network(learner: Learner, **changes: Any) -> Learner:
    return replace(learner, network=replace(learner.network, **changes))


def check_has_weights(network: Network, layer: int) -> None:
    if not 1 <= layer < len(network.sizes):
        raise GoodgameError(f"No weights lead into layer {layer} of {network.layout}.")


def fresh_weights(learner: Learner, layer: int, count: int, size: int, probe: Floats | None) -> Floats:
    """Incoming weights for `count` new neurons in a layer of `size`, turned round where they would seldom fire."""
    network = learner.network
    inputs = network.layout.weighted[layer - 1].fan_in
    limit = 1.0 if learner.settings.init == "uniform" else glorot_limit(inputs, size)
    random = np.random.default_rng([learner.settings.seed, network.next_id])
    weights = random.uniform(-limit, limit, (inputs, count)).astype(np.float32)
    if probe is not None and len(probe) and count:
        some = probe[: max(1, PROBE_MEMORY // network.layout.memory)] if network.layout.convolutions else probe
        signals = network.layout.weighted[layer - 1].weighed_inputs(neuron_values(network, some)[layer - 1])
        # A neuron that starts by telling two real samples apart is of use sooner than one that starts as noise.
        contrasts = np.subtract(*signals[random.integers(len(signals), size=(2, count))]).T
        lengths = np.linalg.norm(contrasts, axis=0)
        pull = 0.7 * np.linalg.norm(weights, axis=0) / np.maximum(lengths, np.float32(1e-6))
        weights = np.where(lengths > 1e-6, 0.2 * weights + pull * contrasts, weights)
        sums = signals @ weights
        weights[:, np.sign(sums).sum(axis=0) < 0] *= -1
        weights /= max(1, float(np.abs(sums).max(initial=0)) / LOUDEST_START)
    return weights
