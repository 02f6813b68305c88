"""What every part of the window is given: the connection to the worker, and the state that the parts share."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from goodgame.session.commands import recovery
from goodgame.session.figures.views import Subject, View
from goodgame.session.process.client import Client
from goodgame.session.state import Snapshot
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.connection import Connection
from goodgame.ui.state.focus import FocusState
from goodgame.ui.state.scores import Scores
from goodgame.ui.state.shown import ShownSample
from goodgame.ui.state.walk import Walk


class Link(Connection):
    hinted = Signal(str)
    """What the mouse buttons do under the pointer."""

    def __init__(self, client: Client, parent: QObject | None = None) -> None:
        super().__init__(client, parent)
        self.shown, self.inspection, self.scores = ShownSample(self), FocusState(self), Scores(self)
        self.walk = Walk(self, self.shown)
        self.received.connect(self._announce)
        self.restarted.connect(self._recover)

    def subject(self, view: View, **choices: Any) -> Subject:
        """A view of the game as it is just now, for a figure."""
        usual: dict[str, Any] = {"shown": (self.shown.sample,), "part": self.snapshot.preferences.part}
        return Subject(view, self.snapshot, **usual | choices)

    def _announce(self, changes: Changes) -> None:
        """The shared state follows the snapshot first, so that no panel sees the two disagree."""
        if changes & {Field.SCORE, Field.SCORE_IS_CURRENT}:
            changes |= {Local.SCORES}
        self.changed.emit(changes | self.shown.follow(changes) | self.inspection.follow(changes))

    def _recover(self, last: Snapshot) -> None:
        self.shown.sent_at = 0
        self.send(recovery.recover, replace(last, shown=self.shown.sample))
