"""Processes of our own, which end when the one that started them does, however it ends."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

may_start_processes = ContextVar("may start processes", default=False)
"""Only goodgame's own programs set this. A new process imports the main script, so it could run a user's twice."""


def supply_missing_streams() -> None:
    """Without a console, as under pythonw, Python leaves the standard streams as None. Output is then discarded."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8", errors="replace"))  # noqa: PTH123, SIM115


@contextmanager
def ignoring_ctrl_c() -> Iterator[None]:
    """A process that is started meanwhile inherits this, and so ignores Ctrl+C from its first moment."""
    if sys.platform == "win32":
        from ctypes import windll

        windll.kernel32.SetConsoleCtrlHandler(None, True)
    answer = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, answer)
        if sys.platform == "win32":
            windll.kernel32.SetConsoleCtrlHandler(None, False)


def end_with_parent() -> None:
    threading.Thread(target=_watch, name="watchdog", daemon=True).start()


def _watch() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
