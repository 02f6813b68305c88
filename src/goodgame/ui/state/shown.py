"""The sample on the stage. It runs ahead of the worker's, so that drawing and browsing never wait."""

import time
from functools import lru_cache

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.engine.samples import as_floats
from goodgame.session.commands import stage
from goodgame.session.sample import Part, Sample
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.connection import Connection

SHORTEST_SHOWING = 0.06
"""Seconds for which a passing sample stays, so that every part of the window can keep up with the same one."""


class ShownSample:
    def __init__(self, link: Connection) -> None:
        self._link = link
        self.sample = link.snapshot.shown
        self._is_sketch, self._held_until = False, 0.0
        self.sent_at = 0
        """The number of the command that told the worker of this sample."""

    @property
    def is_passing(self) -> bool:
        """Whether a run or a test is about to replace it."""
        snapshot = self._link.snapshot
        return snapshot.following and bool(snapshot.training or snapshot.testing)

    @property
    def dropout(self) -> float:
        """A sample that passes in training is shown as training treats it, with neurons dropped at random."""
        snapshot = self._link.snapshot
        return snapshot.settings.dropout if self.is_passing and not snapshot.testing else 0

    @property
    def passes(self) -> Passes:
        return sample_passes(self._link.snapshot.network, self.sample, self.dropout)

    @property
    def neurons(self) -> list[Floats]:
        return layer_values(self.passes, self.sample)

    def show(self, sample: Sample) -> None:
        self._link.send(stage.show, sample)
        self._put(sample)

    def show_row(self, part: Part, row: int) -> None:
        self.show(Sample.of(self._link.samples(part), part, row))

    def clear(self) -> None:
        self._link.send(stage.clear)
        self._put(Sample.blank(self._link.snapshot.dataset))

    def sketch(self, sample: Sample) -> None:
        """Show a sample in the middle of a gesture, without telling the worker yet. `draw` or `show` ends it."""
        self._put(sample, is_sketch=True)

    def draw(self, sample: Sample, name: str, on: Sample | None = None) -> None:
        """Make a sample the user's drawing, as one entry in the history."""
        self._link.send(stage.draw, sample, name, on)
        self._put(sample)

    def follow(self, changes: Changes) -> Changes:
        """Take the sample of a new snapshot, unless ours is newer. Returns what that changed."""
        snapshot = self._link.snapshot
        self._is_sketch = self._is_sketch and Field.DATASET not in changes
        is_newer = self._is_sketch or snapshot.handled < self.sent_at
        if self.sample is snapshot.shown or (is_newer and self.sample.fits(snapshot.dataset)):
            return set()
        if (
            self.is_passing
            and time.monotonic() < self._held_until
            and changes.isdisjoint({Field.HANDLED, Field.DATASET})
        ):
            return set()
        self.sample, self._held_until = snapshot.shown, time.monotonic() + SHORTEST_SHOWING
        return {Local.SAMPLE}

    def _put(self, sample: Sample, is_sketch: bool = False) -> None:
        self._is_sketch, self.sent_at = is_sketch, self._link.commands_sent
        self.sample = sample if sample.fits(self._link.snapshot.dataset) else self._link.snapshot.shown
        self._link.changed.emit({Local.SAMPLE})


@lru_cache(maxsize=1)
def sample_passes(network: Network, sample: Sample, dropout: float) -> Passes:
    """The forward pass of one sample. It is shared, so it must only be read."""
    passes = Passes(network, 1)
    with np.errstate(all="ignore"):
        passes.forward(as_floats(sample.inputs[None]), dropout, np.random.default_rng(sample.row) if dropout else None)
    return passes


def layer_values(passes: Passes, sample: Sample) -> list[Floats]:
    """What each layer passes on for one sample. The first is the sample as it is, before any scaling or pooling."""
    later = (np.nan_to_num(layer[0], posinf=0, neginf=0) for layer in passes.neurons[1:])
    return [as_floats(sample.inputs[None])[0], *later]
