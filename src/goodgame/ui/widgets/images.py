"""NumPy arrays as Qt images."""

from functools import cache

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from goodgame.engine.arrays import Floats, Pixels
from goodgame.ui import theme
from goodgame.ui.widgets.lettering import amount


def image_of(pixels: Pixels) -> QImage:
    """From (height, width) grey, or (height, width, 3 or 4) colour."""
    pixels = np.ascontiguousarray(pixels, np.uint8)
    kinds = {1: QImage.Format.Format_Grayscale8, 3: QImage.Format.Format_RGB888, 4: QImage.Format.Format_RGBA8888}
    height, width = pixels.shape[:2]
    channels = pixels.size // (height * width)
    return QImage(pixels.data, width, height, width * channels, kinds[channels]).copy()


def rgb(colour: str) -> Floats:
    parsed = QColor(colour)
    return np.array([parsed.red(), parsed.green(), parsed.blue()], np.float32)


def signed_image(values: Floats) -> QImage:
    """A 2-D array in the positive and negative colours on black, at full strength at its extreme."""
    steps = np.rint(values / (float(np.abs(values).max()) or 1) * 255)
    return image_of(_signed_colours(theme.palette).take(steps.astype(np.intp) + 255, axis=0, mode="clip"))


@cache
def _signed_colours(palette: theme.Palette) -> Pixels:
    shares = np.linspace(-1, 1, 511)[:, None]
    return np.where(shares > 0, shares * rgb(palette.positive), -shares * rgb(palette.negative)).astype(np.uint8)


def paint_sample(painter: QPainter, area: QRectF, inputs: Pixels | Floats, picture: tuple[int, int] | None) -> None:
    """A thumbnail: the picture, or for a row of a table its first few values."""
    if picture and inputs.size == picture[0] * picture[1]:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, image_of(np.asarray(inputs, np.uint8).reshape(picture)))
        return
    painter.fillRect(area, QColor("black"))
    painter.setFont(theme.font(10))
    painter.setPen(QColor(theme.TEXT))
    is_wide = area.width() > 2 * area.height()
    room = int(area.width() // 32) if is_wide else 3
    values = [amount(value) for value in inputs[: room - (len(inputs) > room)].tolist()] + ["…"] * (len(inputs) > room)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, ("  " if is_wide else "\n").join(values))
