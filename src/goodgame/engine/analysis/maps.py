"""The maps that filters make, and which part of the picture each spot of a map is made from."""

from typing import NamedTuple

import numpy as np

from goodgame.engine.arrays import Floats, Ints, Pixels
from goodgame.engine.layers.layer import Layer
from goodgame.engine.layers.resizing import Resizing
from goodgame.engine.layers.sliding import Box, Sliding
from goodgame.engine.layout import Layout
from goodgame.engine.passes import Passes

MAKES_MAPS = (Sliding, Resizing)


class MapSpot(NamedTuple):
    row: int
    column: int
    depth: int = 0
    """0 in a filter's own map. Each layer without weights after it, such as pooling, adds 1."""


def map_sizes(layout: Layout, layer: int) -> dict[int, tuple[int, ...]]:
    """The (height, width) of a layer's maps and of its pooled maps, by depth. It is empty for a dense layer."""
    own = layout.weighted[layer - 1].outgoing if layer else layout.incoming
    if len(own) == 1 or not any(isinstance(each, MAKES_MAPS) for each in layout.layers):
        return {}
    following = enumerate(layout.fixed_after(layer), start=1)
    return {0: own[1:]} | {depth: each.outgoing[1:] for depth, each in following if isinstance(each, MAKES_MAPS)}


def maps_at(passes: Passes, layer: int, depth: int = 0) -> Floats:
    """(maps, height, width) for the first sample of a forward pass. Layer 0 has one map, which is the picture."""
    reader = passes.layers[layer]
    incoming = [*reader.before, reader.layer][depth].incoming
    return np.reshape(reader.arrivals[depth][0], incoming)


def strongest_spot(passes: Passes, layer: int, index: int, under: MapSpot | None = None) -> MapSpot:
    """Where a filter's sum is highest: in its whole map, or among the spots under one, such as a pooled one."""
    each = passes.layers[layer - 1]
    sums = each.sums[0].reshape(each.layer.outgoing)[index]
    box = receptive_fields(passes.network.layout, layer, under)[layer, 0] if under else (0, 0, *sums.shape)
    top, left, bottom, right = np.clip(box, 0, sums.shape * 2).tolist()
    row, column = divmod(int(sums[top:bottom, left:right].argmax()), right - left)
    return MapSpot(top + row, left + column)


def middle_spot(layout: Layout, layer: int) -> int:
    """The middle of a layer's maps, counted along their rows."""
    rows, columns = map_sizes(layout, layer)[0]
    return rows // 2 * columns + columns // 2


def receptive_fields(layout: Layout, layer: int, spot: MapSpot) -> dict[tuple[int, int], Box]:
    """By (layer, depth), the part of each earlier map that a spot is made from. It may reach into the padding."""
    box: Box = (spot.row, spot.column, spot.row + 1, spot.column + 1)
    fields = {}
    for number in range(layer, -1, -1):
        makers: list[Layer | None] = [layout.weighted[number - 1] if number else None, *layout.fixed_after(number)]
        for depth in range(spot.depth if number == layer else len(makers) - 1, -1, -1):
            fields[number, depth] = box
            if isinstance(maker := makers[depth], MAKES_MAPS):
                box = maker.sees(box)
    return fields


def cut_out(picture: Pixels | Floats, box: Box, fill: float = 0) -> Floats:
    """A part of a 2-D array, with `fill` wherever the box reaches past its edges."""
    top, left, bottom, right = box
    rows, columns = np.arange(top, bottom)[:, None], np.arange(left, right)
    inside = (rows >= 0) & (rows < picture.shape[0]) & (columns >= 0) & (columns < picture.shape[1])
    return np.where(inside, picture[rows % picture.shape[0], columns % picture.shape[1]], np.float32(fill))


def pooling_window(passes: Passes, layer: int, index: int, spot: MapSpot) -> tuple[Floats, Box]:
    """The values that a pooled spot is made from, with NaN for padding, and where in their map they lie."""
    box = receptive_fields(passes.network.layout, layer, spot)[layer, spot.depth - 1]
    values = maps_at(passes, layer, spot.depth - 1)[index]
    top, left, bottom, right = np.clip(box, 0, values.shape * 2).tolist()
    return cut_out(values, box, np.nan), (top, left, bottom, right)


def patches_at(layout: Layout, layer: int, inputs: Pixels | Floats, spots: Ints) -> Floats:
    """(samples, height, width): what a filter sees of each sample from one spot, counted along its map's rows."""
    width = map_sizes(layout, layer)[0][1]
    boxes = [receptive_fields(layout, layer, MapSpot(*divmod(spot, width)))[0, 0] for spot in [0, *spots.tolist()]]
    patches = [cut_out(row.reshape(layout.incoming[1:]), box) for row, box in zip(inputs, boxes[1:], strict=True)]
    top, left, bottom, right = boxes[0]
    return np.array(patches, np.float32).reshape(-1, bottom - top, right - left)


def weight_shape(layout: Layout, layer: int) -> tuple[int, ...] | None:
    """The (maps, height, width) in which one unit's weights lie, if its layer reads maps."""
    each = layout.weighted[layer - 1]
    if not map_sizes(layout, layer - 1):
        return None
    return (each.incoming[0], *each.window) if isinstance(each, Sliding) else each.incoming


def by_source(passes: Passes, layer: int) -> tuple[Floats, Floats]:
    """For a layer that reads maps: the size of each map's input, and its weight for each unit, as (maps, units).

    Many weights lead from a map to a unit. This is their mean, in which each counts by the input that it carries.
    """
    each = passes.layers[layer - 1]
    inputs = each.weighed.mean(axis=0).reshape(each.layer.incoming[0], 1, -1)
    sizes = np.abs(inputs).sum(axis=2)
    carried: Floats = inputs @ each.layer.rows_of(each.weights)
    return sizes[:, 0], carried[:, 0] / sizes.clip(1e-30)
