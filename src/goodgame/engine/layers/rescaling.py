"""A fixed scale and shift for each unit. This is what a batch normalisation does once its training is over."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.layer import NEW, Dimensions, FixedLayer


@dataclass(frozen=True)
class Rescaling(FixedLayer):
    """Its numbers are part of its description, not of the buffer, since training never changes them."""

    scale: tuple[float, ...]
    shift: tuple[float, ...]

    def __str__(self) -> str:
        return "rescaling"

    @property
    def outgoing(self) -> Dimensions:
        return self.incoming

    @property
    def work(self) -> int:
        return math.prod(self.incoming)

    def check(self) -> None:
        if not len(self.scale) == len(self.shift) == self.incoming[0]:
            raise GoodgameError(f"it needs a scale and a shift for each of the {self.incoming[0]:,} units before it")

    def forward(self, inputs: Floats) -> Floats:
        outputs: Floats = inputs * self._by_value[0]
        outputs += self._by_value[1]
        return outputs

    def backward(self, errors: Floats, inputs: Floats, outputs: Floats) -> Floats:
        scaled: Floats = errors * self._by_value[0]
        return scaled

    def with_units(self, sources: Sequence[int]) -> Self:
        scale = tuple(1.0 if source == NEW else self.scale[source] for source in sources)
        return replace(self, scale=scale, shift=tuple(0.0 if each == NEW else self.shift[each] for each in sources))

    @cached_property
    def _by_value(self) -> Floats:
        return np.array([self.scale, self.shift], np.float32).repeat(math.prod(self.incoming[1:]), axis=1)
