"""Gather the licences of everything in a bundle."""

import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
OWN = {"goodgame.txt": "LICENSE", "MNIST.txt": "data/mnist/README.md", "Inter.txt": "src/goodgame/ui/fonts/LICENSE.txt"}
QT_PACKAGES = ("PySide6_Essentials", "shiboken6")
"""Their wheels hold no licence, so it is kept here."""


def write_licences(bundle):
    folder = bundle / "licences"
    shutil.copytree(HERE / "qt-licences", folder / "Qt")
    for name, source in OWN.items():
        shutil.copy(ROOT / source, folder / name)
    shutil.copy(_python_licence(), folder / "Python.txt")
    packages = re.findall(r"^([\w-]+)==", (ROOT / "requirements" / "app.txt").read_text(encoding="utf-8"), re.MULTILINE)
    for name in {*packages, "pyinstaller"}.difference(QT_PACKAGES):
        _copy_package_licences(distribution(name), folder)
    if shutil.which("dpkg-query"):
        _copy_system_licences(bundle, folder)


def _python_licence():
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix), Path("/usr/share/doc/python3"))
    found = [path for place in places for pattern in ("LICENSE*.txt", "copyright") for path in place.glob(pattern)]
    return found[0] if found else sys.exit("This Python does not come with its licence.")


def _copy_package_licences(package, folder):
    in_metadata = [file for file in package.files if file.parts[0].endswith(".dist-info")]
    files = [file for file in in_metadata if re.search("licen[cs]e|copying|notice", str(file), re.IGNORECASE)]
    if not files:
        sys.exit(f"{package.name} does not come with its licence.")
    for file in files:
        target = folder.joinpath(package.name, *file.parts[1:])
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file.locate(), target)


def _copy_system_licences(bundle, folder):
    """For the libraries that were taken from Debian or Ubuntu. The links beside them lead to the wheels' own."""
    patterns = [f"*/{path.name}" for path in bundle.glob("_internal/lib*.so*") if not path.is_symlink()]
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
    for name in set(re.findall(r"^([\w.+-]+):", owners, re.MULTILINE)):
        shutil.copy(f"/usr/share/doc/{name}/copyright", folder / f"{name}.txt")
