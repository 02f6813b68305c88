"""The log file for unexpected exceptions."""

import contextlib
import time
import traceback

from goodgame.data.home import home_folder

MAX_BYTES = 1_000_000


def record(error: BaseException) -> str:
    """Append the traceback to the log file. Returns what to tell the user."""
    path = home_folder() / "errors.log"
    text = f"Something unexpected went wrong ({type(error).__name__}: {error})."
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > MAX_BYTES:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"{time.ctime()}\n{''.join(traceback.format_exception(error))}\n")
        return f"{text} The details are in {path}."
    return text
