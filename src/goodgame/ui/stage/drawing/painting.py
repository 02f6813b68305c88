"""Paints one frame of the stage: a network, a sample and where things are."""

from functools import cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen

from goodgame.engine.arrays import Floats, Ints
from goodgame.engine.layout import MAX_LAYERS
from goodgame.ui import theme
from goodgame.ui.palettes import Palette
from goodgame.ui.stage.drawing.batches import Shapes, draw_lines, draw_rectangles
from goodgame.ui.stage.drawing.stamps import stamp_box, stamp_text, text_width
from goodgame.ui.stage.drawing.wires import LEVELS, Wires
from goodgame.ui.stage.frame import Frame, Silence
from goodgame.ui.stage.geometry import StageGeometry
from goodgame.ui.state.focus import Location
from goodgame.ui.widgets.lettering import CENTRE, amount, write

SMOOTH = QPainter.RenderHint.Antialiasing
SHADES = 24
ROUGH_LEVELS = 6
"""While samples flash by, lines this faint are not smoothed: their steps do not show, and they take a third as long."""


def paint_wires(painter: QPainter, frame: Frame) -> None:
    def dress(level: int) -> None:
        painter.setPen(_wire_pen(theme.palette, level))
        painter.setRenderHint(SMOOTH, not frame.is_fleeting or abs(level) > ROUGH_LEVELS)

    seen = frame.wires.levels != 0
    if frame.geometry.picture and not frame.geometry.panes:
        _paint_leads(painter, frame)
    if frame.network.layout.convolutions:  # the first filters show their own weights, so their wires only lead there
        seen &= frame.wires.ends[:, 0] > 1
        painter.setRenderHint(SMOOTH)
        painter.setPen(QPen(QColor(theme.RAISED), 0))
        painter.drawLines([QLineF(*line) for line in frame.wires.lines[frame.wires.ends[:, 0] == 1].tolist()])
    draw_lines(painter, frame.wires.lines[seen], frame.wires.levels[seen], dress)


def _paint_leads(painter: QPainter, frame: Frame) -> None:
    """A faint line from the last pixel of each row of the digit to the card's edge, where that row's wires start."""
    cells, edge = frame.geometry.cells[0], frame.geometry.window[0]
    inked = cells[frame.values[0] != 0]
    ends = {y + height / 2: x + width for x, y, width, height in inked.tolist()}
    for y, x in ends.items():
        fade = QLinearGradient(x, 0, edge, 0)
        fade.setStops([(0, QColor(theme.CARD)), (1, QColor(theme.RAISED))])
        painter.fillRect(QRectF(x, int(y), edge - x, 1), fade)


def paint_pixels(
    painter: QPainter, cells: Shapes, shares: Floats, ground: str | None = None, zeros: bool = False
) -> None:
    """Cells from −1 to 1, in the negative and positive colour. Those at zero stay unpainted unless `zeros`."""
    levels, ground = _levels(shares), ground or theme.BACKGROUND
    painted = (levels != 0) | zeros
    painter.setRenderHint(SMOOTH, False)
    painter.setPen(Qt.PenStyle.NoPen)
    draw_rectangles(
        painter, cells[painted], levels[painted], lambda level: painter.setBrush(_shade(theme.palette, ground, level))
    )


def _levels(shares: Floats) -> Ints:
    return np.asarray(np.sign(shares) * np.ceil(np.abs(shares).clip(0, 1) * SHADES), np.int8)


def paint_table_inputs(painter: QPainter, frame: Frame, ranges: Floats) -> None:
    """A bar for each input, filled as far as its value is through that column's range."""
    names = frame.dataset.input_names
    shares = np.clip((frame.values[0] - ranges[0]) / (ranges[1] - ranges[0]), 0, 1)
    cells = frame.geometry.cells[0]
    if cells[0, 3] < 12 or cells[0, 2] < 60:
        paint_pixels(painter, cells, -np.maximum(shares, np.float32(0.01)))
        return
    pixels = min(12, int(cells[0, 3]) - 2)
    for index, cell in enumerate(cells.tolist()):
        area, value = QRectF(*cell), amount(float(frame.values[0][index]))
        stamp_box(painter, area, QColor(theme.CONTROL))
        filled = QRectF(area.left(), area.top(), max(3, area.width() * float(shares[index])), area.height())
        strength = 0.75 if theme.palette.is_dark else 0.5
        stamp_box(painter, filled, theme.mix(theme.CONTROL, theme.palette.negative, strength))
        stamp_text(painter, area.adjusted(8, 0, -8, 0), value, theme.TEXT, pixels, across=1)
        name = names[index] if index < len(names) else f"x{index + 1}"
        stamp_text(painter, area.adjusted(8, 0, -14 - text_width(value, pixels), 0), name, theme.TEXT, pixels, across=0)


def paint_hidden(painter: QPainter, frame: Frame, reached: int = MAX_LAYERS) -> None:
    """Layers past `reached` are blank."""
    for layer in range(frame.network.layout.convolutions + 1, len(frame.network.sizes) - 1):
        values = frame.values[layer] * (layer <= reached)
        paint_neurons(painter, frame.geometry, layer, values, values / np.float32(max(float(np.abs(values).max()), 1)))
    for (layer, index), silence in frame.silent.items():
        if frame.geometry.visible[layer][index]:
            paint_silence(painter, QRectF(*frame.geometry.cells[layer][index]), silence)


