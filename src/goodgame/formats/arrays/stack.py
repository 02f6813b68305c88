"""Putting the arrays of a convolutional network in order, and reading what their names say about the rest."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.layers.sliding import Sliding
from goodgame.formats.arrays.arrangements import MAX_SEARCH_STEPS, NamedLayer
from goodgame.formats.arrays.batch_norm import BatchNorm, sequential_place

PYTORCH_AXES, KERAS_AXES, MLX_AXES = (0, 1, 2, 3), (3, 2, 0, 1), (0, 3, 1, 2)
"""How each library's filters are turned to be (filters, maps, height, width)."""
GREY_OR_COLOUR = (1, 3)
MAX_CONVOLUTIONS = 24
HINTED, STATED = 1.5, 6.0
"""The rarity of going against what names hint at, and against what they all but state."""


@dataclass(frozen=True)
class Outline:
    """What a file says of its layers, apart from their arrays."""

    names: Sequence[str] = ()
    """In the file's order, with those that have no weights. A name may be followed by a space and the layer's class."""
    sliding: Mapping[str, Sliding] = field(default_factory=dict)
    """The convolutions and poolings whose settings a whole saved model states."""

    def mentions(self, pattern: str) -> bool:
        return any(re.search(pattern, name, re.IGNORECASE) for name in self.names)

    def place(self, key: str) -> int:
        """Of the layer to which this array belongs."""
        return self._places.get(owner_of(key), len(self.names))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}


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
        return [self.convolutions[0].matrix.shape[1], *(len(layer.matrix) for layer in self.layers)]

    @property
    def spots(self) -> int:
        """How many values of each map reach the first dense layer."""
        return int(self.dense[0].matrix.shape[1]) // len(self.convolutions[-1].matrix)

    def room_after(self, at: int) -> int | None:
        """How many layers without arrays follow `layers[at]`, where the indices of an `nn.Sequential` tell."""
        places = [sequential_place(layer.name) for layer in self.layers]
        gaps = [b[1] - a[1] - 1 if a and b and a[0] == b[0] and a[1] < b[1] else None for a, b in pairwise(places)]
        # If no index is left out anywhere, the layers are in a plain list.
        return None if (gap := gaps[at]) is None or not any(gaps) else max(0, gap - self.homes.count(at + 1))

    def pooling_odds(self, at: int) -> float:
        """The rarity that the names give to no pooling after `layers[at]` or, if it is negative, to pooling."""
        outline = self.outline
        start, stop = (outline.place(layer.name) for layer in self.layers[at : at + 2])
        is_named = Outline(outline.names[start + 1 : stop]).mentions("pool")
        if self.axes == KERAS_AXES and outline.mentions("flatten|pool") and start < stop < len(outline.names):
            return STATED if is_named else -STATED
        if (room := self.room_after(at)) is not None and room < 2:
            return -STATED / 2
        return HINTED if is_named else HINTED / 2 if room else 0.0


def owner_of(key: str) -> str:
    """The layer in a name such as `conv1.weight` or `dense/kernel`."""
    return re.sub(r"[./][^./]*\Z", "", key)


def stacked(
    layers: Sequence[NamedLayer], spare_biases: Sequence[Floats], norms: Sequence[BatchNorm], outline: Outline
) -> Stack | None:
    """None if the arrays do not form one chain."""
    filters, matrices = ([each for each in layers if each.matrix.ndim == count] for count in (4, 2))

    def oddity(axes: tuple[int, ...]) -> int:  # windows are nearly always square
        return sum(each.matrix.shape[axes[2]] != each.matrix.shape[axes[3]] for each in filters)

    options = [KERAS_AXES, PYTORCH_AXES] if "kernel" in filters[0].name else [PYTORCH_AXES, KERAS_AXES]
    for axes in sorted([*options, MLX_AXES], key=oddity):
        for is_turned in (axes == KERAS_AXES, axes != KERAS_AXES):
            turned = [replace(each, matrix=each.matrix.transpose(axes)) for each in filters]
            turned += [replace(each, matrix=each.matrix.T) if is_turned else each for each in matrices]
            for order in _chains(turned):
                if (chain := _with_biases(order, spare_biases)) and (stack := _split(chain, axes, outline)):
                    return _with_norms(stack, norms)
    return None


def _chains(layers: list[NamedLayer]) -> Iterator[list[NamedLayer]]:
    """The orders in which each layer can take what the one before gives. The file's own order comes first."""
    unfinished: list[list[NamedLayer]] = [[]]
    for _ in range(MAX_SEARCH_STEPS):
        if not unfinished:
            return
        order = unfinished.pop()
        if len(order) == len(layers):
            yield order
        used = set(order)
        unfinished += reversed([[*order, each] for each in layers if each not in used and _follows(order, each.matrix)])


def _follows(order: list[NamedLayer], weights: Floats) -> bool:
    if not order:
        return weights.ndim == 4 and weights.shape[1] in GREY_OR_COLOUR
    before = order[-1].matrix
    if before.ndim == weights.ndim:
        return bool(weights.shape[1] == len(before))
    return before.ndim == 4 and weights.shape[1] % len(before) == 0


def _with_biases(order: list[NamedLayer], spare_biases: Sequence[Floats]) -> list[NamedLayer] | None:
    spare, layers = list(spare_biases), []
    for layer in order:
        sizes = [len(each) for each in spare]
        if layer.bias is None and len(layer.matrix) in sizes:
            layer = replace(layer, bias=spare.pop(sizes.index(len(layer.matrix))))
        layers.append(layer)
    fits = all(layer.bias is None or len(layer.bias) == len(layer.matrix) for layer in layers)
    return layers if fits and not spare else None


def _split(chain: list[NamedLayer], axes: tuple[int, ...], outline: Outline) -> Stack | None:
    """A last convolution has a filter for each class. Its window covers the whole map, so it is a dense layer."""
    count = sum(layer.matrix.ndim == 4 for layer in chain[:-1])
    dense = [replace(layer, matrix=layer.matrix.reshape(len(layer.matrix), -1)) for layer in chain[count:]]
    return Stack(chain[:count], dense, axes, outline) if 0 < count <= MAX_CONVOLUTIONS else None


def _with_norms(stack: Stack, norms: Sequence[BatchNorm]) -> Stack | None:
    sizes, first = stack.sizes, stack.dense[0]
    for norm in [each for each in norms if len(each.scale) == first.matrix.shape[1] not in sizes]:
        # It normalises the flattened maps, so it can be folded into the layer that reads them.
        bias = first.matrix @ norm.shift + (0 if first.bias is None else first.bias)
        first = NamedLayer(first.name, first.matrix * norm.scale, np.asarray(bias, np.float32))
        stack, norms = replace(stack, dense=[first, *stack.dense[1:]]), [each for each in norms if each is not norm]
    fitting = [[layer for layer, size in enumerate(sizes) if size == len(norm.scale)] for norm in norms]
    homes = [_layer_before(norm, stack) for norm in norms]
    if len(set(homes)) < len(homes) or not all(map(list.__contains__, fitting, homes)):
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


def is_untrained(layer: NamedLayer) -> bool:
    """Whether its weights still fill the range in which PyTorch starts them, and none has left it."""
    limit, highest = 1 / math.sqrt(layer.matrix[0].size), float(np.abs(layer.matrix).max())
    return limit * (1 - 10 / layer.matrix.size) <= highest <= limit * 1.00001 and layer.name.endswith(".weight")
