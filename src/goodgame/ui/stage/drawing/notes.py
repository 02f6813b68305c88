"""Paints the words around the network: the headings over its layers, and the line of advice."""

from itertools import pairwise

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from goodgame.engine.layers.sliding import Sliding
from goodgame.engine.layout import shape_text
from goodgame.engine.network import Network
from goodgame.ui import theme
from goodgame.ui.stage.drawing.stamps import stamp_text, text_width
from goodgame.ui.stage.frame import Frame
from goodgame.ui.stage.geometry import MARGIN
from goodgame.ui.widgets.lettering import RIGHT, fitting, write

HEADING_Y = 10


def paint_headings(painter: QPainter, frame: Frame, caption: str, over_tiles: str = "", taken: float = 0) -> None:
    """`taken` is the width at the right of the hidden layers that another heading needs."""
    network, geometry = frame.network, frame.geometry
    left, _, width, _ = geometry.window
    centres, last = geometry.centres, len(network.sizes) - 1
    free = left + width - taken  # where the first heading starts
    bars, tiles = (QRectF(boxes[0, 0], HEADING_Y, boxes[0, 2], 20) for boxes in (geometry.cells[-1], geometry.tiles))
    is_frozen = last - 1 in network.frozen
    colour = theme.palette.accent if is_frozen else theme.MUTED
    over_bars = "Output" if frame.task.has_right_answers else "Prediction"
    stamp_text(painter, bars.adjusted(-12, 0, 12, 0), "Frozen" if is_frozen else over_bars, colour, 12)
    stamp_text(painter, tiles.adjusted(-12, 0, 12, 0), over_tiles, theme.MUTED, 12)
    edges = [left + 8, *((one + other) / 2 for one, other in pairwise(centres[1:last])), left + width + 4 - taken]
    for layer in range(1, last):
        room = 2 * min(centres[layer] - edges[layer - 1], edges[layer] - centres[layer]) - 6
        pixels = 12 if room > 24 else 10
        text = next((each for each in _headings(network, layer) if text_width(each, pixels) <= room), None)
        if text and left < centres[layer] < left + width:
            colour = theme.palette.accent if layer - 1 in network.frozen else theme.MUTED
            stamp_text(painter, QRectF(centres[layer] - 150, HEADING_Y, 300, 20), text, colour, pixels)
            free = min(free, centres[layer] - text_width(text, pixels) / 2)
    area = QRectF(MARGIN, HEADING_Y, free - MARGIN - 10, 20)
    write(painter, area, fitting(area, 12, caption, frame.sample.title, "Input"))


def _headings(network: Network, layer: int) -> list[str]:
    """The possible headings of a layer, from the longest to the shortest."""
    size, each, frozen = network.sizes[layer], network.layout.weighted[layer - 1], layer - 1 in network.frozen
    if not isinstance(each, Sliding):
        return [f"{'Frozen' if frozen else 'Hidden'} {layer} · {size:,}", f"H{layer} · {size:,}", str(size)]
    pools = [pool for pool in network.layout.fixed_after(layer) if isinstance(pool, Sliding)]
    filters = f"{size:,} {'frozen ' * frozen}filter{'s' * (size != 1)}"
    window = f"{filters} {each.window[0]}×{each.window[1]}"
    stride = f", stride {each.stride}" * (each.stride > 1)
    pooled = "".join(f", pool {pool.window[0]}" for pool in pools)
    return [window + stride + pooled, window, filters, shape_text([each, *pools]), str(size)]


def paint_advice(painter: QPainter, line: QRectF, frame: Frame, can_teach: bool) -> None:
    """Writes what is not shown on the right of the line, and advice on the left if there is room for it."""
    drawn, active, zoom = len(frame.wires.lines), frame.wires.active, frame.geometry.viewpoint.zoom
    notes = [f"Zoom {zoom:.1f}× (Z shows all)"] if zoom > 1 else []
    notes += [f"Strongest {drawn:,} of {active:,} active wires"] * (drawn < active)
    room = line.width() - write(painter, line, " · ".join(notes), RIGHT, pixels=11) - 16
    sentences = ["The longest bar is the network's answer."] * frame.task.has_classes
    sentences += ["Click a tile under Teach to teach it this sample."] * can_teach
    if frame.network.layout.convolutions:
        sentences = ["Each filter slides over the picture and makes a map.", "Point at a map to see what makes a spot."]
    texts = (" ".join(sentences[first:]) for first in range(len(sentences)))
    write(painter, line, next((text for text in texts if text_width(text, 12) <= room), ""))