def paint_neurons(painter: QPainter, geometry: StageGeometry, layer: int, values: Floats, shares: Floats) -> None:
    """A dense layer. `shares`, from −1 to 1, give the colours, and `values` are written where there is room."""
    seen = geometry.visible[layer]
    if not len(cells := geometry.cells[layer][seen]):
        return
    if has_room_for_numbers(cells):
        _paint_labelled_neurons(painter, cells, values[seen], shares[seen])
    else:
        # Lines to the inner columns of a wide layer would show between its cells.
        block = QRectF(QPointF(*cells[:, :2].min(axis=0)), QPointF(*(cells[:, :2] + cells[:, 2:]).max(axis=0)))
        painter.fillRect(block.toRect(), QColor(theme.BACKGROUND))
        paint_pixels(painter, cells, shares[seen], theme.CONTROL, zeros=True)


def has_room_for_numbers(cells: Shapes) -> bool:
    return bool(cells[0, 2] >= 28 and cells[0, 3] >= 11)


def paint_silence(painter: QPainter, area: QRectF, silence: Silence) -> None:
    """Each reason for which a neuron passes nothing on has a look of its own. A merely quiet one is a plain box."""
    colour = {Silence.MUTED: theme.GOLD, Silence.DEAD: theme.palette.negative}.get(silence, theme.palette.accent)
    painter.fillRect(area, theme.faded(theme.BACKGROUND, 0.8))
    painter.setRenderHint(SMOOTH, area.height() >= 11)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    style = Qt.PenStyle.DashLine if silence is Silence.DROPPED else Qt.PenStyle.SolidLine
    painter.setPen(QPen(theme.faded(colour, 0.6), 1, style))
    radius = min(4, area.height() / 5)
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
    if area.height() >= 11 and text_width(silence, 10) <= area.width() - 4:
        stamp_text(painter, area, silence, colour, 10)
    elif silence is not Silence.DROPPED:
        painter.drawLine(area.bottomLeft(), area.topRight())
        if silence is Silence.DEAD:
            painter.drawLine(area.topLeft(), area.bottomRight())


def _paint_labelled_neurons(painter: QPainter, cells: Shapes, values: Floats, shares: Floats) -> None:
    pixels = int(min(12, cells[0, 3] - 2, cells[0, 2] / 3))
    for cell, value, level in zip(cells.tolist(), values.tolist(), _levels(shares).tolist(), strict=True):
        area, size = QRectF(*cell), abs(value)
        stamp_box(painter, area, shade := _shade(theme.palette, theme.WELL, level))
        if value:
            text = f"{value:.2f}" if size < 10 else f"{value:.3g}" if size < 999 else f"{value:.0e}"
            stamp_text(painter, area, "≈0" if size < 0.005 else text.replace("-", "−"), theme.ink_on(shade), pixels)


def paint_focus(painter: QPainter, frame: Frame, wires: Wires, place: Location, colour: str) -> None:
    """Outlines a neuron, or the wire of one of its weights."""
    geometry, (layer, index, row) = frame.geometry, place
    if not geometry.visible[layer][index]:
        return
    if row is None:
        if layer not in geometry.panes:
            outline(painter, QRectF(*geometry.cells[layer][index]), colour, 0.5)
        return
    source = row * len(geometry.exits[layer - 1]) // frame.network.layout.weighted[layer - 1].fan_in
    if geometry.visible[layer - 1][source]:
        line = np.hstack([geometry.exits[layer - 1][source], geometry.entries[layer][index]])
        if (drawn := (wires.ends == (layer, source, index)).all(axis=1)).any():
            line = wires.lines[drawn][0]
        painter.setRenderHint(SMOOTH)
        painter.setPen(QPen(QColor(colour), 2))
        painter.drawLine(QLineF(*line))
        if layer == 1 and geometry.picture and not geometry.panes:
            pixel = QRectF(*geometry.cells[0][source])
            painter.drawLine(QLineF(pixel.right(), pixel.center().y(), *geometry.exits[0][source]))
            outline(painter, pixel, colour, 0.5, radius=1)


def paint_add_tile(painter: QPainter, frame: Frame) -> None:
    area = QRectF(*frame.geometry.add_tile)
    outline(painter, area, theme.RAISED, -0.5, 1)
    write(painter, area, "+", CENTRE, pixels=int(max(6, min(16, area.height()))))


def paint_arrow(painter: QPainter, middle: QPointF, points_up: bool, colour: str) -> None:
    tip = -4 if points_up else 4
    painter.setRenderHint(SMOOTH)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawPolygon([middle + QPointF(0, tip), middle + QPointF(-4.5, -tip), middle + QPointF(4.5, -tip)])


def outline(
    painter: QPainter, area: QRectF, colour: str, gap: float = 2.5, width: float = 1.5, radius: float = 5
) -> None:
    painter.setRenderHint(SMOOTH)
    painter.setPen(QPen(QColor(colour), width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(area.adjusted(-gap, -gap, gap, gap), radius, radius)


@cache
def _shade(palette: Palette, ground: str, level: int) -> QColor:
    share = 0.14 + 0.86 * abs(level) / SHADES if level else 0
    return theme.mix(ground, palette.positive if level > 0 else palette.negative, share)


@cache
def _wire_pen(palette: Palette, level: int) -> QPen:
    """Cosmetic and no wider than one pixel, which is the only kind that Qt draws quickly."""
    opacity = 0.02 + 0.88 * (abs(level) / LEVELS) ** 1.25
    pen = QPen(theme.faded(palette.positive if level > 0 else palette.negative, opacity), 1)
    pen.setCosmetic(True)
    return pen
