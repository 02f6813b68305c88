"""Large dense layers on several cores.

Each core takes a band of the inputs with their rows of weights, in the passes and in the update, so that those rows
stay in its cache. The results are those of `Dense`, apart from rounding.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.layers.convolution import Convolution
from goodgame.engine.layers.dense import Dense
from goodgame.engine.layers.layer import WeightedLayer
from goodgame.engine.speed.strips import in_strips
from goodgame.engine.speed.threads import shares, together

# Amounts of work, in multiplications.
UPDATE_WORK = 16
"""Of updating a weight, as far as another thread can speed that up."""
BAND_WORK = 4_000_000
"""The least that is worth handing to another thread."""
HEAD_START = 800_000
"""What the first band gets done while a helper wakes up."""

BAND_ROWS = 64
"""With a narrower band, adding up the bands' sums would cost too much of what is gained."""
SUMS_ROOM = 4_000_000
"""Numbers allowed for the sums of bands past the second, or a huge batch would need its memory many times over."""
SHARED_UPDATE = 150_000
"""Fewer parameters are updated in less time than a helper takes to wake."""
PIECE = 262_144
"""Parameters updated at a time: few enough for the cache, and enough that threads seldom wait for the interpreter."""


@dataclass(frozen=True)
class BandedDense(Dense):
    # `dot` is quicker to call than `matmul`, but first clears its output, which a large product notices more.

    bands: Sequence[slice] = ()

    def forward(self, inputs: Floats, weights: Floats, biases: Floats | None) -> Floats:
        parts: list[Floats] = together([partial(np.matmul, inputs[:, band], weights[band]) for band in self.bands])
        sums, *others = parts
        for part in others if biases is None else (*others, biases):
            sums += part
        return sums

    def backward(self, errors: Floats, weights: Floats) -> Floats:
        result = np.empty((len(errors), len(weights)), np.float32)
        together([partial(np.matmul, errors, weights[band].T, result[:, band]) for band in self.bands])
        return result

    def weight_gradient(self, inputs: Floats, errors: Floats, gradient: Floats) -> None:
        together([partial(np.matmul, inputs[:, band].T, errors, gradient[band]) for band in self.bands])


def fastest_form(layer: WeightedLayer, samples: int) -> WeightedLayer:
    """The layer in the form that is fastest for batches of this many samples."""
    if isinstance(layer, Convolution):
        return in_strips(layer, samples)
    row_work = layer.units * (samples + UPDATE_WORK)
    worthwhile = layer.fan_in * row_work // BAND_WORK
    if not worthwhile or len(layer.incoming) > 1:
        return layer
    most = min(worthwhile, layer.fan_in // BAND_ROWS, 2 + SUMS_ROOM // (samples * layer.units))
    bands = shares(layer.fan_in, most, head_start=min(HEAD_START // row_work, BAND_ROWS // 2))
    return BandedDense(layer.units, layer.activation, bands, incoming=layer.incoming)


def bands_of(layer: WeightedLayer) -> Sequence[slice]:
    return layer.bands if isinstance(layer, BandedDense) else [slice(0, layer.fan_in)]


def pieces_by_core(layers: Sequence[tuple[WeightedLayer, slice]]) -> list[list[slice]]:
    """For layers with their spans, the pieces of the buffer that each core updates. Biases go with the last band."""
    cores: dict[int, list[slice]] = {}
    for layer, span in layers:
        rows = [band.start for band in bands_of(layer)]
        for core, (start, stop) in enumerate(pairwise([*(span.start + row * layer.units for row in rows), span.stop])):
            own = cores.setdefault(core, [])
            own.append(slice(own.pop().start if own and own[-1].stop == start else start, stop))
    return [
        [slice(at, min(at + PIECE, each.stop)) for each in own for at in range(each.start, each.stop, PIECE)]
        for own in cores.values()
    ]
