"""Where goodgame keeps a user's work."""

import os
from pathlib import Path

import platformdirs


def home_folder() -> Path:
    chosen = os.environ.get("GOODGAME_HOME")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_data_path("goodgame", appauthor=False)
