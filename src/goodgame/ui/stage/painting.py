"""Paints one frame of the stage: a network, a sample and where things are."""

from functools import cache
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen

from goodgame.engine.arrays import Floats, Ints
from goodgame.engine.layers.sliding import Sliding
from goodgame.engine.layout import shape_text
from goodgame.engine.network import Network
from goodgame.ui import theme
from goodgame.ui.stage.batches import Shapes, draw_lines, draw_rectangles
from goodgame.ui.stage.frame import Frame
from goodgame.ui.stage.geometry import MARGIN
from goodgame.ui.stage.stamps import stamp_box, stamp_text, text_width
from goodgame.ui.stage.wires import LEVELS
from goodgame.ui.state.focus import Focus, WeightFocus
from goodgame.ui.widgets.lettering import CENTRE, RIGHT, amount, write

SMOOTH = QPainter.RenderHint.Antialiasing
SHADES = 24
HEADING_Y = 10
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
    painter: QPainter, cells: Shapes, shares: Floats, ground: str = theme.BACKGROUND, zeros: bool = False
) -> None:
    """Cells from −1 to 1, in the negative and positive colour. Those at zero stay unpainted unless `zeros`."""
    levels = _levels(shares)
    painted = (levels != 0) | zeros
    painter.setRenderHint(SMOOTH, False)
    painter.setPen(Qt.PenStyle.NoPen)
    draw_rectangles(
        painter, cells[painted], levels[painted], lambda level: painter.setBrush(_shade(theme.palette, ground, level))
    )


def _levels(shares: Floats) -> Ints:
    return np.asarray(np.sign(shares) * np.ceil(np.minimum(np.abs(shares), 1) * SHADES), np.int8)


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
        stamp_box(painter, filled, theme.mix(theme.CONTROL, theme.palette.negative, 0.75))
        stamp_text(painter, area.adjusted(8, 0, -8, 0), value, theme.TEXT, pixels, across=1)
        name = names[index] if index < len(names) else f"x{index + 1}"
        stamp_text(painter, area.adjusted(8, 0, -14 - text_width(value, pixels), 0), name, theme.TEXT, pixels, across=0)


def paint_hidden(painter: QPainter, frame: Frame) -> None:
    network, geometry = frame.network, frame.geometry
    small_cells, small_shares = [], []
    for layer in range(network.layout.convolutions + 1, len(network.sizes) - 1):
        seen = geometry.visible[layer]
        cells, values = geometry.cells[layer][seen], frame.values[layer][seen]
        shares = values / np.float32(max(float(np.abs(frame.values[layer]).max()), 1))
        if len(cells) and cells[0, 2] >= 28 and cells[0, 3] >= 11:
            _paint_labelled_neurons(painter, cells, values, shares)
        elif len(cells):
            # Lines to the inner columns of a wide layer would show between its cells.
            block = QRectF(QPointF(*cells[:, :2].min(axis=0)), QPointF(*(cells[:, :2] + cells[:, 2:]).max(axis=0)))
            painter.fillRect(block.toRect(), QColor(theme.BACKGROUND))
            small_cells.append(cells)
            small_shares.append(shares)
    if small_cells:
        paint_pixels(painter, np.concatenate(small_cells), np.concatenate(small_shares), theme.CONTROL, zeros=True)
    painter.setRenderHint(SMOOTH)
    painter.setPen(QPen(QColor(theme.GOLD), 1.5))
    for layer, index in map(network.locate, network.muted):
        if geometry.visible[layer][index]:
            area = QRectF(*geometry.cells[layer][index])
            painter.fillRect(area, theme.faded(theme.BACKGROUND, 0.7 * (layer in geometry.panes)))
            painter.drawLine(area.bottomLeft(), area.topRight())


def _paint_labelled_neurons(painter: QPainter, cells: Shapes, values: Floats, shares: Floats) -> None:
    pixels = int(min(12, cells[0, 3] - 2, cells[0, 2] / 3))
    for cell, value, level in zip(cells.tolist(), values.tolist(), _levels(shares).tolist(), strict=True):
        area, size = QRectF(*cell), abs(value)
        stamp_box(painter, area, _shade(theme.palette, theme.WELL, level))
        if value:
            text = f"{value:.2f}" if size < 10 else f"{value:.3g}" if size < 999 else f"{value:.0e}"
            stamp_text(painter, area, text, theme.BACKGROUND if abs(level) > 0.5 * SHADES else theme.TEXT, pixels)


def paint_headings(painter: QPainter, frame: Frame, caption: str, output_heading: str) -> None:
    network, geometry = frame.network, frame.geometry
    left, _, width, _ = geometry.window
    centres, last = geometry.centres, len(network.sizes) - 1
    pitch = centres[2] - centres[1] if last > 2 else width
    right = geometry.tiles[0, 0] + geometry.tiles[0, 2]
    write(painter, QRectF(MARGIN, HEADING_Y, left - MARGIN + min(20, pitch / 2), 20), caption)
    room = right - left - width + (40 if pitch > 100 else 0)
    heading = "Output · frozen" if last - 1 in network.frozen else output_heading
    heading = heading if text_width(heading, 12) <= room else "Output"
    stamp_text(painter, QRectF(right - room, HEADING_Y, room, 20), heading, theme.MUTED, 12, across=1)
    edges = [left + 8, *((one + other) / 2 for one, other in pairwise(centres[1:last])), left + width + 16]
    for layer in range(1, last):
        room = 2 * min(centres[layer] - edges[layer - 1], edges[layer] - centres[layer]) - 6
        pixels = 12 if room > 24 else 10
        text = next((each for each in _headings(network, layer) if text_width(each, pixels) <= room), None)
        if text and left < centres[layer] < left + width:
            colour = theme.palette.accent if layer - 1 in network.frozen else theme.MUTED
            stamp_text(painter, QRectF(centres[layer] - 150, HEADING_Y, 300, 20), text, colour, pixels)


