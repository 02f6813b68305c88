"""Processes of our own, which end when the one that started them does, however it ends."""

import multiprocessing
import os
import threading


def end_with_parent() -> None:
    threading.Thread(target=_watch, name="watchdog", daemon=True).start()


def _watch() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
