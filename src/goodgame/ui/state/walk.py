"""Where the user is in the walk through one step of learning. The walk itself changes nothing in the game."""

from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from goodgame.engine.analysis.one_step import OneStep, usual_rate
from goodgame.engine.network import Network
from goodgame.session.commands import one_step
from goodgame.session.sample import Sample
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.connection import Connection
from goodgame.ui.state.shown import ShownSample


class Phase(Enum):
    FORWARD = auto()
    OUTPUT = auto()
    LOSS = auto()
    BACKWARD = auto()
    UPDATE = auto()
    AGAIN = auto()


class Moment(NamedTuple):
    """One picture of the walk."""

    phase: Phase
    layer: int
    """The layer that it is about."""
    is_aside: bool = False
    """Whether it is a phase's extra picture: softmax's exponentials, or the first layer's change as pictures."""


def moments_of(network: Network, is_picture: bool) -> list[Moment]:
    last = len(network.sizes) - 1
    return [
        *(Moment(Phase.FORWARD, layer) for layer in range(1, last + 1)),
        *[Moment(Phase.OUTPUT, last, is_aside=True)] * (network.output == "softmax"),
        Moment(Phase.OUTPUT, last),
        Moment(Phase.LOSS, last),
        *(Moment(Phase.BACKWARD, layer) for layer in range(last, 0, -1)),
        Moment(Phase.UPDATE, last),
        *[Moment(Phase.UPDATE, 1, is_aside=True)] * is_picture,
        Moment(Phase.AGAIN, last),
    ]


class Walk:
    def __init__(self, link: Connection, shown: ShownSample) -> None:
        self._link, self._shown = link, shown
        self.is_on = False
        self._place = 0
        self._rate: float | None = None
        self._label: str | None = None
        self._followed = shown.sample
        link.changed.connect(self._follow)

    @property
    def sample(self) -> Sample:
        """The shown sample, with the label that the user has chosen for it."""
        is_chosen = self._label in self._link.snapshot.network.classes and self._is_same_drawing()
        return _labelled(self._shown.sample, self._label) if is_chosen else self._shown.sample

    @property
    def rate(self) -> float:
        return self._rate or usual_rate(self._link.snapshot.network)

    @property
    def step(self) -> OneStep | None:
        """None while the right answer is not known."""
        return _step(self._link.snapshot.network, self.sample, self.rate)

    @property
    def network(self) -> Network:
        """The one on the stage: the game's, except at the end of the walk."""
        step = self.step if self.is_on and self.moment.phase is Phase.AGAIN else None
        return step.updated if step else self._link.snapshot.network

    @property
    def moments(self) -> list[Moment]:
        """Without a right answer, the walk ends where the loss would need one."""
        snapshot = self._link.snapshot
        moments = moments_of(snapshot.network, snapshot.dataset.train.picture is not None)
        return moments if self.step else [each for each in moments if each.phase.value <= Phase.LOSS.value]

    @property
    def place(self) -> int:
        return min(self._place, len(self.moments) - 1)

    @property
    def moment(self) -> Moment:
        return self.moments[self.place]

    def begin(self) -> None:
        self.is_on = True
        self._link.send(one_step.hold_still)
        self.go_to(0)

    def leave(self) -> None:
        if self.is_on:
            self.is_on = False
            self._link.changed.emit({Local.WALK})

    def go_to(self, place: int) -> None:
        self._place = min(max(place, 0), len(self.moments) - 1)
        self._link.changed.emit({Local.WALK})

    def choose_label(self, name: str) -> None:
        self._label, self._place = name, self.place
        self._link.changed.emit({Local.WALK})

    def choose_rate(self, rate: float) -> None:
        self._rate = rate
        self._link.changed.emit({Local.WALK})

    def keep(self) -> None:
        """The next step then starts from the beginning."""
        self._link.send(one_step.keep_step, self.sample, self.rate)
        if self.step and not self.sample.held_out:
            self.go_to(0)

    def _is_same_drawing(self) -> bool:
        """A chosen label lasts through more strokes of the same drawing, but is never passed on to another sample."""
        old, new = self._followed, self._shown.sample
        is_drawing = all(each.ink is not None and not each.file for each in (old, new))
        return is_drawing or np.array_equal(old.inputs, new.inputs)

    def _follow(self, changes: Changes) -> None:
        snapshot = self._link.snapshot
        if Local.SAMPLE in changes:
            self._label, self._followed = self._label if self._is_same_drawing() else None, self._shown.sample
        if Field.DATASET in changes:
            self._rate, self._label, self._place = None, None, 0
        is_taken = snapshot.training or snapshot.testing or snapshot.preferences.stage_hidden
        if is_taken and not self._link.waiting:
            self.leave()


@lru_cache(maxsize=1)
def _labelled(sample: Sample, label: str) -> Sample:
    return replace(sample, label=label)


@lru_cache(maxsize=1)
def _step(network: Network, sample: Sample, rate: float) -> OneStep | None:
    targets = sample.targets_for(network)
    return None if targets is None or sample.is_blank else OneStep(network, sample.inputs, targets, rate)
