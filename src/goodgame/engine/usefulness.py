"""Which hidden neurons a network could do without, judged on training samples."""

from dataclasses import replace

from goodgame.engine.network import Network
from goodgame.engine.passes import neuron_values
from goodgame.engine.samples import Samples, as_floats
from goodgame.engine.scoring import score


def least_useful(network: Network, samples: Samples, layer: int | None = None, count: int = 1) -> list[int]:
    ids = [n for at, each in enumerate(network.ids, 1) if layer in (None, at) and len(each) > 1 for n in each]
    return sorted(ids, key=lambda n: score(replace(network, muted=network.muted | {n}), samples).loss)[:count]


def dead_neurons(network: Network, samples: Samples) -> list[int]:
    values = neuron_values(network, as_floats(samples.inputs))[1:-1]
    return [
        n
        for ids, v in zip(network.ids, values, strict=True)
        for n, on in zip(ids, v.any(axis=0), strict=True)
        if not on
    ]


def dead_layer(network: Network, samples: Samples) -> int | None:
    dead = set(dead_neurons(network, samples))
    return next((layer for layer, ids in enumerate(network.ids, 1) if dead.issuperset(ids)), None)
