"""What all panels have in common: they follow the game while they can be seen, and cost nothing while hidden."""

import time
from typing import ClassVar

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.tabular import Table
from goodgame.ui.link import Link


class Panel(QWidget):
    watches: ClassVar[frozenset[str]] = frozenset()
    """The changes (see Link.changed) that call for a refresh."""
    interval: ClassVar[float] = 0.0
    """During a run, the least seconds between refreshes."""
    summarised = Signal(str)
    """A tab's line beside the tab bar."""

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent)
        self.link = link
        self._missed = set(self.watches)
        self._refreshed = 0.0
        self._later = QTimer(self, singleShot=True)
        self._later.timeout.connect(self._catch_up)
        link.changed.connect(self._notice)

    def refresh(self, changes: set[str]) -> None:
        """Bring the panel up to `link.snapshot`. `changes` are those of `watches` since the last refresh."""
        raise NotImplementedError

    def table(self) -> Table | None:
        """The header and rows that Export writes as CSV, if the panel has numbers."""
        return None

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _notice(self, changes: set[str]) -> None:
        if self.watches.isdisjoint(changes) and not (self._missed and "training" in changes):
            return
        self._missed |= self.watches & changes
        snapshot = self.link.snapshot
        is_streaming = (snapshot.training or snapshot.testing) and changes.isdisjoint({"handled", "dataset", "focus"})
        wait = self._refreshed + self.interval - time.monotonic() if is_streaming else 0
        if wait <= 0:
            self._catch_up()
        elif not self._later.isActive():
            self._later.start(round(1000 * wait))

    def _catch_up(self) -> None:
        if self._missed and self.isVisible():
            changes, self._missed, self._refreshed = self._missed, set(), time.monotonic()
            self._later.stop()
            self.refresh(changes)
