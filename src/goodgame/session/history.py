"""Undo and redo.

An entry holds the earlier value of only those parts of the game that its change touched, so undoing a stroke leaves
later training alone. Undoing swaps those values with the present ones, and redoing swaps them back.
"""

import time
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from goodgame.engine.learner import Learner
from goodgame.session.state import Game

MAX_ENTRIES = 300
MAX_BYTES = 200_000_000
GESTURE_SECONDS = 2.0
ALWAYS_KEPT = 3
"""However large the network, this many steps can be undone."""


@dataclass
class Entry:
    name: str
    values: dict[str, Any]
    """Fields of a `Game`, by name."""
    gesture: Hashable = None
    """Changes of one gesture in quick succession, such as the moves of a slider, are one entry."""
    is_run: bool = False


class History:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._open_gesture: Hashable = None
        self._recorded_at = 0.0
        self.position = 0

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(entry.name for entry in self.entries)

    def record(self, entry: Entry) -> None:
        """Add an entry that holds the values from before its change."""
        now, then = time.monotonic(), self._recorded_at
        self._recorded_at = now
        if entry.gesture and entry.gesture == self._open_gesture and now - then < GESTURE_SECONDS:
            self.entries[-1].name = entry.name
            return
        self._open_gesture = entry.gesture
        self.entries[self.position :] = [entry]
        while len(self.entries) > ALWAYS_KEPT and (len(self.entries) > MAX_ENTRIES or self.bytes_held() > MAX_BYTES):
            del self.entries[0]
        self.position = len(self.entries)

    def crossed(self, position: int) -> list[Entry]:
        """The entries that are undone or redone on the way to having `position` of them done."""
        position = max(0, position)
        return self.entries[self.position : position] or self.entries[position : self.position][::-1]

    def go_to(self, position: int, game: Game) -> tuple[Game, list[Entry]]:
        """The game with `position` entries done, and the entries that were undone or redone on the way."""
        position = max(0, min(position, len(self.entries)))
        for entry in (crossed := self.crossed(position)):
            present = {name: getattr(game, name) for name in entry.values}
            game, entry.values = replace(game, **entry.values), present
        self.position, self._open_gesture = position, None
        return game, crossed

    def bytes_held(self) -> int:
        arrays = {
            id(array): array.nbytes
            for learner in self._learners()
            for array in (learner.network.parameters, learner.moments, learner.curves.train, learner.curves.test)
        }
        return sum(arrays.values())

    def _learners(self) -> Iterator[Learner]:
        # Shelved networks are left out: they are alive anyway, but for the few that were deleted.
        return (entry.values["learner"] for entry in self.entries if "learner" in entry.values)
