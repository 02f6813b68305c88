"""Where everything on the stage is. It depends on the shape, the size and the zoom, never on the weights.

The inputs and outputs stay in place, so the canvas is always at hand; zoom and pan move the hidden layers between.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from goodgame.engine.arrays import Bools
from goodgame.ui.stage.batches import Shapes

MARGIN = 16
TOP = 40
BOTTOM = 30
TRAY_WIDTH = 252
TRAY_PADDING = 7
TRAY_TEXT = 64
"""The height of the tray without its two rows of slots."""
TRAY_CONTROLS = 40
ROOM_FOR_SLOTS = 310
NEURON = (46, 32)
"""The width of a hidden neuron, and the distance from one to the next, when there is room."""
SMALLEST_ROW = 9
ROOMY_PITCH = 90

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Viewpoint:
    zoom: float = 1.0
    across: float = 0.5
    down: float = 0.5
    """How far the view is panned, from 0 at the left and the top to 1 at the right and the bottom."""

    def clamped(self) -> "Viewpoint":
        return Viewpoint(self.zoom, min(max(self.across, 0), 1), min(max(self.down, 0), 1))


class SpotKind(Enum):
    """What the pointer can be on."""

    CANVAS = auto()
    VALUE = auto()
    NEURON = auto()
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


class Geometry:
    def __init__(
        self,
        sizes: tuple[int, ...],
        picture: tuple[int, int] | None,
        size: tuple[int, int],
        name_width: float,
        viewpoint: Viewpoint,
        with_tray: bool,
    ) -> None:
        """`name_width` is that of the longest class name."""
        width, height = size
        self.sizes, self.picture, self.viewpoint = sizes, picture, viewpoint
        self.top, self.bottom = float(TOP), max(TOP + 40, height - (BOTTOM if with_tray else 8))
        deep = len(sizes) > 7
        self.cells: list[Shapes] = []
        """For each layer, a rectangle a neuron; for the outputs, their bars."""
        self.surface: Box | None = None
        left = self._place_inputs(width * (0.22 if deep else 0.3), with_tray)

        tile = min(max(32.0, name_width + 14), 0.12 * width)
        bar = min(100.0, width * (0.07 if deep else 0.12))
        right = max(left + 20, width - MARGIN - tile - 10 - bar)
        self.window: Box = (left, self.top, right - left, self.bottom - self.top)
        """Where the hidden layers show."""
        self._place_hidden()
        tallest = max(min(self.window[3] * viewpoint.zoom, size * NEURON[1]) for size in sizes[1:])
        self.overflow = (self.window[2] * (self.zoom_across - 1), max(0, tallest - self.window[3]))
        """How many pixels do not fit in the window, across and down."""
        self.most_zoom = max(
            1, max(sizes[1:]) * NEURON[1] / self.window[3], ROOMY_PITCH * len(sizes) / self.window[2] * (len(sizes) > 5)
        )
        """From which on every neuron shows its value."""
        self._place_outputs(right, bar, tile, with_tray)
        self.centres = [float(cells[:, 0].min() + (cells[:, 0] + cells[:, 2]).max()) / 2 for cells in self.cells]
        """The middle of each layer, across."""
        self.visible = [self._visible(layer) for layer in range(len(sizes))]
        self.exits, self.entries = self._anchors(side=1), self._anchors(side=0)
        """For each layer, the point at which each neuron's lines leave it, and arrive."""

    def spot_at(self, x: float, y: float) -> Spot:
        last = len(self.sizes) - 1
        if self.picture and _contains(self.grid, x, y):
            return Spot(SpotKind.CANVAS)
        if _contains(self.add_tile, x, y):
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
                return Spot(kind, layer, int(inside.argmax()))
        return Spot(SpotKind.NOTHING)

    def _place_inputs(self, most_width: float, with_tray: bool) -> float:
        """Returns the right edge of what they take."""
        room = self.bottom - self.top
        slot = min(44.0, max(28.0, room / 11.5))
        self.shows_slots = room >= ROOM_FOR_SLOTS
        tray_height = (TRAY_TEXT + 2 * slot + 4 if self.shows_slots else TRAY_CONTROLS) if with_tray else 0
        tray_width = TRAY_WIDTH if with_tray else 0
        room -= tray_height + (10 if with_tray else 0)
        side = max(28.0, min(max(most_width, tray_width), room))
        if self.picture:
            rows, columns = self.picture
            pixel = side / max(rows, columns)
            pixel = math.floor(pixel) if pixel >= 4 else pixel  # whole pixels keep the gaps even
            top: float = self.top + round(max(0, room - rows * pixel) * (0.75 if with_tray else 0.5))
            self.grid: Box = (MARGIN, top, columns * pixel, rows * pixel)
            down, across = np.divmod(np.arange(rows * columns), columns)
            gap = 1 if pixel >= 5 else 0
            self.cells.append(_boxes(MARGIN + across * pixel, top + down * pixel, pixel - gap, pixel - gap))
            right, below = MARGIN + columns * pixel, top + rows * pixel
        else:
            with_surface = self.sizes[0] == 2 and with_tray
            side = min(side, 240)
            if with_surface:
                self.surface = (MARGIN, self.top + max(0, room - side) / 2, side, side)
            left = MARGIN + (side + 16 if with_surface else 0)
            self.grid = (left, self.top, 104 if with_surface else min(150, most_width), max(room, 28))
            self.cells.append(_column(self.sizes[0], self.grid, (self.grid[2], 40)))
            right, below = left + self.grid[2], self.top + room
        self.tray: Box = (MARGIN - 2, below + 9, max(tray_width, min(right - MARGIN, 308)) + 3, tray_height)
        return max(right, MARGIN + tray_width)

    def _place_hidden(self) -> None:
        left, top, width, height = self.window
        count, view = len(self.sizes) - 2, self.viewpoint
        first_gap = 1.15 if count < 6 else 2.0  # the input's many lines need more room to fan out
        # Layers move apart only until there is room for their values, so a shallow network stays connected.
        self.zoom_across = min(view.zoom, max(1, ROOMY_PITCH * (count + first_gap) / width))
        pitch = width * self.zoom_across / (count + first_gap)
        wide = min(0.52 * pitch, 110)
        for place, size in enumerate(self.sizes[1:-1]):
            tall = max(height, min(height * view.zoom, size * NEURON[1]))  # a small layer stays in view
            centre = left - view.across * width * (self.zoom_across - 1) + (first_gap + place) * pitch
            box = (centre - wide / 2, top - view.down * (tall - height), wide, tall)
            self.cells.append(_column(size, box, NEURON))

    def _place_outputs(self, left: float, bar: float, tile: float, with_add: bool) -> None:
        count, room = self.sizes[-1], self.bottom - self.top
        crowded = room / (count + with_add) < 16
        zoom = min(self.viewpoint.zoom, 30 * (count + with_add) / room) if crowded else 1
        pitch = min(46.0, room * zoom / (count + with_add))
        tall = pitch - min(16, max(pitch * 0.12, (pitch - 22) * 0.67))
        tops = (
            self.top
            - self.viewpoint.down * room * (zoom - 1)
            + (room * zoom - pitch * (count + with_add)) / 2
            + pitch * np.arange(count + 1)
        )
        tops = np.round(tops + (pitch - tall) / 2) if pitch > 6 else tops
        self.cells.append(_boxes(left, tops[:-1], bar, tall))
        self.tiles = _boxes(left + bar + 10, tops[:-1], tile, tall)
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
            across = 0.5 if layer == 0 and self.picture else side
            anchors.append(np.column_stack([cells[:, 0] + across * cells[:, 2], cells[:, 1] + cells[:, 3] / 2]))
        return anchors


