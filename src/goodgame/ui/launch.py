"""Opening the window: check that it can open, start the worker, and only then load Qt, while the worker loads too."""

import gc
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from goodgame.engine.errors import GoodgameError
from goodgame.session.process.client import Client
from goodgame.ui.system_libraries import NO_DISPLAY, missing_packages


def open_window(
    file: Path | None = None,
    data: Path | None = None,
    parcel: Path | None = None,
    target: list[str] | None = None,
    ignore: list[str] | None = None,
) -> None:
    _check_system()
    gc.disable()  # loading makes many objects and no garbage; after it, the window collects when that suits it
    client = Client()
    try:
        load_commands()
        from goodgame.data.request import Request
        from goodgame.ui.app import run

        run(client, file, data, parcel, Request.of(target, ignore) if target or ignore else None)
    finally:
        client.close()


def load_commands() -> None:
    """Import the commands early. Once PySide is loaded, it reads the source of each new module, which is slower."""
    for module in ("exercises", "experiments", "files", "lessons", "recovery", "surgery"):
        import_module(f"goodgame.session.commands.{module}")


def show_error(message: str) -> None:
    """Show it in a message box, if there is a screen. Windows has a box of its own, which works even if Qt does not."""
    if sys.platform == "win32":
        from ctypes import windll

        error_icon = 0x10
        windll.user32.MessageBoxW(None, message, "goodgame", error_icon)
        return
    with suppress(GoodgameError, ImportError):
        _check_system()
        from PySide6.QtCore import Qt
        from PySide6.QtWidgets import QApplication, QMessageBox

        _application = QApplication.instance() or QApplication(["goodgame"])
        box = QMessageBox(QMessageBox.Icon.Critical, "goodgame", message)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.exec()


def _check_system() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if not (platform or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise GoodgameError(NO_DISPLAY)
    uses_x11 = platform.startswith("xcb") or not (platform or os.environ.get("WAYLAND_DISPLAY"))
    if missing := " ".join(missing_packages(uses_x11)):
        raise GoodgameError(
            f"Qt needs system libraries that are missing. On Debian or Ubuntu: sudo apt-get install {missing}"
        )
