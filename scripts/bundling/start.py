"""What the bundle's two programs run: `goodgame` is for a double-click, and `goodgame-cli` is for a terminal."""

import multiprocessing
import os
import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    multiprocessing.freeze_support()  # the worker and the picture pool are further copies of this program
    match sys.argv[1:]:
        # goodgame reads HDF5 and draws figures in other processes, and starts those as if this program were Python.
        case ["-P", "-m", module, *_] if module.startswith("goodgame."):
            del sys.argv[1:4]
            runpy.run_module(module, run_name="__main__")
        case _:
            from goodgame.cli import main, main_from_desktop

            if len(sys.argv) == 1:
                os.chdir(Path.home())  # or file dialogs would offer to save in the bundle, which a newer one replaces
            sys.exit(main() if Path(sys.executable).stem == "goodgame-cli" else main_from_desktop())