def _column(count: int, box: Box, most: tuple[float, float]) -> Shapes:
    """Cells down the middle of a box, in several columns if one would make them too thin to see or to click."""
    left, top, width, height = box
    fitting = math.ceil(count * SMALLEST_ROW / height)
    columns = max(1, min(fitting, round(math.sqrt(count * width / height * 1.3))))
    rows = math.ceil(count / columns)
    down_pitch = min(most[1], height / rows)
    across_pitch = min(most[0], width / columns, math.inf if columns == 1 else 2.4 * down_pitch)
    down, across = np.divmod(np.arange(count), columns)
    x = left + (width - across_pitch * columns) / 2 + across * across_pitch
    y = top + (height - down_pitch * rows) / 2 + down * down_pitch
    gap = min(8.0, max(down_pitch * 0.15, (down_pitch - 13) * 0.42))
    if down_pitch >= 6:
        x, y, gap = np.round(x), np.round(y + gap / 2), down_pitch - round(down_pitch - gap - 0.2)
    return _boxes(x, y, across_pitch - (0 if columns == 1 else min(gap, across_pitch / 4)), down_pitch - gap)


def _boxes(*columns: float | np.ndarray) -> Shapes:
    return np.column_stack(np.broadcast_arrays(*columns)).astype(np.float64)


def _contains(box: Box, x: float, y: float) -> bool:
    return box[0] <= x < box[0] + box[2] and box[1] <= y < box[1] + box[3]
