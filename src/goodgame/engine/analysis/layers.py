"""Parts of a network: their names, their units, and how many samples it is quick to run through them."""

import math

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


def by_unit(network: Network, layer: int, values: Floats) -> Floats:
    """A view of a layer's sums or outputs as (samples, units, spots). A neuron has one spot, and a filter a map."""
    return values.reshape(len(values), network.sizes[layer], values.shape[1] // network.sizes[layer])


def affordable_rows(network: Network, count: int, most: int, multiplications: float = math.inf) -> Ints:
    """Evenly spread rows out of `count`: at most `most`, and fewer where a forward pass would cost more than given."""
    taken = int(min(count, most, max(100, multiplications / network.layout.work)))
    return np.linspace(0, count - 1, taken).astype(np.intp)


def chunks(network: Network, count: int) -> list[slice]:
    """Rows to run at a time. Few large chunks, since beside a painting window each call waits for the interpreter."""
    size = max(1, CHUNK_VALUES // network.layout.memory)
    return [slice(start, min(count, start + size)) for start in range(0, count, size)]
