"""Each class's probability along a morph, above a strip of its pictures. The whole plot is the slider."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.morphing import STEPS, Morph
from goodgame.ui import theme
from goodgame.ui.widgets.backdrop import Backdrop
from goodgame.ui.widgets.basics import describe
from goodgame.ui.widgets.images import paint_sample
from goodgame.ui.widgets.lettering import CENTRE, class_colour, write
from goodgame.ui.widgets.slider import Track

HEAD = 17
SHOWN_ABOVE = 0.01
"""A class that never reaches this would only lie on the axis."""
NAMED_ABOVE = 0.12
MOST_CURVES = 16


def answers_along(morph: Morph) -> list[str]:
    return [morph.classes[morph.outputs[0].argmax()], *(leap.after for leap in morph.leaps)]


def plotted_classes(morph: Morph) -> list[int]:
    """The classes that get a curve. The highest comes last, so that it is drawn on top."""
    peaks = morph.outputs.max(axis=0)
    return [index for index in np.argsort(peaks)[-MOST_CURVES:].tolist() if peaks[index] >= SHOWN_ABOVE]


class MorphPlot(Track):
    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.morph: Morph | None = None
        self._shape: tuple[int, int] | None = None
        self._backdrop = Backdrop()
        self.fill_room()
        describe(self, "Morph", "Each class's probability on the way. Drag along it, and the stage follows.")

    def show_morph(self, morph: Morph | None, picture: tuple[int, int] | None) -> None:
        self.morph, self._shape = morph, picture
        self._backdrop.clear()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._backdrop.paint(painter, self, self.paint_plot)
            self.paint_knob(painter)

    def paint_knob(self, painter: QPainter) -> None:
        if self.morph is None:
            return
        body, x, outputs = self._body(), self._x(self.value()), self.morph.outputs[self.value()]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme.palette.accent if self.hasFocus() else theme.TEXT), 1.5))
        painter.drawLine(QPointF(x, body.top()), QPointF(x, body.bottom()))
        painter.setBrush(QColor(theme.TEXT))
        painter.drawEllipse(QPointF(x, body.bottom()), 6, 6)
        painter.setPen(QColor(theme.BACKGROUND))
        painter.setBrush(class_colour(int(outputs.argmax())))
        painter.drawEllipse(QPointF(x, self.y_of(float(outputs.max()))), 4.5, 4.5)

    def _body(self) -> QRectF:
        strip = 28 * min(2, max(1, self.height() // 170))
        return QRectF(0, HEAD, self.width(), self.height() - HEAD - strip - 8)

    def y_of(self, probability: float) -> float:
        body = self._body()
        return body.bottom() - 2 - probability * (body.height() - 6)

    def paint_plot(self, painter: QPainter) -> None:
        body = self._body()
        painter.fillRect(body, QColor(theme.BACKGROUND))
        painter.fillRect(QRectF(0, round(self.y_of(0.5)), body.width(), 1), QColor(theme.WELL))
        write(painter, QRectF(14, self.y_of(0.5) - 14, 40, 14), "50%", colour=theme.FAINT, pixels=10)
        if self.morph:
            self._paint_strip(painter, self.morph)
            self._paint_leaps(painter, self.morph)
            self._paint_curves(painter, self.morph)

    def _paint_strip(self, painter: QPainter, morph: Morph) -> None:
        top, legs = self._body().bottom() + 8, self.maximum() // STEPS
        side = self.height() - top
        gaps = max(1, int((self.width() - side) / (side + 4) / legs)) * legs  # so that each stop has a picture
        for place in range(gaps + 1):
            step, area = round(self.maximum() * place / gaps), QRectF(0, top, side, side)
            area.moveLeft(round((self.width() - side) * place / gaps))
            paint_sample(painter, area, morph.inputs[step], self._shape)
            painter.fillRect(area.adjusted(0, side - 2, 0, 0), class_colour(int(morph.outputs[step].argmax())))

    def _paint_leaps(self, painter: QPainter, morph: Morph) -> None:
        free_from = 0.0
        for leap in morph.leaps:
            x = self._x(leap.step)
            painter.setPen(QPen(theme.faded(theme.GOLD, 0.7), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QPointF(x, HEAD), QPointF(x, self._body().bottom()))
            text = f"{leap.before} → {leap.after}"
            wide = min(160, 7 * len(text) + 4)
            left = min(max(x - wide / 2, free_from), self.width() - wide)
            if free_from <= left <= x:
                write(painter, QRectF(left, 0, wide, HEAD - 2), text, CENTRE, theme.GOLD, 11, bold=True)
                free_from = left + wide

    def _paint_curves(self, painter: QPainter, morph: Morph) -> None:
        peaks, across = morph.outputs.max(axis=0), [self._x(step) for step in range(len(morph.outputs))]
        low, high = self.y_of(0), self.y_of(1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for index in plotted_classes(morph):
            down = (low + (high - low) * morph.outputs[:, index]).tolist()
            curve = [QPointF(x, y) for x, y in zip(across, down, strict=True)]
            painter.setPen(QPen(class_colour(index), 1))
            for shift in (0, 0.7) if peaks[index] > NAMED_ABOVE else (0,):  # two thin lines are far quicker than a wide
                painter.drawPolyline([point + QPointF(shift / 2, shift) for point in curve] if shift else curve)
            if peaks[index] > NAMED_ABOVE:
                peak, name = curve[int(morph.outputs[:, index].argmax())], morph.classes[index]
                wide = min(120, 8 * len(name) + 6)
                left = min(max(peak.x() - wide / 2, 42), self.width() - wide - 16)  # clear of "50%"
                area = QRectF(left, peak.y() + (4 if peaks[index] > 0.6 else -17), wide, 15)
                write(painter, area, name, CENTRE, class_colour(index), 12, bold=True)
