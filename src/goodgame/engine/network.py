"""A network: a layout, one buffer of parameters, and what its neurons and outputs are called."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from goodgame.engine.arrays import Floats, read_only
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Inputs, PictureInputs
from goodgame.engine.layers.outputs import OUTPUTS, Output, in_units
from goodgame.engine.layout import Layout
from goodgame.engine.tasks import CLASSES, Task


@dataclass(frozen=True, eq=False)
class Network:
    """Layers count from 0, the input. Layer `n` has `weights[n - 1]` and, if it is hidden, `ids[n - 1]`."""

    layout: Layout
    parameters: Floats
    classes: tuple[str, ...]
    """The name of each output."""
    ids: tuple[tuple[int, ...], ...]
    """An identity for each hidden neuron, which outlives edits around it."""
    next_id: int
    muted: frozenset[int] = frozenset()
    """Identities of the neurons whose output is held at zero."""
    frozen: frozenset[int] = frozenset()
    """Weight layers that training leaves alone."""
    scaling: Floats | None = None
    """(2, inputs): the first layer receives `(input - scaling[0]) * scaling[1]`. For tables in their own units."""
    units: Floats | None = None
    """(2, outputs): linear outputs are `units[0] + sum * units[1]`. For a regression in its own units."""
    task: Task = CLASSES
    inputs: Inputs | None = None
    """What its inputs mean, where that is known."""

    def __post_init__(self) -> None:
        sizes = self.layout.sizes
        if self.parameters.shape != (self.layout.count,):
            raise GoodgameError(f"{self.layout} has {self.layout.count:,} parameters, not {self.parameters.size:,}.")
        if tuple(map(len, self.ids)) != sizes[1:-1]:
            raise GoodgameError(f"The neurons do not match the hidden layers of {self.layout}.")
        if len(set(self.classes)) != sizes[-1] or len(self.classes) != sizes[-1]:
            raise GoodgameError(f"{self.layout} needs {sizes[-1]} different class names.")
        for name, rows, size in [("inputs", self.scaling, sizes[0]), ("outputs", self.units, sizes[-1])]:
            if rows is not None and rows.shape != (2, size):
                raise GoodgameError(f"The scaling does not match the {size} {name}.")

    @classmethod
    def from_buffer(cls, layout: Layout, parameters: Floats, classes: Sequence[str] | None = None) -> Network:
        """A network around this buffer. Classes are named 0, 1, 2… unless given."""
        hidden = layout.sizes[1:-1]
        return cls(
            layout,
            read_only(parameters),
            tuple(map(str, range(layout.sizes[-1])) if classes is None else classes),
            ids=tuple(tuple(range(start, stop)) for start, stop in pairwise(accumulate(hidden, initial=0))),
            next_id=sum(hidden),
        )

    @classmethod
    def from_weights(
        cls,
        layout: Layout,
        weights: Sequence[Floats],
        biases: Sequence[Floats] = (),
        classes: Sequence[str] | None = None,
    ) -> Network:
        """A network with a copy of these (fan_in, units) matrices, and of biases for every layer or for none."""
        layout = replace(layout, has_biases=bool(biases))
        parameters = np.empty(layout.count, np.float32)
        views = layout.weights(parameters) + layout.biases(parameters)
        for view, given in zip(views, [*weights, *biases], strict=True):
            if view.shape != given.shape:
                raise GoodgameError(f"The layers do not chain: {layout} needs {view.shape}, not {given.shape}.")
            view[...] = given
        return cls.from_buffer(layout, parameters, classes)

    @classmethod
    def from_layers(
        cls,
        weights: Sequence[Floats],
        biases: Sequence[Floats] = (),
        activations: str | Sequence[str] = "relu",
        output: str = "softmax",
        classes: Sequence[str] | None = None,
    ) -> Network:
        """A dense network whose shape follows from its (inputs, outputs) matrices."""
        shape = (weights[0].shape[0], *(matrix.shape[1] for matrix in weights))
        return cls.from_weights(Layout.of(shape, bool(biases), activations, output), weights, biases, classes)

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.layout.sizes

    @property
    def picture(self) -> tuple[int, int] | None:
        """The (height, width) of its inputs, if they are known to be a picture."""
        if len(incoming := self.layout.incoming) == 3:
            return incoming[1], incoming[2]
        return self.inputs.size if isinstance(self.inputs, PictureInputs) else None

    @property
    def activations(self) -> tuple[str, ...]:
        return self.layout.activations

    @property
    def output(self) -> str:
        return self.layout.output

    @property
    def output_function(self) -> Output:
        return in_units(*self.units) if self.output == "linear" and self.units is not None else OUTPUTS[self.output]

    @property
    def weights(self) -> list[Floats]:
        return self.layout.weights(self.parameters)

    @property
    def biases(self) -> list[Floats]:
        return self.layout.biases(self.parameters)

    def locate(self, neuron: int) -> tuple[int, int]:
        """The (layer, index) at which the hidden neuron with this identity now is."""
        for layer, ids in enumerate(self.ids, start=1):
            if neuron in ids:
                return layer, ids.index(neuron)
        raise GoodgameError("That neuron is no longer in the network.")

    def heard(self, layer: int) -> Floats | None:
        """For each value that a layer passes on, 0 if its unit is muted and otherwise 1. None if none is muted."""
        if not self.muted or layer == 0 or self.muted.isdisjoint(self.ids[layer - 1]):
            return None
        heard = np.array([unit not in self.muted for unit in self.ids[layer - 1]], np.float32)
        return heard.repeat(math.prod(self.layout.weighted[layer].incoming[1:]))

    def after(self, layer: int) -> Network:
        """The rest of the network, which takes what a hidden layer passes on as its inputs. It shares the buffer."""
        layout = self.layout
        return replace(
            self,
            layout=replace(
                layout, incoming=layout.weighted[layer].incoming, layers=layout.layers[layout.places[layer] :]
            ),
            parameters=self.parameters[layout.spans[layer].start :],
            ids=self.ids[layer:],
            scaling=None,
        )

    def class_index(self, name: str) -> int:
        if name not in self.classes:
            raise GoodgameError(f"The network has no class named “{name}”.")
        return self.classes.index(name)

    def writable(self) -> Network:
        """A copy whose parameters can be changed in place."""
        return replace(self, parameters=self.parameters.copy())

    def sealed(self) -> Network:
        """A copy that nothing can change, and so anything can share."""
        return replace(self, parameters=read_only(self.parameters.copy()))

    def plain(self) -> Network:
        """The same function with muting, input scaling and units folded into the weights, as other programs need it."""
        weights, biases = [matrix.copy() for matrix in self.weights], [row.copy() for row in self.biases]
        for layer, index in map(self.locate, self.muted):
            self.layout.weighted[layer].rows_of(weights[layer])[index] = 0
        has_units = self.units is not None and self.output == "linear"
        if self.scaling is not None or has_units:
            biases = biases or [np.zeros(size, np.float32) for size in self.sizes[1:]]
        if self.scaling is not None:
            weights[0] *= self.scaling[1][:, None]
            biases[0] -= self.scaling[0] @ weights[0]
        if self.units is not None and has_units:
            weights[-1] *= self.units[1]
            biases[-1] = self.units[0] + biases[-1] * self.units[1]
        plain = Network.from_weights(self.layout, weights, biases, self.classes)
        return replace(plain, task=self.task, inputs=self.inputs)
