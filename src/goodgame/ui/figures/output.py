"""A plate as an SVG, PDF or PNG file, and several as an animation."""

import io
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PIL import Image
from PySide6.QtCore import QBuffer, QMarginsF, QRect, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from goodgame.session.figures.views import FigureFormat
from goodgame.ui.figures.plate import Plate, paint_plate
from goodgame.ui.widgets.magnifying import MagnifyingPainter

PIXELS_AN_INCH, POINTS_AN_INCH = 96, 72
FONTS = b"Inter, 'Helvetica Neue', Arial, sans-serif"


class Shot(NamedTuple):
    """A frame of an animation. It is made only when it is painted."""

    plate: Callable[[], Plate]
    milliseconds: int


def still(plate: Plate, size: tuple[int, int], kind: FigureFormat) -> bytes:
    if kind is FigureFormat.PNG:
        _picture(plate, size).save(content := io.BytesIO(), "PNG")
        return content.getvalue()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    device = _pdf(buffer, size) if kind is FigureFormat.PDF else _svg(buffer, size)
    device.setResolution(PIXELS_AN_INCH)
    device.setTitle(plate.title)
    _paint(device, size, plate)
    written = bytes(buffer.data().data())
    return written.replace(b'font-family="Inter"', b'font-family="%s"' % FONTS) if kind is FigureFormat.SVG else written


def animation(shots: Sequence[Shot], size: tuple[int, int], kind: FigureFormat) -> bytes:
    """All frames share one palette, so that nothing flickers, and each takes one byte a pixel in memory."""
    examples = [_picture(shots[len(shots) * share // 4 - bool(share)].plate(), size) for share in (0, 2, 3, 4)]
    sheet = Image.new("RGB", (size[0], len(examples) * size[1]))
    for place, example in enumerate(examples):
        sheet.paste(example, (0, place * size[1]))
    palette = sheet.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (_picture(shot.plate(), size).quantize(palette=palette, dither=Image.Dither.NONE) for shot in shots)
    times = [shot.milliseconds for shot in shots]
    content = io.BytesIO()
    first.save(content, kind.name, save_all=True, append_images=rest, duration=times, loop=0, lossless=True)
    return content.getvalue()


def _picture(plate: Plate, size: tuple[int, int]) -> Image.Image:
    image = QImage(*size, QImage.Format.Format_RGBX8888)
    _paint(image, size, plate)
    return Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "RGBX")


def _paint(device: QImage | QPdfWriter | QSvgGenerator, size: tuple[int, int], plate: Plate) -> None:
    with MagnifyingPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)  # or a PDF's pictures would be JPEG
        paint_plate(painter, size, plate)


def _pdf(buffer: QBuffer, size: tuple[int, int]) -> QPdfWriter:
    writer, points = QPdfWriter(buffer), QSizeF(*size) * (POINTS_AN_INCH / PIXELS_AN_INCH)
    writer.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    writer.setCreator("goodgame")
    return writer


def _svg(buffer: QBuffer, size: tuple[int, int]) -> QSvgGenerator:
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the first that can clip
    generator.setOutputDevice(buffer)
    generator.setSize(QSize(*size))
    generator.setViewBox(QRect(0, 0, *size))
    generator.setDescription("Drawn by goodgame")
    return generator
