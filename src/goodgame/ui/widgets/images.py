"""NumPy arrays as Qt images."""

from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from goodgame.engine.arrays import Floats, Pixels
from goodgame.ui import theme
from goodgame.ui.palettes import Palette
from goodgame.ui.widgets.lettering import amount

BRIGHTENING = 0.7


def image_of(pixels: Pixels) -> QImage:
    """From (height, width) grey, or (height, width, 3 or 4) colour."""
    pixels = np.ascontiguousarray(pixels, np.uint8)
    kinds = {1: QImage.Format.Format_Grayscale8, 3: QImage.Format.Format_RGB888, 4: QImage.Format.Format_RGBA8888}
    height, width = pixels.shape[:2]
    channels = pixels.size // (height * width)
    return QImage(pixels.data, width, height, width * channels, kinds[channels]).copy()


def fitted(image: QImage, area: QRectF) -> QRectF:
    """The largest place in the middle of the area that has the image's proportions."""
    result = QRectF(QPointF(), image.size().toSizeF().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
    result.moveCenter(area.center())
    return result


def shares_of(values: Floats) -> Floats:
    """From −1 to 1. Small values are brightened, so that a weak map still shows beside a strong one."""
    finite = np.nan_to_num(values, posinf=0, neginf=0)
    sizes = np.abs(finite)
    return np.asarray(np.copysign((sizes / (float(sizes.max()) or 1)) ** BRIGHTENING, finite))


def rgb(colour: str) -> Floats:
    parsed = QColor(colour)
    return np.array([parsed.red(), parsed.green(), parsed.blue()], np.float32)


def signed_image(values: Floats) -> QImage:
    """A 2-D array in the positive and negative colours, at full strength at its extreme."""
    return shaded_image(values / (float(np.abs(values).max()) or 1), theme.palette.paper)


def shaded_image(shares: Floats, ground: str) -> QImage:
    """A 2-D array from −1 to 1, in the negative and positive colours on this ground."""
    steps = np.rint(np.nan_to_num(shares).clip(-1, 1) * 255).astype(np.intp)
    return image_of(_signed_colours(theme.palette, ground).take(steps + 255, axis=0))


def paint_pictures(painter: QPainter, boxes: np.ndarray, shares: Floats, ground: str) -> None:
    """(pictures, height, width) from −1 to 1, each in its box of (left, top, width, height)."""
    _, rows, columns = shares.shape
    image = shaded_image(shares.reshape(-1, columns), ground).convertToFormat(QImage.Format.Format_RGB32)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, bool(boxes[0, 2] < columns))
    for index, box in enumerate(boxes.tolist()):
        painter.drawImage(QRectF(*box), image, QRectF(0, index * rows, columns, rows))


@cache
def _signed_colours(palette: Palette, ground: str) -> Pixels:
    shares = np.linspace(-1, 1, 511)[:, None]
    strong = np.where(shares > 0, rgb(palette.positive), rgb(palette.negative))
    colours: Pixels = (np.abs(shares) * strong + (1 - np.abs(shares)) * rgb(ground)).astype(np.uint8)
    return colours


def paint_sample(painter: QPainter, area: QRectF, inputs: Pixels | Floats, picture: tuple[int, int] | None) -> None:
    """A thumbnail: the picture, or for a row of a table its first few values."""
    if picture and inputs.size == picture[0] * picture[1]:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, image_of(np.asarray(inputs, np.uint8).reshape(picture)))
        return
    painter.fillRect(area, QColor(theme.CONTROL))
    painter.setFont(theme.font(10))
    painter.setPen(QColor(theme.TEXT))
    is_wide = area.width() > 2 * area.height()
    for room in range(min(len(inputs), int(area.width() // 16) if is_wide else 3), 0, -1):
        is_cut = len(inputs) > room
        values = [amount(value) for value in inputs[: room - is_cut].tolist()] + ["…"] * is_cut
        text = ("  " if is_wide else "\n").join(values)
        widest = max(map(painter.fontMetrics().horizontalAdvance, text.split("\n")))
        if not is_wide and widest > area.width() - 2:  # smaller digits, since a number that is cut off reads as another
            painter.setFont(theme.exact_font(max(1, int(theme.scaled(10) * (area.width() - 2) / widest))))
        if not is_wide or widest <= area.width() - 4:
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
            return
