"""Work that would stall the window, done in a thread. NumPy lets go of the interpreter while it multiplies."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from PySide6.QtCore import QObject, QTimer

from goodgame.engine.network import Network
from goodgame.ui.state.connection import Connection

POLL_MILLISECONDS = 8
LEAST_REST = 0.12
_threads = ThreadPoolExecutor(2, "job", initializer=partial(np.seterr, all="ignore"))


def dated(caption: str, is_current: bool) -> str:
    """Mark a caption whose numbers are of older weights. The mark comes first, where a narrow window keeps it."""
    return caption if is_current else f"Catching up · {caption}"


class Question(NamedTuple):
    dataset: object
    subject: object
    network: Network
    arguments: tuple[object, ...]


@runtime_checkable
class SleepingView(Protocol):
    """A view that does not follow the game while it is hidden, such as a panel."""

    def when_up_to_date(self, then: Callable[[], object]) -> None: ...


class Job[Result](QObject):
    """Answers a question in the background, and calls `arrived` whenever it has a newer answer.

    This is the one place where stale answers are dropped. Each answer is kept with its question, and counts only while
    the data set and the subject are the same. An answer for older weights still counts, but is not `is_current`.
    """

    def __init__(self, parent: QObject, link: Connection, arrived: Callable[[], object], share: float = 0.15) -> None:
        """`share` is the part of one core that the job may use during a run."""
        super().__init__(parent)
        self._link, self._arrived, self._share = link, arrived, share
        self._asked: Question | None = None
        self._waiting: Callable[[], tuple[Question, Result]] | None = None
        self._running: Future[tuple[Question, Result]] | None = None
        self._answer: tuple[Question, Result] | None = None
        self._began = self._rest_until = 0.0
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    @property
    def result(self) -> Result | None:
        return self._answer[1] if self._answer and self._counts(self._answer[0]) else None

    @property
    def is_current(self) -> bool:
        answered = self._answer and self._answer[0]
        return answered is not None and answered is self._asked and answered.network is self._link.snapshot.network

    def ask[*Arguments](
        self, subject: object, work: Callable[[*Arguments], Result], *arguments: *Arguments, at_once: bool = False
    ) -> None:
        """Have `work(*arguments)` done, unless just that was asked last. `at_once` is for work too small for a thread.

        The function may use only its arguments, which must never change, and nothing of Qt.
        """
        question = Question(self._link.snapshot.dataset, subject, self._link.snapshot.network, arguments)
        if question == self._asked:
            return
        if not self._counts(question):
            self._answer = None
        self._asked = question
        if at_once:
            self._answer, self._waiting, self._running = (question, work(*arguments)), None, None
        else:
            self._waiting = lambda: (question, work(*arguments))
            if not self.busy:
                self._timer.start()
            self._start_if_due()

    def drop(self) -> None:
        self._asked = self._waiting = self._answer = None

    def _counts(self, question: Question) -> bool:
        dataset, asked = self._link.snapshot.dataset, self._asked
        return asked is not None and question[:2] == asked[:2] and question.dataset is dataset

    def _start_if_due(self) -> None:
        is_resting = self._link.snapshot.training and self._answer and time.monotonic() < self._rest_until
        if self._running is None and self._waiting and not is_resting:
            self._began, self._running, self._waiting = time.monotonic(), _threads.submit(self._waiting), None

    def _poll(self) -> None:
        finished = self._running if self._running and self._running.done() else None
        if finished:
            self._running = None
            self._rest_until = self._began + max(LEAST_REST, (time.monotonic() - self._began) / self._share)
        if self._running is None and self._waiting is None:
            self._timer.stop()
        if finished and self._counts((answer := finished.result())[0]):
            self._answer = answer
            if isinstance(view := self.parent(), SleepingView):
                view.when_up_to_date(self._announce)
            else:
                self._announce()
        self._start_if_due()

    def _announce(self) -> None:
        if self._answer and self._counts(self._answer[0]):
            self._arrived()
