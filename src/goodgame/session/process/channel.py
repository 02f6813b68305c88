"""The pipe between the window and its worker, and its messages. Only these two processes see what is pickled here."""

import contextlib
import io
import pickle
import queue
import threading
from collections.abc import Callable
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from multiprocessing.connection import Connection


class WorkerRequest(Enum):
    """What the window can ask of the worker, besides a Command."""

    NEXT = auto()
    SAVE = auto()
    QUIT = auto()


class Command(NamedTuple):
    function: Callable[..., object]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


class Greeting(NamedTuple):
    window_number: int
    last_old_note: int
    """The serial number of the last note that was in the log before this start."""


class Channel:
    """Sending never blocks: a thread waits for the other side in the sender's place."""

    def __init__(self, connection: Connection[Any, Any], pickler: type[pickle.Pickler] = pickle.Pickler) -> None:
        self.connection = connection
        self._pickler = pickler
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._sender = threading.Thread(target=self._send_all, name="channel", daemon=True)
        self._sender.start()

    def send(self, message: object) -> None:
        self._pickler(content := io.BytesIO(), protocol=5).dump(message)
        self._outbox.put(content.getvalue())

    def receive(self) -> Any:
        """Wait for a message. Raises EOFError or OSError once the other side is gone."""
        return self.connection.recv()

    def finish(self) -> None:
        """Stop sending, once what is waiting has gone."""
        self._outbox.put(None)
        self._sender.join(2)

    def _send_all(self) -> None:
        with contextlib.suppress(OSError):  # the receiving side notices that the other is gone
            while (content := self._outbox.get()) is not None:
                self.connection.send_bytes(content)
