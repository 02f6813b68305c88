"""Where everything on the stage is. It depends on the shape, the size and the zoom, never on the weights.

The inputs and outputs stay in place, so the canvas is always at hand; zoom and pan move the hidden layers between.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from goodgame.engine.analysis.maps import MapSpot, map_sizes
from goodgame.engine.arrays import Bools
from goodgame.engine.layout import Layout
from goodgame.ui.stage.cells import KERNEL, Box, FilterBlock, Pane, boxes, column, contains
from goodgame.ui.stage.drawing.batches import Shapes

MARGIN = 16
TOP = 40
BOTTOM = 54
"""Room for a line of advice or a message, and under it the legend."""
TRAY_WIDTH = 252
NARROW_TRAY = 140
GUTTER = 58
TRAY_PADDING = 7
TRAY_TEXT = 64
"""The height of the tray without its two rows of slots."""
TRAY_CONTROLS = 40
ROOM_FOR_SLOTS = 286
NEURON = (46, 32)
"""The width of a hidden neuron, and the distance from one to the next, when there is room."""
ROOMY_PITCH = 90
MAPS_SHARE = 0.72
"""The most of the width that layers with filters take. The rest is for the wires between them."""
POOLED_INPUT = 56
LARGE_MAP = 140


@dataclass(frozen=True)
class Viewpoint:
    zoom: float = 1.0
    across: float = 0.5
    down: float = 0.5
    """How far the view is panned, from 0 at the left and the top to 1 at the right and the bottom."""

    def clamped(self) -> Viewpoint:
        return Viewpoint(self.zoom, min(max(self.across, 0), 1), min(max(self.down, 0), 1))


class SpotKind(Enum):
    """What the pointer can be on."""

    CANVAS = auto()
    VALUE = auto()
    NEURON = auto()
    FILTER = auto()
    BAR = auto()
    TILE = auto()
    NUMBER = auto()
    ADD_CLASS = auto()
    HEADING = auto()
    NOTHING = auto()


@dataclass(frozen=True)
class Spot:
    kind: SpotKind
    layer: int = 0
    index: int = 0
    in_map: MapSpot | None = None


class StageGeometry:
    def __init__(
        self,
        layout: Layout,
        picture: tuple[int, int] | None,
        size: tuple[int, int],
        name_width: float,
        viewpoint: Viewpoint,
        with_tray: bool,
        with_gutters: bool = False,
        with_slots: bool = True,
    ) -> None:
        """`name_width` is that of the longest class name. Gutters are room for a number beside each neuron."""
        width, height = size
        sizes = self.sizes = layout.sizes
        self.layout, self.picture, self.viewpoint = layout, picture, viewpoint
        self.top, self.bottom = float(TOP), max(TOP + 40, height - (BOTTOM if with_tray else 8))
        self.gutter = GUTTER * with_gutters
        self.shows_slots = with_tray and with_slots and not with_gutters and self.bottom - self.top >= ROOM_FOR_SLOTS
        deep = with_gutters or len(sizes) > 7 or layout.convolutions > 0
        self.cells: list[Shapes] = []
        """For each layer, a rectangle for each neuron. Those of the outputs are their bars."""
        self.panes: dict[int, dict[int, Pane]] = {}
        """For each layer that has maps, its panes by depth."""
        self.surface: Box | None = None
        left = self._place_inputs(width * (0.22 if deep else 0.3), with_tray)

        tile = min(max(32.0, name_width + 14), 0.12 * width)
        bar = min(100.0, width * (0.085 if deep else 0.12))
        right = max(left + 20, width - MARGIN - tile - 10 - bar - self.gutter)
        self.window: Box = (left, self.top, right - left, self.bottom - self.top)
        """The area in which the hidden layers are shown."""
        self.most_zoom = max(
            1, max(sizes[1:]) * NEURON[1] / self.window[3], ROOMY_PITCH * len(sizes) / self.window[2] * (len(sizes) > 5)
        )
        """The zoom at which every neuron has room to show its value."""
        tallest = self._place_filters() if layout.convolutions else self._place_hidden()
        tallest = max(tallest, self._height_of(sizes[-1]))
        self.overflow = (self.window[2] * (self.zoom_across - 1), max(0, tallest - self.window[3]))
        """How many pixels do not fit in the window, across and down."""
        self._place_outputs(right + self.gutter, bar, tile, with_tray and not with_gutters)
        self.centres = [float(cells[:, 0].min() + (cells[:, 0] + cells[:, 2]).max()) / 2 for cells in self.cells]
        """The middle of each layer, across."""
        self.visible = [self._visible(layer) for layer in range(len(sizes))]
        self.exits, self.entries = self._anchors(side=1), self._anchors(side=0)
        """For each layer, the point at which each neuron's lines leave it, and arrive."""

    def spot_at(self, x: float, y: float) -> Spot:
        last = len(self.sizes) - 1
        if self.picture and contains(self.grid, x, y):
            return Spot(SpotKind.CANVAS)
        if contains(self.add_tile, x, y):
            return Spot(SpotKind.ADD_CLASS)
        if y < self.top - 4:
            near = [abs(x - centre) for centre in self.centres]
            layer = int(np.argmin(near))
            return Spot(SpotKind.HEADING, layer) if near[layer] < 56 and y > 8 else Spot(SpotKind.NOTHING)
        groups = [(SpotKind.TILE, last, self.tiles), (SpotKind.BAR, last, self.cells[last])]
        groups += [(SpotKind.NEURON, layer, self.cells[layer]) for layer in range(1, last)]
        groups += [] if self.picture else [(SpotKind.VALUE, 0, self.cells[0])]
        for kind, layer, cells in groups:
            across, down = x - cells[:, 0], y - cells[:, 1]
            inside = (across >= -1) & (across <= cells[:, 2] + 1) & (down >= -1) & (down <= cells[:, 3] + 1)
            if (inside := inside & self.visible[layer]).any():
                index = int(inside.argmax())
                return (
                    self._in_filter(layer, index, x, y) if layer and layer in self.panes else Spot(kind, layer, index)
                )
        return Spot(SpotKind.NOTHING)

    def _in_filter(self, layer: int, index: int, x: float, y: float) -> Spot:
        for depth, pane in self.panes[layer].items():
            if depth != KERNEL and (found := pane.spot_at(index, x, y)):
                return Spot(SpotKind.FILTER, layer, index, MapSpot(*found, depth))
        return Spot(SpotKind.FILTER, layer, index)

    def _place_inputs(self, most_width: float, with_tray: bool) -> float:
        """Places the inputs and the tray, and returns their right edge."""
        room = self.bottom - self.top
        slot = min(44.0, max(28.0, room / 11.5))
        tray_height = (TRAY_TEXT + 2 * slot + 4 if self.shows_slots else TRAY_CONTROLS) if with_tray else 0
        tray_width = (NARROW_TRAY if self.gutter else TRAY_WIDTH) if with_tray else 0
        room -= tray_height + (10 if with_tray else 0)
        side = max(28.0, min(max(most_width, tray_width), room))
        if self.picture:
            rows, columns = self.picture
            pixel = side / max(rows, columns)
            pixel = math.floor(pixel) if pixel >= 4 else pixel  # whole pixels keep the gaps even
            top: float = self.top + round(max(0, room - rows * pixel) * (0.75 if self.shows_slots else 0.55))
            wide = max(columns * pixel, tray_width)  # wires leave from the card's edge, and so pass the tray
            self.card: Box = (MARGIN, top, wide, rows * pixel)
            self.grid: Box = (MARGIN + (wide - columns * pixel) // 2, top, columns * pixel, rows * pixel)
            down, across = np.divmod(np.arange(rows * columns), columns)
            gap = 1 if pixel >= 5 else 0
            self.cells.append(boxes(self.grid[0] + across * pixel, top + down * pixel, pixel - gap, pixel - gap))
            right, below = MARGIN + wide, top + rows * pixel
        else:
            with_surface = self.sizes[0] == 2 and with_tray
            side = min(side, 240)
            if with_surface:
                self.surface = (MARGIN, self.top + max(0, room - side) / 2, side, side)
            left = MARGIN + (side + 16 if with_surface else 0)
            self.grid = (left, self.top, 104 if with_surface else tray_width or min(150, most_width), max(room, 28))
            self.card = self.grid
            self.cells.append(column(self.sizes[0], self.grid, (self.grid[2], 40)))
            right, below = left + self.grid[2], self.top + room
        tray_wide = max(tray_width, side if self.surface else min(right - MARGIN, 308))
        self.tray: Box = (MARGIN - 2, below + 9, tray_wide + 3, tray_height)
        for depth, size in map_sizes(self.layout, 0).items():
            tall, wide = np.round(np.divide(size, max(size)) * POOLED_INPUT).tolist()
            box = (right + 10, round(self.grid[1] + (self.grid[3] - tall) / 2), wide, tall) if depth else self.grid
            self.panes.setdefault(0, {})[depth] = Pane(boxes(*box), size)
            right = max(right, box[0] + box[2])
        return right

    def _place_filters(self) -> float:
        """Places the hidden layers of a network with filters, and returns the height of the tallest."""
        (left, top, width, height), view = self.window, self.viewpoint
        blocks = [FilterBlock(self.layout, layer + 1) for layer in range(self.layout.convolutions)]
        dense = self.sizes[len(blocks) + 1 : -1]
        spare = min(self.gutter, width / 10)  # for the second column of numbers in the walk through one step
        width -= spare
        wanted = [float(block.width(*block.fit(width, height))) for block in blocks] + [NEURON[0]] * len(dense)
        shrink = min(1, MAPS_SHARE * width / sum(wanted))
        fits = [block.fit(wide * shrink + 1e-6, height) for block, wide in zip(blocks, wanted, strict=False)]
        widths = [float(block.width(*fit)) for block, fit in zip(blocks, fits, strict=True)]
        widths += [NEURON[0] * shrink] * len(dense)
        self.zoom_across, gap = view.zoom, (width - sum(widths)) / (len(widths) + 0.6)
        self.most_zoom = max(self.most_zoom, LARGE_MAP / min(side for _, side in fits))
        x, tallest = left - view.across * (width + spare) * (view.zoom - 1) + 0.6 * gap * view.zoom, height
        for place, wide in enumerate(widths):
            if place < len(blocks):
                columns, side = fits[place][0], fits[place][1] * view.zoom
                tall = blocks[place].height(columns, side)
                y = top + (height - tall) * (view.down if tall > height else 0.5)
                cells, self.panes[place + 1] = blocks[place].place(x, y, columns, side)
            else:
                tall = self._height_of(self.sizes[place + 1])
                cells = column(
                    self.sizes[place + 1], (x, top - view.down * (tall - height), wide * view.zoom, tall), NEURON
                )
            self.cells.append(cells)
            x, tallest = x + (wide + gap) * view.zoom, max(tallest, tall)
        return tallest

    def _height_of(self, neurons: int) -> float:
        """A small layer stays in view at any zoom."""
        return max(self.window[3], min(self.window[3] * self.viewpoint.zoom, neurons * NEURON[1]))

    def _place_hidden(self) -> float:
        """Places the hidden layers of a dense network, and returns the height of the tallest."""
        left, top, width, height = self.window
        count, view = len(self.sizes) - 2, self.viewpoint
        # The input's many lines need more room to fan out, unless the gutters need it.
        first_gap = 0.6 if self.gutter else 1.15 if count < 6 else 2.0
        # Layers move apart only until there is room for their values, so a shallow network stays connected.
        self.zoom_across = min(view.zoom, max(1, ROOMY_PITCH * (count + first_gap) / width))
        pitch = width * self.zoom_across / (count + first_gap)
        wide = min(0.52 * pitch, 110)
        for place, size in enumerate(self.sizes[1:-1]):
            tall = self._height_of(size)
            centre = left - view.across * width * (self.zoom_across - 1) + (first_gap + place) * pitch
            box = (centre - wide / 2, top - view.down * (tall - height), wide, tall)
            self.cells.append(column(size, box, NEURON))
        return self._height_of(max(self.sizes[1:]))

    def _place_outputs(self, left: float, bar: float, tile: float, with_add: bool) -> None:
        count, room = self.sizes[-1], self.bottom - self.top
        crowded = room / (count + with_add) < 16
        zoom = min(self.viewpoint.zoom, 30 * (count + with_add) / room) if crowded else 1
        pitch = min(46.0, room * zoom / (count + with_add))
        tall = pitch - min(16, max(pitch * 0.12, (pitch - 22) * 0.67))
        first = self.top - self.viewpoint.down * room * (zoom - 1) + (room * zoom - pitch * (count + with_add)) / 2
        tops = first + pitch * np.arange(count + 1)
        tops = np.round(tops + (pitch - tall) / 2) if pitch > 6 else tops
        self.cells.append(boxes(left, tops[:-1], bar, tall))
        self.tiles = boxes(left + bar + 10, tops[:-1], tile, tall)
        self.add_tile: Box = (left + bar + 10, float(tops[-1]), tile, tall if with_add else 0)

    def _visible(self, layer: int) -> Bools:
        cells = self.cells[layer]
        if layer == 0:
            return np.ones(len(cells), np.bool_)
        x, y = cells[:, 0] + cells[:, 2] / 2, cells[:, 1] + cells[:, 3] / 2
        left, top, width, height = self.window
        inside = (y >= top) & (y <= top + height)
        return inside if layer == len(self.sizes) - 1 else inside & (x >= left + 8) & (x <= left + width - 8)

    def _anchors(self, side: int) -> list[Shapes]:
        anchors = []
        for layer, cells in enumerate(self.cells):
            x, y = cells[:, 0] + side * cells[:, 2], cells[:, 1] + cells[:, 3] / 2
            x = x - self.gutter * (layer == len(self.cells) - 1)
            if layer == 0 and 0 in self.panes:  # the picture is one map
                x, y = np.array([self.window[0] + 1]), np.array([self.grid[1] + self.grid[3] / 2])
            elif layer == 0 and self.picture:  # level with the pixel, at the card's edge, so that the digit stays clear
                x, y = np.full(len(y), self.window[0] + 1), y + ((x - self.grid[0]) / self.grid[2] - 0.5) * cells[:, 3]
            elif layer in self.panes:  # no line crosses a map
                edge = np.clip(x.max() if side else x.min(), self.window[0], self.window[0] + self.window[2])
                x = np.full(len(y), edge)
            anchors.append(np.column_stack([x, y]))
        return anchors
