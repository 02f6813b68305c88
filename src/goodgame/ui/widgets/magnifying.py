"""The painter for figures, which are painted at any scale and also as vector graphics."""

import math
from typing import Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPen

HAIRLINE = 0.8
ENLARGED_SIDE, MOST_ENLARGED = 448, 32


class MagnifyingPainter(QPainter):
    """Keeps the window's thin lines and square pixels right at any magnification."""

    is_plotting = False
    """pyqtgraph draws in the units of its data, where only a pen that ignores the scale has a sensible width."""

    def setPen(self, pen: Any) -> None:
        if isinstance(pen, QPen) and pen.isCosmetic() and not self.is_plotting:
            pen = QPen(pen)
            pen.setCosmetic(False)
            pen.setWidthF(HAIRLINE * max(1, pen.widthF()))
        super().setPen(pen)

    def drawPath(self, path: QPainterPath) -> None:
        """Few readers of SVG know pens that ignore the scale, so such an outline is drawn in the page's units."""
        if not (pen := self.pen()).isCosmetic():
            super().drawPath(path)
            return
        self.fillPath(path, self.brush())
        outline = self.worldTransform().map(path)
        pen.setCosmetic(False)
        self.save()
        self.resetTransform()
        self.strokePath(outline, pen)
        self.restore()

    def drawImage(self, place: QRectF, image: QImage, part: QRectF | None = None) -> None:  # type: ignore[override]
        """Many readers of SVG and PDF blur a small picture, whatever the file asks for. So it is enlarged first."""
        image = image.copy(part.toRect()) if part else image
        times = min(math.ceil(ENLARGED_SIDE / max(image.width(), image.height())), MOST_ENLARGED)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        super().drawImage(place, image if isinstance(self.device(), QImage) else image.scaled(image.size() * times))
