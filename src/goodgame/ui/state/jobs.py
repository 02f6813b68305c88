"""Work that would stall the window, done in a thread. NumPy lets go of the interpreter while it multiplies."""

import gc
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np
from PySide6.QtCore import QObject, QTimer

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

POLL_MILLISECONDS = 8
_threads = ThreadPoolExecutor(2, "job", initializer=partial(np.seterr, all="ignore"))


class Job(QObject, Generic[Result]):
    """Runs one request at a time and hands its result to `deliver`. Of the requests that wait, the newest counts.

    The function must use only its arguments (snapshots are immutable), and nothing of Qt.
    """

    def __init__(self, parent: QObject, deliver: Callable[[Result], object], share: float = 0.15) -> None:
        """`share` is the part of one core that a stream of `refresh` calls may use."""
        super().__init__(parent)
        self._deliver, self._share = deliver, share
        self._waiting: Callable[[], Result] | None = None
        self._running: Future[Result] | None = None
        self._is_wanted = False
        self._began = self._rest_until = 0.0
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def request(self, work: Callable[Arguments, Result], *arguments: Arguments.args, **more: Arguments.kwargs) -> None:
        """Ask a new question: start as soon as possible, and drop the answer to any earlier one."""
        self._is_wanted, self._rest_until = False, 0
        self.refresh(work, *arguments, **more)

    def refresh(self, work: Callable[Arguments, Result], *arguments: Arguments.args, **more: Arguments.kwargs) -> None:
        """Ask the same question of newer weights: an answer under way still counts, and a rest follows it."""
        self._waiting = partial(work, *arguments, **more)
        if not self.busy:
            self._timer.start()
        self._start_if_due()

    def cancel(self) -> None:
        self._waiting, self._is_wanted = None, False

    def _start_if_due(self) -> None:
        if self._running is None and self._waiting and time.monotonic() >= self._rest_until:
            self._began, self._is_wanted = time.monotonic(), True
            self._running, self._waiting = _threads.submit(self._waiting), None

    def _poll(self) -> None:
        finished: Future[Any] | None = None
        if self._running and self._running.done():
            finished, self._running = self._running if self._is_wanted else None, None
            if finished:
                self._rest_until = self._began + max(0.12, (time.monotonic() - self._began) / self._share)
        self._start_if_due()
        if self._running is None and self._waiting is None:
            self._timer.stop()
        if finished:
            self._deliver(finished.result())


class Collector(QTimer):
    """Collects garbage on the main thread. Left to itself, Python does so on any, and Qt objects must not die there."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=1000)
        self._rounds = 0
        self.timeout.connect(self._collect)
        self.start()
        gc.disable()

    def finish(self) -> None:
        self.stop()
        gc.enable()

    def _collect(self) -> None:
        if gc.get_count()[0] > gc.get_threshold()[0]:
            self._rounds += 1
            gc.collect(1 if self._rounds % 30 else 2)
