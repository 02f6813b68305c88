"""Has a figure painted by another process.

So a notebook never loads Qt, needs no display and keeps any Qt application of its own, and the window never stalls.
Only these two processes see what is pickled here.
"""

import io
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from goodgame.engine.errors import GoodgameError
from goodgame.files.atomic import check_writable, write_atomically
from goodgame.session.figures.views import FigureFormat, Look, Subject, View
from goodgame.session.process.pickling import SnapshotPickler

REFUSED = 3
"""The exit code with which the painter says that its output is a message, not a figure."""


def draw(subject: Subject, look: Look, kind: FigureFormat) -> bytes:
    look.size_as(kind)
    subject.view.check(subject.dataset)
    needed = replace(subject.snapshot, shelf=(), records=(), mine=(), log=(), page=None, question=None)
    SnapshotPickler(order := io.BytesIO(), protocol=5).dump((replace(subject, snapshot=needed), look, kind))
    # The user's settings for Qt are about their screen and their own programs.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("QT_")}
    command = [sys.executable, "-P", "-m", "goodgame.ui.figures"]
    painter = subprocess.run(command, input=order.getbuffer(), capture_output=True, env=environment, check=False)
    if painter.returncode == REFUSED:
        raise GoodgameError(painter.stdout.decode())
    if painter.returncode:
        reason = painter.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise GoodgameError(f"The figure could not be drawn: {reason or 'its process was stopped'}")
    return painter.stdout


def check_target(view: View, look: Look, path: Path) -> FigureFormat:
    """Raise now what saving there would raise after a long job."""
    look.size_as(kind := FigureFormat.of(path, view))
    check_writable(path)
    return kind


def save(subject: Subject, look: Look, path: Path) -> None:
    write_atomically(path, draw(subject, look, check_target(subject.view, look, path)))
