"""Putting the arrays of a convolutional network in order, and reading what their names say about the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, product

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.layout import MAX_PARAMETERS
from goodgame.formats.arrays.batch_norm import BatchNorm
from goodgame.formats.arrays.orders import NamedLayer, orders, with_biases
from goodgame.formats.arrays.outline import Outline, modules_between

PYTORCH_AXES, KERAS_AXES, MLX_AXES = (0, 1, 2, 3), (3, 2, 0, 1), (0, 3, 1, 2)
"""How each library's filters are turned to be (filters, maps, height, width)."""
MAX_CONVOLUTIONS, MAX_CLASSES = 24, 5000
ADDED = ""
"""The name of a layer that is not in the file."""
HINTED, STATED = 1.5, 6.0
"""The rarity of going against what names hint at, and against what they all but state."""


@dataclass(frozen=True, eq=False)
class Stack:
    """Filters are (filters, maps, height, width), and dense weights are (neurons, inputs)."""

    convolutions: Sequence[NamedLayer]
    dense: Sequence[NamedLayer]
    axes: tuple[int, ...]
    outline: Outline
    norms: Sequence[BatchNorm] = ()
    homes: tuple[int, ...] = ()
    """The layer that each batch normalisation most likely belongs to, counted from 0 for the inputs."""

    @property
    def layers(self) -> list[NamedLayer]:
        return [*self.convolutions, *self.dense]

    @property
    def sizes(self) -> list[int]:
        return [self.convolutions[0].weights.shape[1], *(len(layer.weights) for layer in self.layers)]

    @property
    def spots(self) -> int:
        """How many values of each map reach the first dense layer."""
        return int(self.dense[0].weights.shape[1]) // len(self.convolutions[-1].weights)

    @cached_property
    def rooms(self) -> list[int | None]:
        """How many modules without arrays follow each hidden layer, where the indices of an `nn.Sequential` tell."""
        gaps = modules_between([layer.name for layer in self.layers])
        return [None if gap is None else max(0, gap - self.homes.count(at)) for at, gap in enumerate(gaps, 1)]

    @cached_property
    def likely_activations(self) -> tuple[str, ...]:
        following = zip(self.rooms, self.layers[1:], strict=True)
        return self.outline.likely_activations([room != 0 and layer.name != ADDED for room, layer in following])

    def pooling_odds(self, at: int) -> float:
        """The rarity that the names give to no pooling after `layers[at]` or, if it is negative, to pooling."""
        outline = self.outline
        start, stop = (outline.place(layer.name) for layer in self.layers[at : at + 2])
        is_named = Outline(outline.names[start + 1 : stop]).mentions("pool")
        if self.axes == KERAS_AXES and outline.mentions("flatten|pool") and start < stop < len(outline.names):
            return STATED if is_named else -STATED
        if (room := self.rooms[at]) is not None and room < 2:
            return -STATED / 2
        return HINTED if is_named else HINTED / 2 if room else 0.0


def stacked(
    layers: Sequence[NamedLayer], spare_biases: Sequence[Floats], norms: Sequence[BatchNorm], outline: Outline
) -> Stack | None:
    """None if the arrays do not form one chain."""
    filters, matrices = ([each for each in layers if each.weights.ndim == count] for count in (4, 2))

    if len(filters) > MAX_CONVOLUTIONS:
        return None

    def oddity(axes: tuple[int, ...]) -> int:  # windows are nearly always square
        return sum(each.weights.shape[axes[2]] != each.weights.shape[axes[3]] for each in filters)

    options = [KERAS_AXES, PYTORCH_AXES] if "kernel" in filters[0].name else [PYTORCH_AXES, KERAS_AXES]
    for is_grouped, axes in product((False, True), sorted([*options, MLX_AXES], key=oddity)):
        for is_turned in (axes == KERAS_AXES, axes != KERAS_AXES):
            turned = [replace(each, weights=each.weights.transpose(axes)) for each in filters]
            turned += [replace(each, weights=each.weights.T) if is_turned else each for each in matrices]
            for order in orders(_ungrouped(turned) if is_grouped else turned):
                if (chain := with_biases(order, spare_biases)) and len(chain[-1].weights) <= MAX_CLASSES:
                    return _with_norms(_split(chain, axes, outline), norms)
    return None


def _ungrouped(layers: list[NamedLayer]) -> list[NamedLayer]:
    """Filters that each read only their own group of maps become ordinary ones, filled up with weights of 0."""
    filled = layers[:1]
    for before, layer in pairwise(layers):
        (filters, own, *window), maps = layer.weights.shape, len(before.weights)
        groups = maps // own
        if window and maps % own == 0 and filters % groups == 0 and layer.weights.size * groups < MAX_PARAMETERS:
            is_own = np.repeat(np.eye(groups, dtype=np.float32), filters // groups, axis=0)
            weights = is_own[:, :, None, None, None] * layer.weights[:, None]
            layer = replace(layer, weights=weights.reshape(filters, maps, *window))
        filled.append(layer)
    return filled


def _split(chain: list[NamedLayer], axes: tuple[int, ...], outline: Outline) -> Stack:
    """A network that ends in filters has one for each class. It gains a dense layer that passes their values on."""
    convolutions = [layer for layer in chain if layer.weights.ndim == 4]
    dense = chain[len(convolutions) :] or [NamedLayer(ADDED, np.eye(len(chain[-1].weights), dtype=np.float32))]
    return Stack(convolutions, dense, axes, outline)


def _with_norms(stack: Stack, norms: Sequence[BatchNorm]) -> Stack | None:
    sizes, first = stack.sizes, stack.dense[0]
    for norm in [each for each in norms if len(each.scale) == first.weights.shape[1] not in sizes]:
        # It normalises the flattened maps, so it can be folded into the layer that reads them.
        bias = first.weights @ norm.shift + (0 if first.bias is None else first.bias)
        first = NamedLayer(first.name, first.weights * norm.scale, np.asarray(bias, np.float32))
        stack, norms = replace(stack, dense=[first, *stack.dense[1:]]), [each for each in norms if each is not norm]
    fitting = [[layer for layer, size in enumerate(sizes) if size == len(norm.scale)] for norm in norms]
    homes = [_layer_before(norm, stack) for norm in norms]
    if len(set(homes)) < len(homes) or not all(map(list.__contains__, fitting, homes, strict=True)):
        names, homes = ["", *(layer.name for layer in stack.layers)], []
        for norm, layers in zip(norms, fitting, strict=True):
            if not (free := [layer for layer in layers if layer not in homes]):
                return None
            # `bn2` belongs to `conv2`.
            homes.append(min(free, key=lambda layer: _numbers(names[layer]) != _numbers(norm.name)))
    return None if sizes[0] > 1 and 0 in homes else replace(stack, norms=norms, homes=tuple(homes))


def _layer_before(norm: BatchNorm, stack: Stack) -> int:
    """The layer with weights that the file lists last before it."""
    places = [stack.outline.place(layer.name) for layer in stack.layers]
    earlier = [place for place in places if place < stack.outline.place(norm.name)]
    return places.index(max(earlier)) + 1 if earlier else 0


def _numbers(name: str) -> list[str]:
    return re.findall("[0-9]+(?![dD](?![a-z]))", name)
