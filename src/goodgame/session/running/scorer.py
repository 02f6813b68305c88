"""Scores a network in slices of a few milliseconds, so that commands never have to wait for a whole score."""

import time
from collections.abc import Generator

import numpy as np

from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score, layer_outputs, score_outputs

SLICE_SECONDS = 0.004


def scoring_in_slices(network: Network, samples: Samples) -> Generator[None, None, Score]:
    outputs = np.empty((len(samples), network.sizes[-1]), np.float32)
    began = time.perf_counter()
    for rows, neurons in layer_outputs(network, samples.inputs):
        outputs[rows] = neurons[-1]
        if time.perf_counter() - began > SLICE_SECONDS:
            yield
            began = time.perf_counter()
    return score_outputs(network, samples, outputs)


class Scorer:
    def __init__(self) -> None:
        self.score: Score | None = None
        self.cost = 0.0
        """Seconds that the last score took."""
        self._scored: tuple[Network, Samples] | None = None
        self._job: tuple[tuple[Network, Samples], Generator[None, None, Score]] | None = None
        self._spent = 0.0

    @property
    def busy(self) -> bool:
        return self._job is not None

    def known(self, network: Network, samples: Samples) -> Score | None:
        """The score of exactly these weights, if it is ready."""
        return self.score if self._scored == (network, samples) else None

    def latest(self, network: Network, samples: Samples) -> Score | None:
        """The newest score that is at least about the same classes and samples."""
        comparable = self._scored and self._scored[0].classes == network.classes and self._scored[1] is samples
        return self.score if comparable else None

    def work_on(self, network: Network, samples: Samples) -> Score | None:
        """Do a slice of scoring, dropping any other unfinished score. Returns the score once it is ready."""
        if (known := self.known(network, samples)) is not None:
            self._job = None
            return known
        if self._job is None or self._job[0] != (network, samples):
            self._job, self._spent = ((network, samples), scoring_in_slices(network, samples)), 0.0
        began = time.perf_counter()
        try:
            next(self._job[1])
        except StopIteration as finished:
            score: Score = finished.value
            self.score, self._scored, self._job = score, (network, samples), None
            self.cost = self._spent + time.perf_counter() - began
            return score
        self._spent += time.perf_counter() - began
        return None
