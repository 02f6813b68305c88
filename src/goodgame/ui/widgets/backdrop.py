"""The still part of a view, drawn once and then copied, so that what moves over it costs little."""

from collections.abc import Callable

from PySide6.QtGui import QColor, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from goodgame.ui import theme


class Backdrop:
    def __init__(self) -> None:
        self._picture: QPixmap | None = None

    def clear(self) -> None:
        self._picture = None

    def paint(self, painter: QPainter, widget: QWidget, draw: Callable[[QPainter], None]) -> None:
        """`draw` is called only after `clear`, and when the widget's size or screen has changed."""
        ratio = widget.devicePixelRatioF()
        if self._picture is None or self._picture.size() != widget.size() * ratio:
            self._picture = QPixmap(widget.size() * ratio)
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(QColor(theme.PANEL))
            with QPainter(self._picture) as still:
                draw(still)
        painter.drawPixmap(0, 0, self._picture)
