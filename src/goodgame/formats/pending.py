"""The steps that a file states between two layers: reshaping, padding, scaling and batch normalisation.

Each of these only moves, scales and shifts single values, so any number of them can be collected into one.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.layer import Dimensions
from goodgame.engine.layout import Layout

Array = NDArray[Any]
Margins = Sequence[Sequence[int]]
"""The padding (before, after) of each axis."""
PADDED = -1
"""The source of a value that is padding."""
MAX_PADDED_VALUES = 2**21
"""As many as 512 maps of 64×64 hold. Following each takes about 100 bytes."""


class PendingSteps:
    """Follows one sample, in the shape that the file's own program gives it."""

    _outgoing: Dimensions
    """What the last layer passes on."""
    # Each value that has been reached is `outputs[source] * scale + shift`, with the outputs of the last layer.
    _source: Array
    _scale: Array
    _shift: Array

    def __init__(self, name: str, shape: Sequence[int]) -> None:
        Layout.of((math.prod(shape), 1))  # this checks the limits
        self.name = name
        self._restart((math.prod(shape),))
        self.reshape(*shape)

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the tensor that the sample has become."""
        return tuple(self._source.shape)

    def refusal(self, what: str) -> GoodgameError:
        return GoodgameError(
            f"{self.name} uses {what}, which goodgame cannot run. It runs one chain of convolution, pooling, "
            "batch normalisation and dense layers, with ReLU, leaky ReLU, sigmoid, tanh, GELU, SiLU, ELU or SELU."
        )

    def rearrange(self, change: Callable[[Array], Array]) -> None:
        self._source, self._scale, self._shift = map(change, self._pending())

    def transpose(self, *axes: int) -> None:
        self.rearrange(lambda values: values.transpose(axes))

    def reshape(self, *shape: int) -> None:
        self.rearrange(lambda values: values.reshape(shape))

    def pad(self, margins: Margins) -> None:
        """Add zeros around the last axes."""
        margins = [*[(0, 0)] * (len(self.shape) - len(margins)), *margins]
        if np.min(margins) < 0:
            raise self.refusal("cropping")
        if math.prod(size + sum(each) for size, each in zip(self.shape, margins, strict=True)) > MAX_PADDED_VALUES:
            raise self.refusal("padding far wider than its picture")
        self._source, self._scale, self._shift = (
            np.pad(each, np.array(margins), constant_values=fill)
            for each, fill in zip(self._pending(), (PADDED, 0, 0), strict=True)
        )

    def scale_and_shift(self, scale: Array | float, shift: Array | float) -> None:
        shape = np.broadcast_shapes(self.shape, np.shape(scale), np.shape(shift))
        if math.prod(shape) != self._source.size:
            raise self.refusal("arithmetic that repeats its input")
        self._source = self._source.reshape(shape)
        self._scale, self._shift = self._scale * scale, self._shift * scale + shift

    def normalise(self, gain: Array | float, shift: Array | float, mean: Array, variance: Array) -> None:
        """Batch normalisation as it runs after training. The variance includes its epsilon."""
        scale = gain / np.sqrt(variance)
        self.scale_and_shift(scale, shift - mean * scale)

    def _by_unit(self) -> tuple[Array, Array] | None:
        """The scale and the shift of each of the last layer's units, or None if they differ within a map."""
        source, *pending = (each[self._source != PADDED] for each in self._pending())
        outgoing = self._outgoing
        scale, shift = both = np.empty((2, outgoing[0], math.prod(outgoing[1:])))
        both.reshape(2, -1)[:, source] = pending
        return (scale[:, 0], shift[:, 0]) if (both == both[..., :1]).all() or np.isnan(both).any() else None

    def _required_by_unit(self) -> tuple[Array, Array]:
        if (by_unit := self._by_unit()) is None:
            raise self.refusal("a different scale for each spot of a map")
        return by_unit

    def _is_alike_in_each_map(self) -> bool:
        """Whether each map, with its padding, has one scale and one shift."""
        shift = self._pending()[2]
        return self._by_unit() is not None and np.array_equal(shift.min((2, 3)), shift.max((2, 3)), equal_nan=True)

    def _is_in_order(self) -> bool:
        return np.array_equal(self._source.ravel(), np.arange(math.prod(self._outgoing)))

    def _is_scaled(self) -> bool:
        return bool(((self._scale != 1) & (self._source != PADDED)).any() or np.any(self._shift))

    def _shift_of_padding(self) -> Array:
        return np.where(self._source == PADDED, self._shift, 0)

    def _forget_scaling(self) -> None:
        self._scale, self._shift = np.ones(()), self._shift_of_padding()

    def _pending(self) -> list[Array]:
        return list(np.broadcast_arrays(self._source, self._scale, self._shift))

    def _restart(self, outgoing: Dimensions) -> None:
        self._outgoing = outgoing
        self._source = np.arange(math.prod(outgoing)).reshape(1, *outgoing)
        self._scale = np.ones(())
        self._shift = np.zeros(())
