"""What all panels have in common: they follow the game while they can be seen, and cost nothing while hidden."""

import math
import time
from collections.abc import Callable
from typing import ClassVar

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.tabular import Table
from goodgame.session.figures.views import Subject
from goodgame.ui.link import Link
from goodgame.ui.state.changes import Changes, Field, Local

TURN = 0.02
"""During a run, the seconds between the refreshes of any two slow panels."""
LIGHT = 0.1
"""A panel whose interval is at most this long is quick to paint, so it need not wait for a turn."""


class Panel(QWidget):
    watches: ClassVar[tuple[Field | Local, ...]] = ()
    """The changes that call for a refresh."""
    interval: ClassVar[float] = 0.0
    """During a run, the least seconds between refreshes."""
    keeps_step: ClassVar[bool] = False
    """Whether it speaks of the shown sample, and so must change in the same frame as the stage."""
    works_unseen: ClassVar[bool] = False
    """Whether keys depend on it, so that it must follow the game even while it is hidden."""
    _next_turn: ClassVar[float] = 0.0
    summarised = Signal(str)
    """A tab sends the line of text that stands beside the tab bar."""

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent)
        self.link = link
        self._missed: Changes = set(self.watches)
        self._refreshed = 0.0
        self._postponed: list[Callable[[], object]] = []
        self._later = QTimer(self, singleShot=True)
        self._later.timeout.connect(self._take_turn)
        self._parts: list[Callable[[], object]] = []
        self._next_part = QTimer(self, singleShot=True)
        self._next_part.timeout.connect(self._show_parts)
        link.changed.connect(self._notice)

    def refresh(self, changes: Changes) -> None:
        """Bring the panel up to `link.snapshot`. `changes` are those of `watches` since the last refresh."""
        raise NotImplementedError

    def figure_subjects(self) -> list[Subject]:
        """What Export offers as figures."""
        return []

    def table(self) -> Table | None:
        """The header and rows that Export writes as CSV, if the panel has numbers."""
        return None

    def other_tables(self) -> dict[str, Callable[[], Table]]:
        """Any more tables that Export offers, by name."""
        return {}

    def open_page(self, key: str) -> None:
        """Show one of its pages, if it has any."""

    def show_in_turns(self, *parts: Callable[[], object]) -> None:
        """Call these slow drawing functions. During a run each gets a frame of its own, so that none is late.

        They replace any that are still waiting.
        """
        self._parts = list(parts)
        self._show_parts()

    def drop_waiting_parts(self) -> None:
        self._parts = []

    def when_up_to_date(self, then: Callable[[], object]) -> None:
        """Call this now, unless the panel is hidden and has missed changes. Then call it after the next refresh.

        Otherwise a late answer to an old question would be shown together with the newer game.
        """
        if self._missed and not self.isVisible():
            self._postponed.append(then)
        else:
            then()

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _notice(self, changes: Changes) -> None:
        if changes.isdisjoint(self.watches) and not (self._missed and Field.TRAINING in changes):
            return
        self._missed |= changes & set(self.watches)
        snapshot = self.link.snapshot
        urgent = {Field.HANDLED, Field.DATASET, Local.FOCUS, *[Local.SAMPLE] * self.keeps_step}
        if (snapshot.training or snapshot.testing) and changes.isdisjoint(urgent):
            self._take_turn()
        else:
            self._catch_up()

    def _take_turn(self) -> None:
        """In a run, panels refresh at their interval and one at a time, so that no frame has to paint them all."""
        if not (self.isVisible() or self.works_unseen) or self._later.isActive():
            return
        wait = self._refreshed + self.interval - time.monotonic()
        if wait > 0 or (self.interval > LIGHT and (wait := self._claim_turn())):
            self._later.start(math.ceil(1000 * wait))
        else:
            self._catch_up()

    def _show_parts(self) -> None:
        while self._parts:
            if self.link.snapshot.training and (wait := self._claim_turn()):
                self._next_part.start(math.ceil(1000 * wait))
                return
            self._parts.pop(0)()

    @staticmethod
    def _claim_turn() -> float:
        """Returns 0 if the turn was free, or else the seconds until the next."""
        now = time.monotonic()
        if now < Panel._next_turn:
            return Panel._next_turn - now
        Panel._next_turn = now + TURN
        return 0

    def _catch_up(self) -> None:
        if self._missed and (self.isVisible() or self.works_unseen):
            changes, self._missed, self._refreshed = self._missed, set(), time.monotonic()
            self._later.stop()
            self.refresh(changes)
            while self._postponed:
                self._postponed.pop()()
