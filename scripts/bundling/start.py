"""What the bundle's two programs run: `goodgame` is for a double-click, and `goodgame-cli` is for a terminal."""

import multiprocessing
import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    multiprocessing.freeze_support()  # the worker and the picture pool are further copies of this program
    if sys.argv[1:4] == ["-P", "-m", "goodgame.files.hdf5"]:  # so is the HDF5 reader, which takes it for Python
        del sys.argv[1:4]
        runpy.run_module("goodgame.files.hdf5", run_name="__main__")
    else:
        from goodgame.cli import main, main_from_desktop

        sys.exit(main() if Path(sys.executable).stem == "goodgame-cli" else main_from_desktop())
