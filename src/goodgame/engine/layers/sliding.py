"""What convolution and pooling share: a window that slides over each map.

Inside these layers, maps are (maps, height, width, samples). With the samples last, copying a window's values copies
long runs of memory. Between layers the same memory is seen as (samples, values), in PyTorch's order of flattening.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.layer import Layer

Box = tuple[int, int, int, int]
"""(top, left, bottom, right), where the last two are just past the end."""


@dataclass(frozen=True, kw_only=True)
class Sliding(Layer):
    window: tuple[int, int]
    """(height, width)."""
    stride: int = 1
    padding: int | Literal["same"] = 0
    """Rows and columns added on each side. `same` adds just enough for the map's size to be divided by the stride."""

    @cached_property
    def margins(self) -> tuple[tuple[int, int], ...]:
        """The padding (before, after) of the rows, and of the columns. An odd one out goes after, as in Keras."""
        if self.padding != "same":
            return ((self.padding, self.padding),) * 2
        sides = zip(self.incoming[1:], self.window, strict=True)
        totals = [max(0, window - 1 - (size - 1) % self.stride) for size, window in sides]
        return tuple((total // 2, total - total // 2) for total in totals)

    @cached_property
    def padded_size(self) -> tuple[int, ...]:
        return tuple(size + sum(margin) for size, margin in zip(self.incoming[1:], self.margins, strict=True))

    @cached_property
    def map_size(self) -> tuple[int, ...]:
        sides = zip(self.padded_size, self.window, strict=True)
        return tuple((size - window) // self.stride + 1 for size, window in sides)

    def as_typed(self) -> Sliding:
        """With only what a typed shape says of it."""
        return replace(self, incoming=())

    def check(self) -> None:
        if len(self.incoming) != 3:
            raise GoodgameError("it needs a picture or maps to slide over, so it must come before every dense layer")
        if min(*self.window, self.stride) < 1:
            raise GoodgameError("its window and its stride must be at least 1")
        if self.padding != "same" and not 0 <= self.padding <= max(self.incoming[1:]):
            raise GoodgameError("its padding must be no wider than the map")
        if min(self.map_size) < 1:
            window, size = ("×".join(map(str, each)) for each in (self.window, self.incoming[1:]))
            raise GoodgameError(f"its window is {window}, but only {size} is left of the picture by then")

    def sees(self, box: Box) -> Box:
        """The part of the incoming maps from which these spots are made. It may reach into the padding."""
        (above, _), (before, _) = self.margins
        top, left, bottom, right = box
        return (
            top * self.stride - above,
            left * self.stride - before,
            (bottom - 1) * self.stride - above + self.window[0],
            (right - 1) * self.stride - before + self.window[1],
        )

    def padded_maps(self, inputs: Floats, fill: float = 0.0) -> Floats:
        maps = inputs.T.reshape(*self.incoming, len(inputs))
        if self.padded_size == self.incoming[1:]:
            return np.ascontiguousarray(maps)
        padded = np.full((self.incoming[0], *self.padded_size, len(inputs)), fill, np.float32)
        self.unpadded(padded)[...] = maps
        return padded

    def windows(self, padded: Floats) -> Floats:
        """A view as (maps, window's rows, window's columns, height, width, samples)."""
        maps, rows, columns, samples = padded.strides
        strides = (maps, rows, columns, rows * self.stride, columns * self.stride, samples)
        shape = (len(padded), *self.window, *self.map_size, padded.shape[-1])
        return np.ndarray(shape, np.float32, padded, strides=strides)

    def added_up(self, parts: Floats) -> Floats:
        """The opposite of `windows`: each input gets the sum of its parts in all the windows that cover it."""
        padded = np.zeros((self.incoming[0], *self.padded_size, parts.shape[-1]), np.float32)
        windows = self.windows(padded)
        # Within a block of stride × stride places, no two windows overlap, so each block can be added at once.
        for top in range(0, self.window[0], self.stride):
            for left in range(0, self.window[1], self.stride):
                block = np.s_[:, top : top + self.stride, left : left + self.stride]
                if top or left:
                    windows[block] += parts[block]
                else:
                    windows[block] = parts[block]
        return as_rows(self.unpadded(padded))

    def unpadded(self, padded: Floats) -> Floats:
        (top, _), (left, _) = self.margins
        return padded[:, top : top + self.incoming[1], left : left + self.incoming[2]]

    def _window_text(self, usual_stride: int) -> str:
        height, width = self.window
        padding = "same" if self.padding == "same" else f"pad{self.padding}" * bool(self.padding)
        return f"{height}{f'by{width}' * (width != height)}{f's{self.stride}' * (self.stride != usual_stride)}{padding}"


def as_rows(maps: Floats) -> Floats:
    """(maps, height, width, samples) as (samples, values)."""
    count, height, width, samples = maps.shape
    return maps.reshape(count * height * width, samples).T
