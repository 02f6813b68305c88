"""The moments of a run that become the frames of its animation."""

from typing import NamedTuple

from goodgame.data.dataset import Dataset
from goodgame.engine.errors import DivergedError, GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.session.running.loop import TrainingLoop
from goodgame.session.sample import Sample

MOST_STILLS, FEWEST_STILLS = 60, 4
MOST_BYTES = 200_000_000
"""The most memory that the weights of all frames may take, so a large network gets fewer frames."""


class Still(NamedTuple):
    network: Network
    seen: int
    """How many samples it had been trained on."""
    sample: Sample | None = None
    """The sample that was on the stage."""


class Reel:
    """Keeps the first and the latest of any number of stills, and evenly spaced ones between them."""

    def __init__(self, first: Still) -> None:
        self._kept, self._latest = [first], first
        self._count, self._stride = 0, 1

    @property
    def stills(self) -> tuple[Still, ...]:
        return (*self._kept, *[self._latest] * (self._latest is not self._kept[-1]))

    def add(self, still: Still) -> None:
        self._count, self._latest = self._count + 1, still
        if self._count % self._stride == 0:
            self._kept.append(still)
        if len(self._kept) >= _most_stills(still.network):
            self._kept, self._stride = self._kept[::2], 2 * self._stride


def film_run(learner: Learner, dataset: Dataset, own: Samples) -> tuple[Still, ...]:
    """Train a copy from its untrained weights. The stills are closest at the start, where it learns fastest."""
    if not learner.settings.epochs:
        raise GoodgameError("To be recorded, a run needs a number of epochs: at least 1.")
    loop, gaps = TrainingLoop(learner.reset(), dataset, own), _most_stills(learner.network) - 1
    trainer, stills = loop.trainer, [Still(loop.network, 0)]
    for gap in range(1, gaps + 1):
        due = trainer.total * gap**2 // gaps**2
        while not loop.finished and (trainer.done < due or gap == gaps):
            loop.advance(max(due - trainer.done, trainer.settings.batch_size))
        if loop.network is not stills[-1].network:
            stills.append(Still(loop.network, trainer.progress.samples_seen))
    if loop.rolled_back and loop.problem:
        raise DivergedError(loop.problem.text)
    return tuple(stills)


def _most_stills(network: Network) -> int:
    return max(FEWEST_STILLS, min(MOST_STILLS, MOST_BYTES // network.parameters.nbytes))
