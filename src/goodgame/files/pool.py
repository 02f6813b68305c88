"""Sharing work among processes. Reading a picture takes many small Python steps, which threads cannot run at once."""

import time
from collections.abc import Callable, Iterator, Sequence

from threadpoolctl import threadpool_limits

from goodgame.engine.speed.threads import CORES
from goodgame.files.processes import end_with_parent, ignoring_ctrl_c, may_start_processes

PARCEL_SECONDS = 0.05
"""How much work is handed over at a time. That much is done here first, to learn how long the rest would take."""
WORTHWHILE_SECONDS = 0.8
"""For less work than this, starting processes costs more time than it saves."""


def shared_map[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`, but on all cores if that is allowed and saves time."""
    yield from map(work, items[:1])  # not timed, since it may load a library
    began, seconds, parcel = time.perf_counter(), 0.0, 0
    while seconds < PARCEL_SECONDS and 1 + parcel < len(items):
        parcel += 1
        yield work(items[parcel])
        seconds = time.perf_counter() - began
    rest = items[1 + parcel :]
    processes = min(CORES, len(rest))
    if not may_start_processes.get() or processes < 2 or len(rest) * seconds / parcel < WORTHWHILE_SECONDS:
        yield from map(work, rest)
        return

    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(processes, get_context("spawn"), _prepare_process) as pool:
        with ignoring_ctrl_c():  # it reaches all processes, and is for this one to answer
            results = pool.map(work, rest, chunksize=parcel)
        yield from results


def _prepare_process() -> None:
    threadpool_limits(1)
    end_with_parent()
