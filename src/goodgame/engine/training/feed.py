"""Which samples a run sees, in what order, prepared a chunk at a time.

Everything random here follows from the seed, the epoch and the place in it. So a run gives the same weights however
it is paced, paused, saved and resumed.
"""

from functools import partial
from typing import Any

import numpy as np

from goodgame.engine.arrays import Floats, Ints, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.samples import NO_CLASS, Samples, as_floats
from goodgame.engine.settings import Settings
from goodgame.engine.speed.threads import Offer
from goodgame.engine.training.validation import copies_of_held_out, split_rows
from goodgame.engine.training.warps import warp

BOOST = 3
CHUNK_ROWS = 2048
WARPED_CHUNK_ROWS = 512
"""The pictures of a chunk share a few warps, and all their copies should fit in the cache."""
_ORDER, _WARPS = range(2)

Chunk = tuple[Pixels | Floats, Floats]
"""Inputs, with pictures still as bytes, and targets."""


class Feed:
    """Rows below `len(samples)` are training samples; the generated ones and the user's own come after them."""

    def __init__(
        self,
        network: Network,
        settings: Settings,
        samples: Samples,
        own: Samples | None = None,
        generated: Samples | None = None,
    ) -> None:
        samples.check_trainable()
        samples.check_fits(network)
        if network.task.has_classes and len(network.classes) == 1:
            raise GoodgameError(f"There is nothing to learn, since “{network.classes[0]}” is the only class.")
        self.samples = samples
        self.own = own if own is not None and len(own) and settings.mine_share else samples.select(slice(0))
        self.own.check_trainable()
        if (held := copies_of_held_out(self.own, samples, settings)).any():
            self.own = self.own.select(np.flatnonzero(~held))
        self.generated = generated if generated is not None and settings.generated_share else samples.select(slice(0))
        rows = WARPED_CHUNK_ROWS if settings.warp else CHUNK_ROWS
        self.chunk_rows = settings.batch_size * max(1, rows // settings.batch_size)
        self._settings = settings
        self._outputs = network.sizes[-1]
        self._labels = np.concatenate(
            [each.labels_for(network.classes) for each in (samples, self.generated, self.own)]
        )
        self._pool = self._choose(network)
        self._order = (-1, self._pool)
        self._ahead: tuple[tuple[int, int, float], Offer[Chunk]] | None = None

    def __len__(self) -> int:
        """The length of an epoch."""
        return len(self._pool)

    def order(self, epoch: int) -> Ints:
        if self._settings.shuffle and self._order[0] != epoch:
            self._order = (epoch, np.random.default_rng([self._settings.seed, _ORDER, epoch]).permutation(self._pool))
        return self._order[1]

    def chunk(self, epoch: int, start: int, warping: float) -> Chunk:
        """Inputs, warped this strongly, and targets from place `start` of the epoch, a multiple of `chunk_rows`."""
        if self._ahead and self._ahead[0] == (epoch, start, warping):
            return self._ahead[1].result()
        return self._prepare(self._rows(epoch, start), epoch, start, warping)

    def look_ahead(self, epoch: int, start: int, warping: float) -> None:
        """Have a free core, if there is one, prepare the chunk that will be asked for next."""
        if start < len(self):
            offer = Offer(partial(self._prepare, self._rows(epoch, start), epoch, start, warping))
            self._ahead = (epoch, start, warping), offer

    def _rows(self, epoch: int, start: int) -> Ints:
        return self.order(epoch)[start : start + self.chunk_rows]

    def _prepare(self, rows: Ints, epoch: int, start: int, warping: float) -> Chunk:
        inputs: Any = self.samples.inputs.take(rows, axis=0, mode="clip")
        first = len(self.samples)
        for extra in filter(len, (self.generated, self.own)):
            chosen = (first <= rows) & (rows < first + len(extra))
            extra_inputs = extra.inputs[rows[chosen] - first]
            if extra_inputs.dtype != inputs.dtype:
                inputs, extra_inputs = as_floats(inputs), as_floats(extra_inputs)
            inputs[chosen] = extra_inputs
            first += len(extra)
        if warping and self.samples.picture:
            random = np.random.default_rng([self._settings.seed, _WARPS, epoch, start])
            inputs = warp(inputs, self.samples.picture, warping, random)
        values = None if self.samples.task.has_classes else np.asarray(self.samples.targets)[rows]
        return inputs, self.samples.task.targets(self._labels[rows], values, self._outputs)

    def _choose(self, network: Network) -> Ints:
        settings, count = self._settings, len(self.samples)
        if settings.first_sample > count:
            raise GoodgameError(f"The first sample is {settings.first_sample:,}, but there are only {count:,}.")
        visits = [
            0 if name in settings.left_out else BOOST if name in settings.boosted else 1 for name in network.classes
        ]
        repeats = np.where(self._labels == NO_CLASS, 0, np.array(visits)[self._labels])
        rows, self.validation_rows = split_rows(self.samples, settings, network.classes)
        if settings.validation and len(rows) and not len(self.validation_rows):
            raise GoodgameError(
                f"A validation share of {settings.validation:g} is too small for {len(rows):,} samples."
            )
        pool: Ints = np.repeat(rows, repeats[rows])
        extra, first_own = np.repeat(np.arange(count, len(repeats)), repeats[count:]), count + len(self.generated)
        pool = _mixed(pool, extra[extra < first_own], settings.generated_share)
        pool = _mixed(pool, own := extra[extra >= first_own], settings.mine_share, at_least=len(own))
        if not len(pool):
            raise GoodgameError("No sample is left to train on. Widen the range of samples, or take a class back in.")
        return pool


def _mixed(pool: Ints, extra: Ints, share: float, at_least: int = 0) -> Ints:
    """The pool with extra rows spread evenly through it, repeated as often as they must be to make up this share."""
    if not len(extra):
        return pool
    wanted = max(at_least, round(len(pool) * share / (1 - share)))
    return np.insert(pool, np.linspace(0, len(pool), wanted).astype(np.intp), np.resize(extra, wanted))
