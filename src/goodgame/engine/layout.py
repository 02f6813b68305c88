"""A network's layers, and where each one's weights lie in the flat buffer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError, TooLargeError
from goodgame.engine.layers.activations import spelt_activation
from goodgame.engine.layers.dense import Dense
from goodgame.engine.layers.layer import Dimensions, FixedLayer, Layer, WeightedLayer
from goodgame.engine.layers.outputs import OUTPUTS
from goodgame.engine.layers.sliding import Sliding

MAX_LAYERS = 200
MAX_LAYER_SIZE = 100_000
MAX_PARAMETERS = 50_000_000
MAX_WORK = 500_000_000
"""Multiplications for one sample. People's MNIST networks make up to 20 million."""
MAX_MEMORY = 20_000_000
"""Numbers that a pass holds for one sample."""

Shape = tuple[Any, ...]
"""A network as people name it: the number of inputs, then any convolution and pooling, then each dense layer's size."""


@dataclass(frozen=True)
class Layout:
    """Layers with weights are numbered from 1, and the input is layer 0. Pooling counts as part of the layer before.

    In the buffer, each is a row-major (fan_in, units) matrix, followed by one row of biases if the network has them.
    So 2-3-1 with biases is 13 numbers: 6 weights, 3 biases, 3 weights, 1 bias. Weights, gradients and the optimiser's
    state all share this layout.
    """

    incoming: Dimensions
    layers: tuple[Layer, ...]
    has_biases: bool = False

    def __post_init__(self) -> None:
        if len(self.incoming) not in (1, 3):
            raise GoodgameError("A network takes a row of numbers, or a picture.")
        count = 1 + sum(isinstance(layer, WeightedLayer) for layer in self.layers)
        if count < 2:
            raise GoodgameError("A shape needs at least an input and an output size, such as 784-10.")
        if max(count, len(self.layers) // 3) > MAX_LAYERS:
            raise TooLargeError(f"That is {len(self.layers) + 1:,} layers; the limit is {MAX_LAYERS}.")
        object.__setattr__(self, "layers", self._joined())
        if min(self.sizes) < 1:
            raise GoodgameError("Every layer needs at least one neuron.")
        for amount, limit, what in [
            (max(self.sizes), MAX_LAYER_SIZE, "neurons in a layer"),
            (self.count, MAX_PARAMETERS, "parameters"),
            (self.work, MAX_WORK, "multiplications for each sample"),
            (self.memory, MAX_MEMORY, "numbers in memory for each sample"),
        ]:
            if amount > limit:
                raise TooLargeError(f"That is {amount:,} {what}; the limit is {limit:,}.")
        if not isinstance(self.layers[-1], Dense):
            raise GoodgameError("A shape ends with the number of outputs.")
        if self.output not in OUTPUTS:
            raise GoodgameError(f"Outputs must be one of {', '.join(OUTPUTS)}, not “{self.output}”.")

    @classmethod
    def of(
        cls,
        shape: Sequence[Any],
        has_biases: bool = False,
        activations: str | Sequence[str] = "relu",
        output: str = "softmax",
        picture: tuple[int, int] | None = None,
    ) -> Layout:
        """`activations` names one for all hidden layers, or one for each: `"tanh,relu"` or a list.

        `picture` is the (height, width) of the inputs, which convolution and pooling need unless it is a square.
        """
        layers = [each if isinstance(each, Layer) else Dense(int(each)) for each in shape[1:]]
        layers[-1:] = [replace(last, activation=output) if isinstance(last, Dense) else last for last in layers[-1:]]
        slides = any(isinstance(layer, Sliding) for layer in layers)
        incoming = maps_of(shape[0], picture) if slides else tuple(shape[:1])
        return cls(incoming, tuple(layers), has_biases).with_activations(activations)

    def __str__(self) -> str:
        return shape_text(self.shape)

    @cached_property
    def shape(self) -> Shape:
        """It leaves out activations and rescaling, as a typed shape does."""
        named = (layer.as_typed() for layer in self.layers if isinstance(layer, Dense | Sliding))
        return (self.sizes[0], *named)

    @property
    def convolutions(self) -> int:
        """How many layers have filters. They are the first ones."""
        return sum(isinstance(layer, Sliding) for layer in self.weighted)

    @cached_property
    def places(self) -> tuple[int, ...]:
        """The place in `layers` of each layer with weights."""
        return tuple(place for place, layer in enumerate(self.layers) if isinstance(layer, WeightedLayer))

    @cached_property
    def weighted(self) -> tuple[WeightedLayer, ...]:
        """Layer `n` is `weighted[n - 1]`."""
        return tuple(layer for layer in self.layers if isinstance(layer, WeightedLayer))

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The number of inputs, and then each layer's number of units."""
        return (math.prod(self.incoming), *(layer.units for layer in self.weighted))

    @property
    def activations(self) -> tuple[str, ...]:
        """Of the hidden layers."""
        return tuple(layer.activation for layer in self.weighted[:-1])

    @property
    def output(self) -> str:
        return self.weighted[-1].activation

    @cached_property
    def spans(self) -> list[slice]:
        """The stretch of the buffer that each layer takes, biases included."""
        lengths = [(layer.fan_in + self.has_biases) * layer.units for layer in self.weighted]
        return [slice(start, stop) for start, stop in pairwise(accumulate(lengths, initial=0))]

    @property
    def count(self) -> int:
        """Of parameters."""
        return int(self.spans[-1].stop)

    @cached_property
    def work(self) -> int:
        """The multiplications in a forward pass of one sample. Use this, not `count`, to judge what is affordable."""
        return sum(layer.work for layer in self.layers)

    @cached_property
    def memory(self) -> int:
        """How many numbers a pass holds for one sample."""
        return self.sizes[0] + sum(layer.memory for layer in self.layers)

    def fixed_after(self, number: int) -> list[FixedLayer]:
        """The layers without weights that follow a numbered layer, or the input."""
        start, stop = (0, *self.places, len(self.layers))[number : number + 2]
        return [layer for layer in self.layers[start:stop] if isinstance(layer, FixedLayer)]

    def blocks(self, buffer: Floats) -> list[Floats]:
        """Each layer's weights as a matrix, with its biases (if any) as one more row."""
        return [buffer[span].reshape(-1, units) for span, units in zip(self.spans, self.sizes[1:], strict=True)]

    def weights(self, buffer: Floats) -> list[Floats]:
        return [block[:-1] if self.has_biases else block for block in self.blocks(buffer)]

    def biases(self, buffer: Floats) -> list[Floats]:
        """Each layer's biases; an empty list for a network without them."""
        return [block[-1] for block in self.blocks(buffer)] if self.has_biases else []

    def with_activations(self, activations: str | Sequence[str], output: str = "") -> Layout:
        names, hidden = activations.split(",") if isinstance(activations, str) else activations, len(self.sizes) - 2
        if len(names) not in (1, hidden):
            raise GoodgameError(
                f"{len(names)} activations are given, but {self} has {hidden} hidden layer{'s' * (hidden != 1)}. "
                "Give one for all of them, or one for each."
            )
        each = [*map(spelt_activation, [*names] * hidden if len(names) == 1 else names), output or self.output]
        layers = list(self.layers)
        for place, layer, name in zip(self.places, self.weighted, each, strict=True):
            layers[place] = replace(layer, activation=name)
        return replace(self, layers=tuple(layers))

    def with_units(self, number: int, sources: Sequence[int]) -> Layout:
        """With unit `i` of a layer being its old unit `sources[i]`, or a NEW one."""
        start, stop = (*self.places, len(self.layers))[number - 1 : number + 1]
        return self.spliced(start, stop, *(layer.with_units(sources) for layer in self.layers[start:stop]))

    def spliced(self, start: int, stop: int, *layers: Layer) -> Layout:
        """With these layers in place of `layers[start:stop]`."""
        return replace(self, layers=(*self.layers[:start], *layers, *self.layers[stop:]))

    def _joined(self) -> tuple[Layer, ...]:
        """The layers, each knowing what it receives."""
        layers, incoming = list[Layer](), self.incoming
        for layer in self.layers:
            layers.append(layer if layer.incoming == incoming else replace(layer, incoming=incoming))
            try:
                layers[-1].check()
            except GoodgameError as error:
                raise GoodgameError(
                    f"Layer {len(layers)} after the input, “{layer}”, does not fit: {error}."
                ) from error
            incoming = layers[-1].outgoing
        return tuple(layers)


def shape_text(shape: Sequence[Any]) -> str:
    return "-".join(map(str, shape))


def maps_of(inputs: int, picture: tuple[int, int] | None) -> Dimensions:
    """The inputs as one map, for a window to slide over."""
    height, width = picture or (math.isqrt(inputs),) * 2
    if height * width != inputs:
        raise GoodgameError(f"Filters and pooling need a picture, and {inputs:,} inputs do not make one.")
    return (1, height, width)
