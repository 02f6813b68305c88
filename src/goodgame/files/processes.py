"""Processes of our own, which end when the one that started them does, however it ends."""

import os
import threading
from contextvars import ContextVar

may_start_processes = ContextVar("may start processes", default=False)
"""Only goodgame's own programs set this. A new process imports the main script, so it could run a user's twice."""


def end_with_parent() -> None:
    threading.Thread(target=_watch, name="watchdog", daemon=True).start()


def _watch() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
