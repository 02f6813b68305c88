"""Frees the memory that the window no longer needs, at moments when that does no harm."""

import ctypes
import gc
import sys

from PySide6.QtCore import QObject, QTimer

THOROUGH_EVERY = 30
"""Of this many collections, one also looks at old objects."""
M_ARENA_MAX = -8
_libc = ctypes.CDLL(None) if sys.platform == "linux" else None


def share_one_heap() -> None:
    """Call this before any thread starts.

    glibc gives each thread a heap of its own, and never returns the free end of those to the system. So each
    background thread would keep the memory of the largest job that it ever did.
    """
    if mallopt := getattr(_libc, "mallopt", None):
        mallopt(M_ARENA_MAX, 1)


def free_all_garbage() -> None:
    gc.collect()
    if malloc_trim := getattr(_libc, "malloc_trim", None):
        malloc_trim(0)  # glibc returns the gaps in its heap only when it is asked to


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
        if gc.get_count()[0] <= gc.get_threshold()[0]:
            return
        self._rounds += 1
        if self._rounds % THOROUGH_EVERY:
            gc.collect(1)
        else:
            free_all_garbage()
