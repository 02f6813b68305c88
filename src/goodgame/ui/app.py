"""Runs the window until it is closed, or the program is told to stop."""

import gc
import os
import signal
import socket
import sys
import time
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QMessageLogContext, QSocketNotifier, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

from goodgame.data.home import home_folder
from goodgame.data.request import Request
from goodgame.engine.errors import GoodgameError
from goodgame.files.memory import share_one_heap
from goodgame.session.commands import files
from goodgame.session.process.channel import WorkerRequest
from goodgame.session.process.client import NOT_SAVED, STOP_SIGNALS, Client
from goodgame.session.state import NoteKind, SaveStatus
from goodgame.session.storage import crash_log
from goodgame.ui.link import Link
from goodgame.ui.system_libraries import NO_DISPLAY
from goodgame.ui.window import Window

REPEAT_SECONDS = 5
INTERPRETER_TURN = 0.0005
"""Seconds that the window waits at most for a background job to let go of the interpreter."""


def run(client: Client, file: Path | None, data: Path | None, parcel: Path | None, request: Request | None) -> None:
    share_one_heap()
    application = _application()
    threadpool_limits(1)  # the other cores are for training
    sys.setswitchinterval(INTERPRETER_TURN)
    link = Link(client, application)
    window = Window(link)
    sys.excepthook = ExceptionReporter(link)
    if parcel:
        link.send(files.open_parcel, parcel)
    if data:
        link.send(files.open_data, data, request)
    if file:
        link.send(files.open_any, file)
    window.show()
    QTimer.singleShot(200, window.fit_on_screen)
    window.tabs.warmed.connect(gc.freeze)  # or a collection would walk all of Qt's classes in the middle of a frame

    # Python runs a signal's handler only between its own statements, so a socket wakes Qt's loop for it.
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        signal.set_wakeup_fd(writer.fileno())
        notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read, application)
        notifier.activated.connect(lambda: application.exit())
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: None)
        application.exec()
        notifier.setEnabled(False)
        signal.set_wakeup_fd(-1)
    window.finish()
    if link.client.process.exitcode == NOT_SAVED:
        raise GoodgameError(f"The latest work could not be saved in {home_folder()}. The autosave before it is whole.")


class ExceptionReporter:
    """Takes the place of `sys.excepthook`. A fault in painting comes back at every frame, so repeats are left out."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._last = ("", 0.0)

    def __call__(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        (last, then), self._last = self._last, (repr(error), time.monotonic())
        if isinstance(error, GoodgameError):
            self._link.refuse(str(error))
        elif repr(error) != last or time.monotonic() - then > REPEAT_SECONDS:
            self._link.client.send(WorkerRequest.SAVE)
            saving = "" if self._link.snapshot.saved == SaveStatus.FAILED else " Your work is being saved."
            self._link.said.emit(crash_log.record(error) + saving, NoteKind.ALERT)


def _application() -> QApplication:
    """Qt aborts when it cannot reach a display, so its own message is replaced with a plain one."""

    def explain(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(f"goodgame: {NO_DISPLAY}", file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(explain)
    application = QApplication(["goodgame"])
    qInstallMessageHandler(None)
    application.setApplicationName("goodgame")
    return application
