"""Frees the memory that the window no longer needs, at moments when that does no harm."""

import gc

from PySide6.QtCore import QObject, QTimer

from goodgame.files.memory import return_free_memory

THOROUGH_EVERY = 30
"""Of this many collections, one also looks at old objects."""


def free_all_garbage() -> None:
    gc.collect()
    return_free_memory()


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
