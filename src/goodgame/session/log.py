"""The log, which holds what the game has told its player."""

import time
from dataclasses import replace

from goodgame.session.keys import ActionKey
from goodgame.session.state import Note, NoteKind

MAX_NOTES = 500


def counted(count: int, noun: str = "sample") -> str:
    """For example "1 sample" or "2,000 samples"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


class Log:
    def __init__(self, notes: tuple[Note, ...] = ()) -> None:
        self.notes = notes

    def add(self, text: str, kind: NoteKind = NoteKind.INFO, cure: ActionKey | None = None) -> int:
        serial = self.notes[-1].serial + 1 if self.notes else 1
        self.notes = (*self.notes[1 - MAX_NOTES :], Note(serial, time.time(), text, kind, cure))
        return serial

    def extend(self, serial: int, more: str) -> None:
        """Finish a note whose figures were not ready when it was added."""
        self.notes = tuple(
            replace(note, text=note.text + more) if note.serial == serial else note for note in self.notes
        )

    def outdate(self, serial: int) -> None:
        self.notes = tuple(replace(note, outdated=True) if note.serial == serial else note for note in self.notes)
