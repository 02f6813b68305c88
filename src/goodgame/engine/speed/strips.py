"""A convolution that copies strips instead of patches. Its results are those of `Convolution`, apart from rounding.

Patches that lie above one another share most of their rows. So each row of the maps is cut up only once, and the
patches of one row of spots are a few of those strips in succession. Each row of spots is then one small matrix product,
which stays in the cache. This is Cho and Brand's memory-efficient convolution (2017).
"""

from dataclasses import dataclass, fields

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.layers.convolution import Convolution
from goodgame.engine.layers.sliding import as_rows

FEWEST_SAMPLES = 8
"""With fewer, the products are too small."""


@dataclass(frozen=True)
class StripConvolution(Convolution):
    def weighed_inputs(self, inputs: Floats) -> Floats:
        """The patches, as (rows of spots, window's rows × maps × window's columns, columns of spots × samples)."""
        strips = np.ascontiguousarray(self._strips(self.padded_maps(inputs)))
        length = self.map_size[1] * len(inputs)
        strides = (self.stride * strips.strides[0], length * strips.itemsize, strips.itemsize)
        return np.ndarray((self.map_size[0], self.fan_in, length), np.float32, strips, strides=strides)

    def forward(self, inputs: Floats, weights: Floats, biases: Floats | None) -> Floats:
        sums = np.empty((self.units, self.map_size[0], inputs.shape[2]), np.float32)
        np.matmul(self._reordered(weights).T, inputs, sums.swapaxes(0, 1))
        if biases is not None:
            sums += biases[:, None, None]
        return as_rows(sums.reshape(*self.outgoing, inputs.shape[2] // self.map_size[1]))

    def backward(self, errors: Floats, weights: Floats) -> Floats:
        (rows, columns), (height, width), stride = self.map_size, self.window, self.stride
        padded = np.zeros((self.incoming[0], *self.padded_size, len(errors)), np.float32)
        at_patches = np.matmul(self._reordered(weights), self._by_row(errors))
        at_patches = at_patches.reshape(rows, height, self.incoming[0], width, columns, len(errors))
        at_strips = np.zeros((self.padded_size[0], *at_patches.shape[2:]), np.float32)
        for row in range(height):
            at_strips[row : row + rows * stride : stride] += at_patches[:, row]
        strips = self._strips(padded)
        for column in range(width):
            strips[:, :, column] += at_strips[:, :, column]
        return as_rows(self.unpadded(padded))

    def weight_gradient(self, inputs: Floats, errors: Floats, gradient: Floats) -> None:
        summed = np.matmul(inputs, self._by_row(errors).swapaxes(1, 2)).sum(axis=0)
        by_map = gradient.reshape(self.incoming[0], self.window[0], -1)
        by_map[...] = summed.reshape(self.window[0], self.incoming[0], -1).swapaxes(0, 1)

    def _strips(self, padded: Floats) -> Floats:
        """A view as (rows, maps, window's columns, columns of spots, samples)."""
        maps, rows, columns, samples = padded.strides
        shape = (padded.shape[1], len(padded), self.window[1], self.map_size[1], padded.shape[3])
        return np.ndarray(shape, np.float32, padded, strides=(rows, maps, columns, columns * self.stride, samples))

    def _reordered(self, weights: Floats) -> Floats:
        """With their rows in the order of the strips."""
        return weights.reshape(self.incoming[0], self.window[0], -1).swapaxes(0, 1).reshape(weights.shape)

    def _by_row(self, errors: Floats) -> Floats:
        """(rows of spots, filters, columns of spots × samples)."""
        return errors.T.reshape(self.units, self.map_size[0], self.map_size[1] * len(errors)).swapaxes(0, 1)


def in_strips(layer: Convolution, samples: int) -> Convolution:
    if samples < FEWEST_SAMPLES:
        return layer
    return StripConvolution(**{field.name: getattr(layer, field.name) for field in fields(layer)})
