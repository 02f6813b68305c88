"""The command line."""

import sys
from pathlib import Path

from goodgame.ui.launch import open_window


def main() -> int:
    open_window(Path(sys.argv[1]) if sys.argv[1:] else None)
    return 0
