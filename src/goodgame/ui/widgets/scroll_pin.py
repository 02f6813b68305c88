"""Keeps a scroll area at its end while its content is still being laid out."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QScrollArea


class ScrollPin(QObject):
    """Once it holds, it follows each change of height until the user scrolls or it is released."""

    def __init__(self, area: QScrollArea) -> None:
        super().__init__(area)
        self._bar, self._holds = area.verticalScrollBar(), False
        self._bar.rangeChanged.connect(self._follow)
        self._bar.actionTriggered.connect(self.release)

    def hold(self, holds: bool) -> None:
        self._holds = holds
        self._follow()

    def release(self) -> None:
        self._holds = False

    def _follow(self) -> None:
        if self._holds:
            self._bar.setValue(self._bar.maximum())
