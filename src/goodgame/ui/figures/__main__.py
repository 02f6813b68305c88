"""The process that `session/figures/drawing.py` starts. It reads what to draw, and writes the file's content."""

import pickle
import sys

import numpy as np

from goodgame.engine.errors import GoodgameError
from goodgame.session.figures.drawing import REFUSED
from goodgame.ui.system_libraries import missing_packages


def main() -> int:
    order = pickle.load(sys.stdin.buffer)
    try:
        if missing := " ".join(missing_packages(x11=False)):
            raise GoodgameError(f"Figures need system libraries. On Debian or Ubuntu: sudo apt-get install {missing}")
        from PySide6.QtWidgets import QApplication

        from goodgame.ui.figures.catalogue import content_of

        # On Windows the offscreen platform has none of the system's fonts, which draw the letters that ours lacks.
        QApplication(["goodgame", "-platform", "windows" if sys.platform == "win32" else "offscreen"])
        with np.errstate(all="ignore"):
            sys.stdout.buffer.write(content_of(*order))
    except GoodgameError as error:
        sys.stdout.buffer.write(str(error).encode())
        return REFUSED
    return 0


if __name__ == "__main__":
    sys.exit(main())
