"""What a caller asks of a reader: which columns to use, and which network is to read the data."""

from collections.abc import Iterable
from dataclasses import dataclass

from goodgame.engine.inputs import Inputs
from goodgame.engine.learner import Learner
from goodgame.engine.tasks import Task

Columns = str | int | Iterable[str | int] | None
"""Columns as users name them: by title, in any case, or by number from 1. One text may list several, as `a,b`."""


@dataclass(frozen=True)
class Request:
    target: tuple[str | int, ...] = ()
    """The answer columns. Without any, the reader chooses if there is only one reasonable choice."""
    ignore: tuple[str | int, ...] = ()
    keep: tuple[str | int, ...] = ()
    """Columns that are inputs even if they look like row numbers or like a copy of the answer."""
    task: Task | None = None
    """Settles whether answers that are whole numbers are classes or quantities."""
    inputs: Inputs | None = None
    """The inputs of the network that is to read the data. The data is made to agree with them."""
    learnt_target: tuple[str, ...] = ()
    """That network's answer columns, which new data may lack."""
    classes: tuple[str, ...] = ()
    """The names of that network's outputs."""

    @classmethod
    def of(cls, target: Columns = None, ignore: Columns = None, learner: Learner | None = None) -> Request:
        if learner is None:
            return cls(_listed(target), _listed(ignore))
        network, learnt = learner.network, learner.trained_on.target if learner.trained_on else ()
        task = None if network.task.has_classes and len(network.classes) == 1 else network.task
        return cls(_listed(target), _listed(ignore), (), task, network.inputs, learnt, network.classes)


def _listed(columns: Columns) -> tuple[str | int, ...]:
    if columns is None:
        return ()
    return (columns,) if isinstance(columns, str) or not isinstance(columns, Iterable) else tuple(columns)
