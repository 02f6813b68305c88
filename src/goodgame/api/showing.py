"""Opening a model in the window. The window is a separate program, so that a notebook need not load Qt."""

import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from goodgame.engine.errors import GoodgameError
from goodgame.session.session import Session
from goodgame.session.storage import parcel

STARTING_SECONDS = 1.0


def open_in_window(session: Session) -> subprocess.Popen[bytes]:
    """The window deletes the files once it has read them, since this process may end first."""
    folder = Path(tempfile.mkdtemp(prefix="goodgame-"))
    parcel.write(folder, session.state())
    with tempfile.TemporaryFile() as errors:
        command = [sys.executable, "-P", "-m", "goodgame", "--parcel", str(folder)]
        # With a session or a hidden console of its own, so that Ctrl+C in a script or a notebook does not close it.
        own_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        window = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stderr=errors, start_new_session=True, creationflags=own_console
        )
        reaper = threading.Thread(target=window.wait, daemon=True)
        reaper.start()
        reaper.join(STARTING_SECONDS)
        if window.returncode:
            parcel.discard(folder)
            errors.seek(0)
            raise GoodgameError(errors.read().decode(errors="replace").strip().removeprefix("goodgame: "))
    return window
