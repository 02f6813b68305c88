"""Sharing work among the cores.

NumPy lets other threads run while it works on large arrays, but only its matrix products use threads themselves, and
those wait for each other by spinning. So the engine keeps products on one thread, and shares out all large work itself.
How work is cut up never depends on which helpers are free, so neither do the results.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from itertools import pairwise
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

MOST_CORES = 8
"""Python's own part of the work runs on one thread at a time, which leaves little for a ninth core to gain."""


def count_cores() -> int:
    """The cores that this process may use, or fewer if the user has set one of the usual limits on threads."""
    cores = os.process_cpu_count() or 1
    limits = (os.environ.get(name, "") for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"))
    return min(MOST_CORES, cores, next((int(each) for each in limits if each.isdecimal() and int(each)), cores))


CORES = count_cores()
_BLAS = ThreadpoolController().select(user_api="blas")

_team: ContextVar[_Team | None] = ContextVar("team", default=None)


class Offer[Result]:
    """Work on offer to the helpers. If none has begun it when its result is wanted, it is done there and then."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._work: Callable[[], Result] | None = work
        self._error: BaseException | None = None
        self._busy = Lock()
        if team := _team.get():
            team.offer(self)

    def do(self) -> None:
        """Do the work unless it is done, or wait for the thread that is at it."""
        with self._busy:
            if work := self._work:
                self._work = None
                try:
                    self._result = work()
                except BaseException as error:  # it belongs to whoever wants the result
                    self._error = error

    def result(self) -> Result:
        self.do()
        if self._error:
            raise self._error
        return self._result


def together[Result](works: Sequence[Callable[[], Result]]) -> list[Result]:
    """The result of each work, on as many threads as are free."""
    if len(works) < 2 or _team.get() is None:
        return [work() for work in works]
    others = [Offer(work) for work in works[1:]]
    first = works[0]()
    # Helpers take offers from the front, so going from the back, this thread waits only when all are under way.
    return [first, *reversed([offer.result() for offer in reversed(others)])]


def shares(length: int, most: int, head_start: int = 0) -> list[slice]:
    """`range(length)` cut into a share for each core, or `most` if that is fewer. The first has `head_start` more."""
    count = max(1, min(CORES, most))
    ends = [head_start + (length - head_start) * share // count for share in range(1, count + 1)]
    return [slice(start, stop) for start, stop in pairwise([0, *ends])]


@contextmanager
def helpers(spare_cores: int = 0) -> Iterator[None]:
    """Inside this context, the work of this thread is offered to a helper on each other core that is not spared."""
    team = _Team(CORES - 1 - spare_cores)
    with _one_blas_thread:
        before = _team.set(team if team.size > 0 else None)
        try:
            yield
        finally:
            _team.reset(before)
            team.dismiss()


class _Team:
    """Its threads start with the first offer, since small networks seldom have any."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._offers: SimpleQueue[Offer[Any] | None] = SimpleQueue()
        self._threads: list[Thread] = []

    def offer(self, offer: Offer[Any]) -> None:
        while len(self._threads) < self.size:
            (thread := Thread(target=self._help, daemon=True)).start()
            self._threads.append(thread)
        self._offers.put(offer)

    def dismiss(self) -> None:
        for _ in range(self.size):
            self._offers.put(None)
        for thread in self._threads:
            thread.join()

    def _help(self) -> None:
        with np.errstate(all="ignore"):  # overflow is found in the results, and reported in words
            for offer in iter(self._offers.get, None):
                offer.do()


class _BlasLimit:
    """It holds for the whole process, so it lasts from the first thread that asks for it to the last."""

    def __init__(self) -> None:
        self._users, self._changing, self._limit = 0, Lock(), ExitStack()

    def __enter__(self) -> None:
        with self._changing:
            if not self._users:
                self._limit.enter_context(_BLAS.limit(limits=1))
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._changing:
            self._users -= 1
            if not self._users:
                self._limit.close()


_one_blas_thread = _BlasLimit()
