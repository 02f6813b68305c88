"""The window's side of the worker process. It imports next to nothing, so the worker can start before Qt loads."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from goodgame.files.memory import share_one_heap
from goodgame.files.processes import end_with_parent, may_start_processes
from goodgame.session.process.channel import Channel, WorkerRequest

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

NOT_SAVED = 3
"""The worker's exit code when its last save failed."""
LONGEST_FAREWELL = 60.0
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


class Client:
    """Starts a worker. Its first message is a Greeting, and each later one holds the snapshot's changed fields.

    The worker sends the next of those only after `WorkerRequest.NEXT`.
    """

    def __init__(self, window_number: int = 0) -> None:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        self.process = context.Process(target=_run_worker, args=(theirs, window_number), name="goodgame worker")
        self.process.start()
        theirs.close()
        self._channel = Channel(ours)
        self._listener: threading.Thread | None = None
        self.send = self._channel.send
        self.receive = self._channel.receive
        atexit.register(self.close)  # or multiprocessing would wait for the worker for ever

    def listen(self, deliver: Callable[[Any], None]) -> None:
        """From now on, pass each message to `deliver` in another thread, and None when the worker is gone."""

        def pass_on() -> None:
            try:
                while True:
                    deliver(self.receive())
            except EOFError, OSError:
                deliver(None)

        self._listener = threading.Thread(target=pass_on, name="listener", daemon=True)
        self._listener.start()

    def close(self) -> None:
        """Let the worker save, and wait for it to end."""
        if self._channel.connection.closed:
            return
        atexit.unregister(self.close)
        self.send(WorkerRequest.QUIT)
        self._channel.finish()
        self.process.join(LONGEST_FAREWELL)
        self.process.kill()
        self.process.join()
        if self._listener:
            self._listener.join()
        self._channel.connection.close()


def _run_worker(connection: Connection[Any, Any], window_number: int) -> None:
    # Ctrl+C reaches the whole process group, and so may a shutdown. The window then tells the worker to save and quit.
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)  # where cores are few, the window comes first
    end_with_parent()  # at once, so that the workspace is free for the next start; autosaves are atomic
    may_start_processes.set(True)
    share_one_heap()

    from goodgame.session.process.pickling import SnapshotPickler
    from goodgame.session.process.worker import Worker

    if not Worker(Channel(connection, SnapshotPickler), window_number).serve():
        sys.exit(NOT_SAVED)
