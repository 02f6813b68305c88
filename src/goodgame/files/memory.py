"""Making glibc give freed memory back to the system. On other systems these functions do nothing."""

import ctypes
import sys

M_ARENA_MAX = -8
_libc = ctypes.CDLL(None) if sys.platform == "linux" else None


def share_one_heap() -> None:
    """Call this before any thread does large work.

    glibc gives each thread a heap of its own, and never returns the free end of those to the system. So each
    background thread would keep the memory of the largest job that it ever did.
    """
    if mallopt := getattr(_libc, "mallopt", None):
        mallopt(M_ARENA_MAX, 1)


def return_free_memory() -> None:
    """glibc returns the gaps in its heap only when it is asked to."""
    if malloc_trim := getattr(_libc, "malloc_trim", None):
        malloc_trim(0)
