"""The window's connection to the worker process: commands go out, and snapshots of the game come in."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Concatenate

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, Signal

from goodgame.engine.errors import GoodgameError
from goodgame.engine.samples import Samples
from goodgame.session.commands import playing
from goodgame.session.process.channel import Command, Greeting, WorkerRequest
from goodgame.session.process.client import Client
from goodgame.session.process.delta import Field, patched
from goodgame.session.sample import Part, samples_of
from goodgame.session.session import Session
from goodgame.session.state import NoteKind, Snapshot

RELAPSE_SECONDS = 20
MAX_RELAPSES = 3
LONGEST_SAVE_MS = 10_000


class Connection(QObject):
    changed = Signal(object)
    """The set of things that have changed."""
    said = Signal(str, object)
    """A message of the window's own, and its NoteKind."""
    sent = Signal()
    received = Signal(object)
    """The fields that differ in a new snapshot."""
    restarted = Signal(object)
    """A new worker has replaced one that died. It needs the game as this snapshot has it."""
    _arrived = Signal(object)

    def __init__(self, client: Client, parent: QObject | None) -> None:
        super().__init__(parent)
        self.client = client
        try:
            self._window_number, self.old_notes = client.receive()
            self.snapshot = Snapshot(**client.receive())
        except (EOFError, OSError) as error:
            raise GoodgameError("The training process could not start; the lines above say why.") from error
        self.commands_sent = 0
        self._closed = False
        self._deaths: list[float] = []
        self._arrived.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        client.listen(self._arrived.emit)
        client.send(WorkerRequest.NEXT)

    @property
    def waiting(self) -> bool:
        """Whether the worker has yet to answer a command."""
        return self.snapshot.handled < self.commands_sent

    def samples(self, part: Part) -> Samples:
        return samples_of(part, self.snapshot.dataset, self.snapshot.own)

    def send[**Arguments](
        self,
        command: Callable[Concatenate[Session, Arguments], object],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> None:
        self.commands_sent += 1
        self.client.send(Command(command, arguments, keywords))
        self.sent.emit()

    def bound(self, command: Callable[..., object], *first: Any) -> Callable[..., None]:
        """A function that sends the command with these arguments, and then its own. For buttons and dialogs."""
        return lambda *rest: self.send(command, *first, *rest)

    def prefer(self, **changes: Any) -> None:
        self.send(playing.prefer, **changes)

    def refuse(self, reason: str) -> None:
        self.said.emit(reason, NoteKind.REFUSAL)

    def save_now(self) -> None:
        """Autosave at once, and wait until the snapshot says whether that worked."""
        if self._closed:
            return
        self.client.send(WorkerRequest.SAVE)
        self.prefer()  # a command that changes nothing, and is answered after the save
        loop = QEventLoop()
        self.received.connect(loop.quit)
        (patience := QTimer(loop, singleShot=True)).timeout.connect(loop.quit)
        patience.start(LONGEST_SAVE_MS)
        while self.waiting and not self._closed and patience.isActive():
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)

    def close(self) -> None:
        self._closed = True
        self.client.close()

    def _receive(self, message: dict[str, Any] | Greeting | None) -> None:
        if self._closed or isinstance(message, Greeting):
            return
        if message is None:
            self._restart()
            return
        self.client.send(WorkerRequest.NEXT)
        self.snapshot = patched(self.snapshot, message)
        self.received.emit(set(map(Field, message)))

    def _restart(self) -> None:
        self.client.close()
        now = time.monotonic()
        self._deaths = [*(then for then in self._deaths if now - then < RELAPSE_SECONDS), now]
        if len(self._deaths) > MAX_RELAPSES:
            self.said.emit(
                "The training process keeps stopping. Restart goodgame to go on from the last autosave.", NoteKind.ALERT
            )
            return
        last = self.snapshot
        self.snapshot = replace(last, handled=0)
        self.commands_sent = 0
        self.client = Client(self._window_number)
        # After a second death the run is not resumed, since it may be the cause.
        self.restarted.emit(replace(last, training=last.training and len(self._deaths) == 1))
        self.client.listen(self._arrived.emit)
