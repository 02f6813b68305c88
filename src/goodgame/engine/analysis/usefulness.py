"""Which hidden neurons a network could do without, judged on training samples."""

from dataclasses import replace

import numpy as np

from goodgame.engine.analysis.layers import affordable_rows, by_unit, chunks, values_by_layer
from goodgame.engine.arrays import Floats
from goodgame.engine.edits import hidden_size
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.engine.samples import NO_CLASS, Samples, as_floats
from goodgame.engine.scoring import layer_outputs, predict

TRIAL_WORK = 1e9
"""Multiplications spent on trying removals out. In a large network, an estimate picks the neurons to try."""
JUDGING_WORK = 2e9
"""Multiplications in one pass over the samples that usefulness is judged on."""
STILL = 1e-6
"""A neuron whose output varies by less than this tells samples apart no better than a constant."""
BLOWN_UP = 30


def least_useful(network: Network, samples: Samples, layer: int | None = None, count: int = 1) -> list[int]:
    """The identities of the neurons whose removal raises the loss least, in one hidden layer or in any.

    Each layer keeps a neuron, so there may be fewer than `count`.
    """
    if layer is not None:
        hidden_size(network, layer)
    inputs, targets = _examples(network, samples)
    layers = [layer] if layer else range(1, len(network.sizes) - 1)
    spare = {each: network.sizes[each] - 1 for each in layers}
    chosen: list[int] = []
    while (left := min(count - len(chosen), sum(spare.values()))) > 0:
        # Two neurons that do the same job each look useless alone, so choose only some, and then look again.
        rest = replace(network, muted=network.muted.union(chosen))
        values, enough = values_by_layer(rest, inputs), len(chosen) + (left + 2) // 3
        costs = [
            (cost, each, network.ids[each - 1][index])
            for each in layers
            if spare[each]
            for cost, index in _costs(rest, each, values[each], targets, chosen, TRIAL_WORK / len(layers) / left)
        ]
        for _, each, neuron in sorted(costs):
            if spare[each] and len(chosen) < enough:
                chosen.append(neuron)
                spare[each] -= 1
    return chosen


def dead_neurons(network: Network, samples: Samples) -> list[int]:
    """The identities of ReLU neurons that never fire, and of others stuck at one value. Muting kills no neuron.

    Steps so large that they kill most of a layer leave the survivors with huge outputs, which would kill it again.
    So if such a network gives nearly all samples the same answer, those count as dead too.
    """
    ranges = _ranges(replace(network, muted=frozenset()), samples)
    dead = [
        high == 0 if activation == "relu" else (high - low < STILL) & (len(samples) > 1)
        for activation, (low, high) in zip(network.activations, ranges, strict=True)
    ]
    if any(layer.mean() > 0.5 for layer in dead) and _has_one_answer(network, samples):
        dead = [layer | (np.abs(limits).max(axis=0) > BLOWN_UP) for layer, limits in zip(dead, ranges, strict=True)]
    return [ids[index] for ids, layer in zip(network.ids, dead, strict=True) for index in np.flatnonzero(layer)]


def dead_layer(network: Network, samples: Samples) -> int | None:
    """The first hidden layer that passes nothing on, since each of its neurons is dead or muted."""
    silent = network.muted.union(dead_neurons(network, samples))
    return next((layer for layer, ids in enumerate(network.ids, start=1) if silent.issuperset(ids)), None)


def _costs(
    network: Network, layer: int, values: Floats, targets: Floats, gone: list[int], work: float
) -> list[tuple[float, int]]:
    """The rise in loss, and the index, of each neuron of a layer whose outputs on the samples are `values`."""
    tail, loss, units = network.after(layer), network.output_function.loss, by_unit(network, layer, values)
    pieces = chunks(tail, len(values))
    passes = Passes(tail, pieces[0].stop)
    before, changes = np.empty(len(values), np.float32), np.empty(units.shape[:2], np.float32)
    for rows in pieces:
        outputs = passes.forward(values[rows])
        before[rows] = loss(outputs, targets[rows])
        slopes = passes.input_errors(passes.backward(outputs - targets[rows]))
        changes[rows] = by_unit(network, layer, values[rows] * slopes).sum(axis=2)
    # The loss's slope says how much each sample's loss would change. Gains count as harm too, since a straight line
    # promises more than the curve gives, and a sample with little loss is nearer to where the curve bends.
    estimates = (np.square(changes) / (2 * np.maximum(before, 1e-6))[:, None]).mean(axis=0)
    order = [index for index in np.argsort(estimates) if network.ids[layer - 1][index] not in gone]
    trials = int(work / (len(values) * tail.layout.work))
    for index in order[:trials]:
        kept, units[:, index] = units[:, index].copy(), 0
        after = np.concatenate([loss(passes.forward(values[rows]), targets[rows]) for rows in pieces])
        estimates[index] = (after - before).mean()
        units[:, index] = kept
    return [(float(estimates[index]), index) for index in order]


def _has_one_answer(network: Network, samples: Samples) -> bool:
    outputs = predict(network, samples.inputs)
    answers = outputs.argmax(axis=1) if network.sizes[-1] > 1 else outputs[:, 0] > 0.5
    return bool(np.bincount(answers).max() > 0.9 * len(samples))


def _ranges(network: Network, samples: Samples) -> list[Floats]:
    """For each hidden layer, the lowest and the highest output of each neuron."""
    _check(network, samples)
    ranges = [np.repeat(np.array([[np.inf], [-np.inf]], np.float32), size, axis=1) for size in network.sizes[1:-1]]
    for _, neurons in layer_outputs(network, samples.inputs):
        for layer, (low, high) in enumerate(ranges, start=1):
            values = by_unit(network, layer, neurons[layer])
            np.minimum(low, values.min(axis=(0, 2)), out=low)
            np.maximum(high, values.max(axis=(0, 2)), out=high)
    return ranges


def _examples(network: Network, samples: Samples) -> tuple[Floats, Floats]:
    """Inputs and targets of the samples whose classes the network has."""
    _check(network, samples)
    samples = samples.select(np.flatnonzero(samples.labels_for(network.classes) != NO_CLASS))
    _check(network, samples)
    samples = samples.select(affordable_rows(network, len(samples), len(samples), JUDGING_WORK))
    return as_floats(samples.inputs), samples.targets_for(network)


def _check(network: Network, samples: Samples) -> None:
    samples.check_trainable()
    samples.check_fits(network)
    if not len(samples):
        raise GoodgameError("Neurons are judged on training samples of the network's classes, and there are none.")
