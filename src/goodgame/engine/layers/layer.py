"""What every kind of layer can do.

A layer is a description. Its weights are a stretch of the network's one buffer, which the passes hand to it.
What goes from layer to layer is always a matrix with a row for each sample.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from goodgame.engine.arrays import Floats

NEW = -1
"""Stands for a new unit in a list of the places that units come from."""

Dimensions = tuple[int, ...]
"""Of what a layer passes on for one sample: (neurons,), or (maps, height, width)."""


@dataclass(frozen=True, kw_only=True)
class Layer(ABC):
    incoming: Dimensions = ()
    """What it receives. The layout fills this in."""

    @property
    @abstractmethod
    def outgoing(self) -> Dimensions:
        """What it passes on."""

    @property
    @abstractmethod
    def work(self) -> int:
        """The arithmetic of a forward pass for one sample, in multiplications."""

    @property
    def memory(self) -> int:
        """How many numbers a pass holds for one sample."""
        return math.prod(self.outgoing)

    def check(self) -> None:  # noqa: B027 (most layers take anything)
        """Raise GoodgameError, with the reason, if it cannot take what it receives."""

    @abstractmethod
    def with_units(self, sources: Sequence[int]) -> Self:
        """The layer after its units have changed, so that unit `i` is the old unit `sources[i]`, or a NEW one."""


@dataclass(frozen=True)
class WeightedLayer(Layer):
    """A layer that learns. It has units (neurons or filters), and each has a column of weights and perhaps a bias.

    The rows of the weights come in equal groups, one for each unit of the layer before.
    """

    unit_name: ClassVar[str]
    units: int
    activation: str = "relu"

    @property
    @abstractmethod
    def fan_in(self) -> int:
        """How many weights each unit has."""

    @property
    def tensor_shape(self) -> tuple[int, ...]:
        """How other programs shape its transposed weights: (units, inputs), or (filters, maps, height, width)."""
        return self.units, self.fan_in

    @property
    def work(self) -> int:
        return self.fan_in * math.prod(self.outgoing)

    @abstractmethod
    def forward(self, inputs: Floats, weights: Floats, biases: Floats | None) -> Floats:
        """The sums, before the activation. Here and in `weight_gradient`, the inputs come from `weighed_inputs`."""

    @abstractmethod
    def backward(self, errors: Floats, weights: Floats) -> Floats:
        """The errors at the inputs, from those at the sums."""

    @abstractmethod
    def weight_gradient(self, inputs: Floats, errors: Floats, gradient: Floats) -> None:
        """Fill in the slope of the loss at each weight, summed over the samples."""

    @abstractmethod
    def bias_gradient(self, errors: Floats, gradient: Floats) -> None: ...

    def weighed_inputs(self, inputs: Floats) -> Floats:
        """What each unit's weights are multiplied with, as (cases, fan_in)."""
        return inputs

    def with_units(self, sources: Sequence[int]) -> Self:
        return replace(self, units=len(sources))

    def rows_of(self, weights: Floats) -> Floats:
        """A view of (…, fan_in, units) as (…, units of the layer before, the rows of each, units)."""
        return weights.reshape(*weights.shape[:-2], self.incoming[0], -1, weights.shape[-1])


class FixedLayer(Layer):
    """A layer without weights. It treats each unit of the layer before by itself, and counts as part of that layer."""

    @abstractmethod
    def forward(self, inputs: Floats) -> Floats: ...

    @abstractmethod
    def backward(self, errors: Floats, inputs: Floats, outputs: Floats) -> Floats:
        """The errors at the inputs, from those at the outputs."""

    def with_units(self, sources: Sequence[int]) -> Self:
        return self
