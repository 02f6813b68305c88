"""A layer's three matrix products, which are nearly all of the arithmetic in a pass.

`Products` is the definition. The others give the same numbers, up to rounding, sooner in a large layer.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest

import numpy as np

from goodgame.engine.arrays import Floats, Ints
from goodgame.engine.speed.buffers import aligned
from goodgame.engine.speed.threads import shares, together

Work = Callable[[], object]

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
"""Numbers set aside for the sums of bands past the second, or a huge batch would need its memory many times over."""
SPARSE_OUTPUTS, SPARSE_SAMPLES, SPARSE_SHARE = 400, 32, 0.78
"""Leaving out inputs pays from this many outputs and samples, if at most this share of the inputs is left."""


class Products:
    def __init__(self, weights: Floats, gradient: Floats) -> None:
        self._weights, self._gradient = weights, gradient
        self.bands = [slice(0, len(weights))]
        """The rows of weights that each core takes."""

    def forward(self, inputs: Floats, sums: Floats) -> None:
        inputs.dot(self._weights, sums)

    def backward(self, inputs: Floats, errors: Floats, evened: Floats, input_errors: Floats) -> None:
        """Fill the gradient from the `evened` errors, and the errors at the inputs from the true ones."""
        inputs.T.dot(evened, self._gradient)
        errors.dot(self._weights.T, input_errors)

    def finish(self, inputs: Floats, evened: Floats, then: Sequence[Work]) -> None:
        """In the first layer only the gradient is wanted. Each core goes straight on to its item of `then`."""
        inputs.T.dot(evened, self._gradient)
        if len(then) == 1:
            then[0]()
        else:
            together(then)


class BandedProducts(Products):
    """Each core takes a band of the inputs, with their rows of weights, which so stay in that core's cache."""

    def __init__(self, weights: Floats, gradient: Floats, samples: int, first: bool) -> None:
        inputs, outputs = weights.shape
        row_work = outputs * (samples + UPDATE_WORK)
        most = min(inputs * row_work // BAND_WORK, inputs // BAND_ROWS, 2 + SUMS_ROOM // (samples * outputs))
        self.bands = shares(inputs, most, head_start=min(HEAD_START // row_work, BAND_ROWS // 2))
        kind = _SparseBand if first and outputs >= SPARSE_OUTPUTS and samples >= SPARSE_SAMPLES else _Band
        self._bands = [kind(rows, weights[rows], gradient[rows]) for rows in self.bands]
        self._partial_sums = [aligned(samples, outputs) for _ in self.bands[1:]]

    def forward(self, inputs: Floats, sums: Floats) -> None:
        parts = [sums, *(room[: len(inputs)] for room in self._partial_sums)]
        together([partial(band.forward, inputs, part) for band, part in zip(self._bands, parts, strict=True)])
        for part in parts[1:]:
            sums += part

    def backward(self, inputs: Floats, errors: Floats, evened: Floats, input_errors: Floats) -> None:
        together([partial(band.backward, inputs, errors, evened, input_errors) for band in self._bands])

    def finish(self, inputs: Floats, evened: Floats, then: Sequence[Work]) -> None:
        def go_on(band: _Band | None, work: Work | None) -> None:
            if band:
                band.fill_gradient(inputs, evened)
            if work:
                work()

        together([partial(go_on, band, work) for band, work in zip_longest(self._bands, then)])


def products_for(weights: Floats, gradient: Floats, samples: int, first: bool) -> Products:
    """For batches of up to this many samples. The `first` layer is the one that is given the network's inputs."""
    if weights.size * (samples + UPDATE_WORK) < BAND_WORK:
        return Products(weights, gradient)
    return BandedProducts(weights, gradient, samples, first)


class _Band:
    # `dot` is quicker to call than `matmul`, but first clears its output, which a large product notices more.

    def __init__(self, rows: slice, weights: Floats, gradient: Floats) -> None:
        self._rows, self._weights, self._gradient = rows, weights, gradient

    def forward(self, inputs: Floats, sums: Floats) -> None:
        np.matmul(inputs[:, self._rows], self._weights, sums)

    def backward(self, inputs: Floats, errors: Floats, evened: Floats, input_errors: Floats) -> None:
        np.matmul(errors, self._weights.T, input_errors[:, self._rows])
        self.fill_gradient(inputs, evened)

    def fill_gradient(self, inputs: Floats, errors: Floats) -> None:
        np.matmul(inputs[:, self._rows].T, errors, self._gradient)


class _SparseBand(_Band):
    """Leaves out the inputs that are zero all through a batch, as a third of MNIST's pixels are in a batch of 128."""

    def __init__(self, rows: slice, weights: Floats, gradient: Floats) -> None:
        super().__init__(rows, weights, gradient)
        self._room = aligned(*weights.shape)
        self._gathered: tuple[Floats, tuple[Ints, Floats] | None] | None = None

    def forward(self, inputs: Floats, sums: Floats) -> None:
        self._gathered = inputs, (gathered := self._gather(inputs))
        if gathered is None:
            super().forward(inputs, sums)
            return
        live, columns = gathered
        np.matmul(columns.T, self._weights.take(live, 0, self._room[: len(live)], "clip"), sums)

    def fill_gradient(self, inputs: Floats, errors: Floats) -> None:
        gathered = self._gathered[1] if self._gathered and self._gathered[0] is inputs else self._gather(inputs)
        if gathered is None:
            super().fill_gradient(inputs, errors)
            return
        live, columns = gathered
        np.matmul(columns, errors, self._room[: len(live)])
        # Spread those rows out. The others are all taken from one more row, of zeros.
        self._room[len(live)] = 0
        places = np.full(len(self._weights), len(live))
        places[live] = np.arange(len(live))
        self._room.take(places, 0, self._gradient, "clip")

    def _gather(self, inputs: Floats) -> tuple[Ints, Floats] | None:
        """The inputs that are not always zero and their values, (inputs, samples), unless they are nearly all."""
        inputs = inputs[:, self._rows]
        live = np.bitwise_or.reduce(inputs.view(np.uint32), axis=0).nonzero()[0]  # the quickest `any`
        return (live, inputs.T[live]) if len(live) <= SPARSE_SHARE * inputs.shape[1] else None
