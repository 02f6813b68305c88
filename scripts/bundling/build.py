"""Make a folder that starts by double-click and needs no Python, test it, and pack it."""

import argparse
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PySide6.QtGui import QImageReader

from goodgame import __version__
from scripts.bundling.licences import write_licences
from scripts.bundling.trial import try_out

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MOST_MEGABYTES = 90
ICON_SIDE = 512


def draw_icon(path):
    reader = QImageReader(str(ROOT / "src/goodgame/ui/icons/goodgame.svg"))
    reader.setScaledSize(reader.size() * (ICON_SIDE / reader.size().width()))
    if not reader.read().save(str(path)):
        sys.exit(f"The icon could not be drawn: {reader.errorString()}")


def build(folder, work):
    """Returns the folder in which the two programs are."""
    draw_icon(work / "goodgame.png")
    places = ["--workpath", work, "--distpath", work / "made"]
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--log-level=WARN", *places, HERE / "goodgame.spec"], check=True
    )
    if folder.exists():
        shutil.rmtree(folder)
    if sys.platform == "darwin":
        folder.mkdir()
        shutil.move(work / "made" / "goodgame.app", folder)
        return folder / "goodgame.app" / "Contents" / "MacOS"
    shutil.move(work / "made" / "goodgame", folder)
    if sys.platform == "linux":  # where a program cannot hold its own icon
        shutil.copy(work / "goodgame.png", folder)
    return folder


def pack(folder):
    """In the format that each system opens by itself."""
    if sys.platform == "darwin":  # Python's zip files lose the app's links
        subprocess.run(["ditto", "-c", "-k", "--keepParent", folder, f"{folder}.zip"], check=True)
        return Path(f"{folder}.zip")
    return Path(shutil.make_archive(folder, "zip" if sys.platform == "win32" else "xztar", folder.parent, folder.name))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", metavar="DIR", help="where it goes (default: dist)")
    out = parser.parse_args().out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    folder = out / f"goodgame-{__version__}-{system}-{platform.machine().lower()}"
    with tempfile.TemporaryDirectory() as work:
        programs = build(folder, Path(work))
    write_licences(folder)
    try_out(programs)
    packed = pack(folder)
    megabytes = packed.stat().st_size / 1e6
    print(f"{packed}: {megabytes:.1f} MB")
    if megabytes >= MOST_MEGABYTES:
        sys.exit(f"It should be under {MOST_MEGABYTES} MB. See what goodgame.spec can leave out.")


if __name__ == "__main__":
    main()
