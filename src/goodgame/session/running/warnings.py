"""Warnings about the live network. The latest is marked as outdated once its problem has gone."""

from dataclasses import dataclass

from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.session.log import Log
from goodgame.session.running.diagnosis import Problem, diagnose
from goodgame.session.state import NoteKind


@dataclass
class _Standing:
    note: int
    problem: Problem
    network: Network
    """The last one of which the warning was found to be true."""
    training_set: Samples


class Warnings:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._latest: _Standing | None = None

    def add(self, problem: Problem, network: Network, training_set: Samples, lead: str = "") -> None:
        note = self._log.add(lead + problem.text, NoteKind.ALERT, problem.cure)
        self._latest = _Standing(note, problem, network, training_set)

    def withdraw(self, learner: Learner, training_set: Samples) -> bool:
        """Mark the latest warning as outdated if a change has ended its problem. Returns whether it did."""
        latest = self._latest
        if latest is None or (latest.network is learner.network and latest.training_set is training_set):
            return False
        found = diagnose(learner, training_set) if latest.training_set is training_set else None
        if found and (found.kind, found.layer) == (latest.problem.kind, latest.problem.layer):
            latest.network = learner.network
            return False
        self._log.outdate(latest.note)
        self._latest = None
        return True
