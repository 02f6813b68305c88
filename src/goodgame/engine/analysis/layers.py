"""Parts of a network: their names, their units, and how many samples it is quick to run through them."""

import math

import numpy as np

from goodgame.engine.analysis.maps import weight_shape
from goodgame.engine.arrays import Floats, Ints, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.passes import forward_pass
from goodgame.engine.samples import as_floats

CHUNK_VALUES = 2_000_000


def layer_name(network: Network, layer: int) -> str:
    return "Input" if layer == 0 else "Output" if layer == len(network.sizes) - 1 else f"Hidden {layer}"


def check_place(network: Network, layer: int, index: int = 0, first_layer: int = 1) -> None:
    if not first_layer <= layer < len(network.sizes):
        raise GoodgameError(f"Choose a layer from {first_layer} to {len(network.sizes) - 1}, not {layer}.")
    if not 0 <= index < network.sizes[layer]:
        unit = network.layout.weighted[layer - 1].unit_name if layer else "input"
        raise GoodgameError(f"Layer {layer} has {unit}s 0 to {network.sizes[layer] - 1}, not {index}.")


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


def values_by_layer(network: Network, inputs: Pixels | Floats) -> list[Floats]:
    """The inputs, what each hidden layer passes on, and the output's sums. Patches are held for a chunk only."""
    widths = [
        network.sizes[0],
        *(math.prod(layer.incoming) for layer in network.layout.weighted[1:]),
        network.sizes[-1],
    ]
    values = [np.empty((len(inputs), width), np.float32) for width in widths]
    for rows in chunks(network, len(inputs)):
        passes = forward_pass(network, as_floats(inputs[rows]))
        parts = [passes.layers[0].arrivals[0], *passes.neurons[1:-1], passes.layers[-1].sums]
        for whole, part in zip(values, parts, strict=True):
            whole[rows] = part
    return values


def weight_tiles(network: Network, layer: int) -> Floats | None:
    """(units, height, width): each unit's weights as a picture, or None if the layer reads no picture or maps.

    The weights for each incoming map lie side by side in a grid, with a line of zeros between them.
    """
    own, shape = network.layout.weighted[layer - 1], weight_shape(network.layout, layer)
    if shape is None and layer == 1 and network.picture:
        shape = (1, *network.picture)
    if shape is None:
        return None
    maps, height, width = shape
    columns = math.ceil(math.sqrt(maps))
    tiles = np.pad(network.weights[layer - 1].T.reshape(-1, *shape), [(0, 0), (0, -maps % columns), (0, 1), (0, 1)])
    grid = tiles.reshape(own.units, -1, columns, height + 1, width + 1).swapaxes(2, 3)
    return grid.reshape(own.units, -1, columns * (width + 1))[:, :-1, :-1]
