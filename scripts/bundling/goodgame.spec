# What PyInstaller puts into the bundle. build.py runs it, after drawing the icon.
import sys
from fnmatch import fnmatch
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from goodgame import __version__

HERE = Path(SPECPATH)
ICON = None if sys.platform == "linux" else str(Path(workpath).parent / "goodgame.png")
# The dependencies import these if they can, and the same .venv may hold the tests' and the benchmarks' packages.
UNUSED_MODULES = """
    PySide6.QtDBus PySide6.QtNetwork PySide6.QtTest pyqtgraph.examples pyqtgraph.opengl onnx.backend
    numpy.f2py numpy.testing h5py.tests tkinter ssl sqlite3 curses readline pydoc_data setuptools pkg_resources
    IPython matplotlib scipy sklearn torch pandas onnxruntime hypothesis pytest mypy psutil pygments rich yaml
""".split()
# Qt's translations, software OpenGL, networking, and plug-ins for other kinds of screen.
UNUSED_FILES = """
    */translations/* */opengl32sw.dll *Qt6Network* *Qt6EglFS* *Qt6EglFs* */egldeviceintegrations/* */generic/*
    */platforms/*eglfs* */platforms/*linuxfb* */platforms/*vnc* */platforms/*vkkhr* */platforms/*minimal*
    */platforms/*direct2d*
""".split()
# Linux's other libraries must be the user's own, to match their graphics drivers and their font settings.
LINUX_LIBRARIES = """
    libpython* libffi* libbz2* liblzma* libcrypto* libxcb-cursor* libxcb-icccm* libxcb-image* libxcb-keysyms*
    libxcb-render-util* libxcb-util*
""".split()


def used(files):
    return [file for file in files if not any(fnmatch(f"/{Path(file[0]).as_posix()}", each) for each in UNUSED_FILES)]


analysis = Analysis(
    [str(HERE / "start.py")],
    datas=[*collect_data_files("goodgame"), (str(HERE.parents[1] / "data" / "mnist"), "goodgame/data/mnist_files")],
    hiddenimports=collect_submodules("goodgame"),  # many are imported by name
    excludes=UNUSED_MODULES,
    noarchive=True,  # or each of the two programs would hold a copy of every module
)
if sys.platform == "linux":
    analysis.exclude_system_libraries(LINUX_LIBRARIES)
modules = PYZ(analysis.pure)
programs = [
    EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=ICON, upx=False)
    for name, console in (("goodgame", False), ("goodgame-cli", True))
]
folder = COLLECT(*programs, used(analysis.binaries), used(analysis.datas), name="goodgame", upx=False)
if sys.platform == "darwin":
    # The program with a console would otherwise mark the whole app as one without windows.
    settings = {"CFBundleExecutable": "goodgame", "LSBackgroundOnly": False, "NSHighResolutionCapable": True}
    BUNDLE(folder, name="goodgame.app", icon=ICON, version=__version__, info_plist=settings)
