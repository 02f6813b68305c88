"""Where goodgame keeps a user's work, and its own unpacked data."""

import contextlib
import io
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import platformdirs

from goodgame.engine.arrays import Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.files.atomic import write_atomically


def home_folder() -> Path:
    chosen = os.environ.get("GOODGAME_HOME")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_data_path("goodgame", appauthor=False)


def unpacked_once(name: str, unpack: Callable[[], Pixels]) -> Pixels:
    """The pixels are unpacked once and then memory-mapped, so that starts are quick and processes share one copy."""
    unpacked = home_folder() / "cache" / f"{name}.npy"
    with contextlib.suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(unpacked, mmap_mode="r"))
    pixels = unpack()
    with contextlib.suppress(OSError, GoodgameError):  # the cache only saves time
        unpacked.parent.mkdir(parents=True, exist_ok=True)
        np.save(content := io.BytesIO(), pixels)
        write_atomically(unpacked, content.getvalue())
    return pixels