def _headings(network: Network, layer: int) -> list[str]:
    """What may stand over a layer, the longest first."""
    size, each, frozen = network.sizes[layer], network.layout.weighted[layer - 1], layer - 1 in network.frozen
    if not isinstance(each, Sliding):
        return [f"{'Frozen' if frozen else 'Hidden'} {layer} · {size:,}", f"H{layer} · {size:,}", str(size)]
    pools = [pool for pool in network.layout.fixed_after(layer) if isinstance(pool, Sliding)]
    filters = f"{size:,} {'frozen ' * frozen}filter{'s' * (size != 1)}"
    window = f"{filters} {each.window[0]}×{each.window[1]}"
    stride, pooled = (
        f", stride {each.stride}" * (each.stride > 1),
        "".join(f", pool {pool.window[0]}" for pool in pools),
    )
    return [window + stride + pooled, window, filters, shape_text([each, *pools]), str(size)]


def paint_focus(painter: QPainter, frame: Frame, focus: Focus, pinned: bool) -> None:
    geometry, colour = frame.geometry, theme.GOLD if pinned else theme.TEXT
    painter.setRenderHint(SMOOTH)
    if isinstance(focus, WeightFocus):
        layer, row, target = focus.place(frame.network)
        source = row * len(geometry.exits[layer - 1]) // frame.network.layout.weighted[layer - 1].fan_in
        if geometry.visible[layer - 1][source] and geometry.visible[layer][target]:
            painter.setPen(QPen(QColor(colour), 2))
            painter.drawLine(QLineF(*geometry.exits[layer - 1][source], *geometry.entries[layer][target]))
            if layer == 1 and geometry.picture and not geometry.panes:
                pixel = QRectF(*geometry.cells[0][source])
                painter.drawLine(QLineF(pixel.right(), pixel.center().y(), *geometry.exits[0][source]))
                outline(painter, pixel, colour, 0.5, radius=1)
        return
    layer, index = focus.place(frame.network)
    if geometry.visible[layer][index] and layer not in geometry.panes:
        outline(painter, QRectF(*geometry.cells[layer][index]), colour, 0.5)


def advice(frame: Frame) -> str:
    if frame.network.layout.convolutions:
        return "Each filter slides over the picture and makes a map. Point at a map to see which pixels make that spot."
    return "Each box is a neuron, and its number is how strongly it fires. Each wire is a weight."


def paint_legend(painter: QPainter, frame: Frame, area: QRectF) -> None:
    x, marks = area.left(), [(theme.GOLD, 10, "right answer"), (theme.palette.negative, 10, "wrong")]
    if not frame.task.has_right_answers:
        marks = [(theme.palette.accent, 10, "predicted"), (theme.GOLD, 10, "true value")]
        if frame.geometry.surface:
            name = frame.network.classes[0][:12]
            marks += [(theme.palette.negative, 10, f"low {name}"), (theme.palette.positive, 10, f"high {name}")]
    for colour, height, text in (
        (theme.palette.positive, 2, "positive weight"),
        (theme.palette.negative, 2, "negative weight"),
        *marks,
    ):
        stamp_box(painter, QRectF(x, area.center().y() - height / 2, 10, height), QColor(colour))
        stamp_text(painter, QRectF(x + 15, area.top(), 200, area.height()), text, theme.MUTED, 11, across=0)
        x += 29 + round(text_width(text, 11))
    drawn, active, zoom = len(frame.wires.lines), frame.wires.active, frame.geometry.viewpoint.zoom
    notes = [f"Zoom {zoom:.1f}× (Z shows all)"] if zoom > 1 else []
    notes += [f"Strongest {drawn:,} of {active:,} active weights"] if drawn < active else []
    write(painter, QRectF(QPointF(x, area.top()), area.bottomRight()), " · ".join(notes), RIGHT, pixels=11)


def paint_add_tile(painter: QPainter, frame: Frame) -> None:
    area = QRectF(*frame.geometry.add_tile)
    outline(painter, area, theme.RAISED, -0.5, 1)
    write(painter, area, "+", CENTRE, pixels=int(max(6, min(16, area.height()))))


def outline(
    painter: QPainter, area: QRectF, colour: str, gap: float = 2.5, width: float = 1.5, radius: float = 5
) -> None:
    painter.setRenderHint(SMOOTH)
    painter.setPen(QPen(QColor(colour), width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(area.adjusted(-gap, -gap, gap, gap), radius, radius)


@cache
def _shade(palette: theme.Palette, ground: str, level: int) -> QColor:
    share = 0.14 + 0.86 * abs(level) / SHADES if level else 0
    return theme.mix(ground, palette.positive if level > 0 else palette.negative, share)


@cache
def _wire_pen(palette: theme.Palette, level: int) -> QPen:
    """Cosmetic and no wider than one pixel, which is the only kind that Qt draws quickly."""
    opacity = 0.02 + 0.88 * (abs(level) / LEVELS) ** 1.25
    pen = QPen(theme.faded(palette.positive if level > 0 else palette.negative, opacity), 1)
    pen.setCosmetic(True)
    return pen
