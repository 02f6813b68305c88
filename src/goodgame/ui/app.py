"""Runs the window until it is closed, or the program is told to stop."""

import gc
import os
import signal
import socket
import sys
from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QMessageLogContext, QSocketNotifier, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

from goodgame.engine.errors import GoodgameError
from goodgame.session import crash_log
from goodgame.session.client import SAVE, STOP_SIGNALS, Client
from goodgame.session.commands import files
from goodgame.ui.launch import NO_DISPLAY
from goodgame.ui.link import Link
from goodgame.ui.window import Window

INTERPRETER_TURN = 0.0005
"""Seconds that the window waits at most for a background job to let go of the interpreter."""


def run(client: Client, file: Path | None, data: Path | None, parcel: Path | None) -> None:
    application = _application()
    threadpool_limits(1)  # the other cores are for training
    sys.setswitchinterval(INTERPRETER_TURN)
    link = Link(client, application)
    window = Window(link)
    sys.excepthook = partial(report_exception, link)
    for command, path in ((files.open_parcel, parcel), (files.open_data, data), (files.open_any, file)):
        if path:
            link.send(command, path)
    window.show()
    gc.freeze()  # a full collection would otherwise walk all of Qt's classes in the middle of a frame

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


def report_exception(link: Link, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    if isinstance(error, GoodgameError):
        link.said.emit(str(error), "refusal")
        return
    link.client.send(SAVE)
    link.said.emit(f"{crash_log.record(error)} Your work was saved first.", "alert")


def _application() -> QApplication:
    """Qt aborts when it cannot reach a display, so its last words are replaced with a plain message."""

    def explain(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(f"goodgame: {NO_DISPLAY}", file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(explain)
    application = QApplication(["goodgame"])
    qInstallMessageHandler(None)
    application.setApplicationName("goodgame")
    return application
