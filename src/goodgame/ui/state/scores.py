"""The network's scores on each set of samples. The worker scores the test set, and the window the others."""

from contextlib import nullcontext
from functools import partial

from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score, score
from goodgame.engine.speed.threads import helpers
from goodgame.session.sample import Part
from goodgame.ui.state.changes import Local
from goodgame.ui.state.connection import Connection
from goodgame.ui.state.jobs import Job


class Scores:
    def __init__(self, link: Connection) -> None:
        self._link = link
        self._jobs = {part: Job[Score](link, link, lambda: link.changed.emit({Local.SCORES})) for part in Part}

    def of(self, part: Part) -> tuple[Score | None, bool]:
        """The newest score on a set, and whether it is of the weights on screen. If not, a newer one will follow."""
        snapshot, samples, job = self._link.snapshot, self._link.samples(part), self._jobs[part]
        if samples is snapshot.dataset.scored_part:
            return snapshot.score, snapshot.score_is_current
        if not len(samples) or not snapshot.dataset.labelled or not samples.can_mark(snapshot.network):
            return None, True
        work = partial(_score, in_a_run=snapshot.training)
        job.ask((samples, snapshot.network.classes), work, snapshot.network, samples)
        return job.result, job.is_current


def _score(network: Network, samples: Samples, in_a_run: bool) -> Score:
    with nullcontext() if in_a_run else helpers():  # in a run, the other cores are for training
        return score(network, samples)
