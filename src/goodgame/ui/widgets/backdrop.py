"""The still part of a view, drawn once and then copied, so that what moves over it costs little."""

from collections.abc import Callable

from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QWidget

from goodgame.ui import theme


class Backdrop:
    def __init__(self, ground: Callable[[], str] = lambda: theme.PANEL) -> None:
        self._ground, self._picture = ground, QImage()
        self._painted_with: object = None

    def clear(self) -> None:
        self._painted_with = None

    def paint(self, painter: QPainter, widget: QWidget, draw: Callable[[QPainter], None]) -> None:
        """`draw` is called only after `clear`, and when the theme or the widget's size or screen has changed."""
        ratio = widget.devicePixelRatioF()
        if (self._picture.size(), self._picture.devicePixelRatio()) != (widget.size() * ratio, ratio):
            self._picture, self._painted_with = QImage(widget.size() * ratio, QImage.Format.Format_RGB32), None
            self._picture.setDevicePixelRatio(ratio)
        if self._painted_with != (theme.palette, theme.scale):
            self._painted_with = (theme.palette, theme.scale)
            self._picture.fill(QColor(self._ground()))
            with QPainter(self._picture) as still:
                draw(still)
        painter.drawImage(0, 0, self._picture)
