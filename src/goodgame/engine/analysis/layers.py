"""Parts of a network: their names, their sums, and how many samples it is quick to run through them."""

import math
from dataclasses import replace

import numpy as np

from goodgame.engine.arrays import Floats, Ints
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network

CHUNK_VALUES = 2_000_000


def layer_name(network: Network, layer: int) -> str:
    return "Input" if layer == 0 else "Output" if layer == len(network.sizes) - 1 else f"Hidden {layer}"


def check_place(network: Network, layer: int, index: int = 0, first_layer: int = 1) -> None:
    if not first_layer <= layer < len(network.sizes):
        raise GoodgameError(f"Choose a layer from {first_layer} to {len(network.sizes) - 1}, not {layer}.")
    if not 0 <= index < network.sizes[layer]:
        raise GoodgameError(f"Layer {layer} has neurons 0 to {network.sizes[layer] - 1}, not {index}.")


def sums_into(network: Network, layer: int, incoming: Floats, neurons: int | slice = slice(None)) -> Floats:
    """What a layer's neurons add up before their activation, from what the forward pass gave the layer before."""
    sums: Floats = incoming @ network.weights[layer - 1][:, neurons]
    return sums + network.biases[layer - 1][neurons] if network.layout.has_biases else sums


def after(network: Network, layer: int) -> Network:
    """The rest of the network, which takes a hidden layer's outputs as its inputs. It shares the buffer."""
    return replace(
        network,
        layout=replace(network.layout, sizes=network.sizes[layer:]),
        parameters=network.parameters[network.layout.spans[layer].start :],
        activations=network.activations[layer:],
        ids=network.ids[layer:],
        scaling=None,
    )


def affordable_rows(network: Network, count: int, most: int, multiplications: float = math.inf) -> Ints:
    """Evenly spread rows out of `count`: at most `most`, and fewer where a forward pass would cost more than given."""
    taken = int(min(count, most, max(100, multiplications / network.layout.count)))
    return np.linspace(0, count - 1, taken).astype(np.intp)


def chunks(network: Network, count: int) -> list[slice]:
    """Rows to run at a time. Few large chunks, since beside a painting window each call waits for the interpreter."""
    size = max(1, CHUNK_VALUES // sum(network.sizes))
    return [slice(start, min(count, start + size)) for start in range(0, count, size)]
