"""Scores a network in slices of a few milliseconds, so that commands never have to wait for a whole score."""

import time
from collections.abc import Iterator

import numpy as np

from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score, chunk_rows, predict, score_outputs
from goodgame.engine.speed.threads import CORES

SLICE_SECONDS = 0.004
COPY_COST = 20
"""Moving a number through memory takes about as long as this many multiplications."""
FILE_BUDGET = 10**12
"""The most multiplications that go to scoring the networks of one game file, since a small file can hold slow ones."""


def pass_cost(network: Network) -> int:
    """The time that a forward pass of one sample takes, counted in multiplications."""
    return network.layout.work + COPY_COST * network.layout.memory


class Scorer:
    def __init__(self) -> None:
        self.score: Score | None = None
        self.cost = 0.0
        """Seconds that the last score took."""
        self._scored: tuple[Network, Samples] | None = None
        self._scoring: tuple[Network, Samples] | None = None
        self._slices: Iterator[Score | None] = iter(())

    @property
    def busy(self) -> bool:
        return self._scoring is not None

    def known(self, network: Network, samples: Samples) -> Score | None:
        """The score of exactly these weights, if it is ready."""
        return self.score if self._scored == (network, samples) else None

    def latest(self, network: Network, samples: Samples) -> Score | None:
        """The newest score that is at least about the same classes and samples."""
        comparable = self._scored and self._scored[0].classes == network.classes and self._scored[1] is samples
        return self.score if comparable else None

    def work_on(self, network: Network, samples: Samples) -> Score | None:
        """Do a slice of scoring, dropping any other unfinished score. Returns the score once it is ready."""
        score = self.known(network, samples)
        if score is None and self._scoring != (network, samples):
            self._scoring, self._slices = (network, samples), self._in_slices(network, samples)
        if score := score or next(self._slices):
            self.score, self._scored, self._scoring = score, (network, samples), None
        return score

    def _in_slices(self, network: Network, samples: Samples) -> Iterator[Score | None]:
        outputs = np.empty((len(samples), network.sizes[-1]), np.float32)
        spent, began = 0.0, time.perf_counter()
        size = chunk_rows(network) * (CORES if network.layout.convolutions else 1)  # filters take a chunk a core
        for start in range(0, len(samples), size):
            outputs[start : start + size] = predict(network, samples.inputs[start : start + size])
            if (elapsed := time.perf_counter() - began) > SLICE_SECONDS:
                yield None
                spent, began = spent + elapsed, time.perf_counter()
        score = score_outputs(network, samples, outputs)
        self.cost = spent + time.perf_counter() - began
        yield score
