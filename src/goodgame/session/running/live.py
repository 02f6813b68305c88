"""The live network: a learner at rest, or a trainer at work on it."""

import sys
from dataclasses import replace

from goodgame.engine.curves import LOSS
from goodgame.engine.errors import DivergedError
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score
from goodgame.engine.training.trainer import Trainer

SOUND_LOSS = 10.0
"""Guessing among 20,000 classes has a lower loss than this, so weights above it are no place to return to."""


class Live:
    """Copies of the trainer's buffers are made only when someone asks, and once a change."""

    def __init__(self, learner: Learner) -> None:
        self.trainer: Trainer | None = None
        self._learner = self._last_good = learner
        self._network = learner.network
        self._network_is_stale = self._learner_is_stale = False
        self._divergence: DivergedError | None = None

    @property
    def network(self) -> Network:
        """The present weights, sealed. The same object until they change."""
        if self.trainer and self._network_is_stale:
            try:
                self.trainer.check()
                self._network, self._network_is_stale = self.trainer.network.sealed(), False
            except DivergedError as error:
                self._roll_back(error)
        return self._network

    @property
    def learner(self) -> Learner:
        network = self.network
        if self.trainer and self._learner_is_stale:
            self._learner, self._learner_is_stale = replace(self.trainer.learner(), network=network), False
        return self._learner

    @property
    def at_rest(self) -> Learner:
        """The learner as it was last copied. Its weights may be behind; its settings and shape never are."""
        return self._learner

    def set(self, learner: Learner) -> None:
        self.trainer = None
        self._learner = self._last_good = learner
        self._network = learner.network
        self._network_is_stale = self._learner_is_stale = False

    def ready(self, samples: Samples, own: Samples) -> Trainer:
        """The trainer, set up if there is none yet."""
        if self.trainer is None:
            self.trainer = Trainer(self._learner, samples, own)
            self._learner_is_stale = True
        return self.trainer

    def advance(self, trainer: Trainer, limit: int, steps: int = sys.maxsize) -> int:
        try:
            count = trainer.advance(limit, steps)
        except DivergedError as error:
            self._roll_back(error)
            return 0
        if count:
            self._network_is_stale = self._learner_is_stale = True
        return count

    def record(self, score: Score | None = None) -> None:
        """Add a point to the curves. With a score of the present weights, remember them as a place to return to."""
        if self.trainer:
            self.trainer.record(score)
            self._learner_is_stale = True
            train = self.trainer.curves.train
            if score and len(train) and train[-1, LOSS] < SOUND_LOSS:
                self._last_good = self.learner
        elif score and len(self._learner.curves.test):
            curves = self._learner.curves.with_test(self._learner.progress.samples_seen, score.loss, score.accuracy)
            self.set(replace(self._learner, curves=curves))

    def take_divergence(self) -> DivergedError | None:
        """The error, once, if training diverged and the network went back to its last good weights."""
        error, self._divergence = self._divergence, None
        return error

    def _roll_back(self, error: DivergedError) -> None:
        self.set(self._last_good.stopped())
        self._divergence = error
