"""A view's numbers, worked out in the background and kept up with the weights."""

from collections.abc import Callable
from typing import Concatenate, Generic, ParamSpec, TypeVar

from PySide6.QtCore import QObject

from goodgame.engine.network import Network
from goodgame.ui.link import Link
from goodgame.ui.state.jobs import Job

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


def dated(caption: str, is_current: bool) -> str:
    """The warning comes first, where a narrow window does not cut it off."""
    return caption if is_current else f"Catching up · {caption[:1].lower()}{caption[1:]}"


class Analysis(Generic[Result]):
    """The answer to one question about the network. `arrived` is called whenever there is a newer one."""

    def __init__(self, parent: QObject, link: Link, arrived: Callable[[], object]) -> None:
        self.result: Result | None = None
        self._link, self._arrived = link, arrived
        self._question: object = None
        self._dataset = link.snapshot.dataset
        self._asked_of: Network | None = None
        self._answered_by: Network | None = None
        self._job = Job(parent, self._take)

    @property
    def is_current(self) -> bool:
        return self._answered_by is self._link.snapshot.network

    def ask(
        self,
        question: object,
        work: Callable[Concatenate[Network, Arguments], Result],
        *arguments: Arguments.args,
        **more: Arguments.kwargs,
    ) -> None:
        """`question` stands for all that the result depends on, but the weights and the data set. Another voids it."""
        snapshot = self._link.snapshot
        network, is_new = snapshot.network, question != self._question or snapshot.dataset is not self._dataset
        if is_new:
            self.result, self._question, self._dataset = None, question, snapshot.dataset
        if is_new or network is not self._asked_of:
            self._asked_of = network
            start = self._job.refresh if snapshot.training and not is_new else self._job.request
            start(lambda: (network, work(network, *arguments, **more)))

    def drop(self) -> None:
        self.result = self._question = None
        self._job.cancel()

    def _take(self, answer: tuple[Network, Result]) -> None:
        if self._dataset is self._link.snapshot.dataset:  # a hidden panel has not heard of the new data yet
            self._answered_by, self.result = answer
            self._arrived()
