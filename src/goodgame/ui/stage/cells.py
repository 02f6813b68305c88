"""Lays out one layer: a column of neurons, or a block of filters with their maps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from goodgame.engine.analysis.maps import map_sizes, weight_shape
from goodgame.engine.layout import Layout
from goodgame.ui.stage.drawing.batches import Shapes

Box = tuple[float, float, float, float]
"""(left, top, width, height)."""

SMALLEST_ROW = 9
KERNEL = -1
"""A layer's panes go by depth: 0 is its maps, 1 is those after pooling, and this is its filters' weights."""
LARGEST_MAP = 76
LEGIBLE_MAP = 22
"""Rather than make its maps smaller than this, a layer takes another column."""
KERNEL_SHARE, POOLED_SHARE, PANE_GAP, COLUMN_GAP, ROW_GAP = 0.52, 0.72, 0.08, 0.24, 0.1
"""Sizes and gaps, as shares of the side of a map."""


@dataclass(frozen=True, eq=False)
class Pane:
    """One picture for each filter of a layer: its weights, its map or its pooled map."""

    boxes: Shapes
    size: tuple[int, ...]
    """The rows and columns of each picture."""

    def part(self, index: int, spots: tuple[int, int, int, int]) -> Box:
        """Where the spots (top, left, bottom, right) of one picture are, without those that lie outside it."""
        (x, y, width, height), (rows, columns) = self.boxes[index].tolist(), self.size
        top, left, bottom, right = np.clip(spots, 0, (rows, columns) * 2).tolist()
        wide, tall = width / columns, height / rows
        return x + left * wide, y + top * tall, (right - left) * wide, (bottom - top) * tall

    def spot_at(self, index: int, x: float, y: float) -> tuple[int, int] | None:
        """The (row, column) under a point."""
        left, top, width, height = box = self.boxes[index].tolist()
        row, column = int((y - top) / height * self.size[0]), int((x - left) / width * self.size[1])
        return (row, column) if contains(box, x, y) else None


class FilterBlock:
    """Each filter is a strip of pictures side by side. Its weights are among them if it reads only one map."""

    def __init__(self, layout: Layout, layer: int) -> None:
        self.count, self._sizes = layout.sizes[layer], map_sizes(layout, layer)
        if (kernel := weight_shape(layout, layer)) and kernel[0] == 1:
            self._sizes = {KERNEL: kernel[1:]} | self._sizes
        shares = {depth: {KERNEL: KERNEL_SHARE, 0: 1}.get(depth, POOLED_SHARE) for depth in self._sizes}
        self._extents = {depth: np.divide(size, max(size)) * shares[depth] for depth, size in self._sizes.items()}
        self._wide = float(sum(width + PANE_GAP for _, width in self._extents.values())) - PANE_GAP
        self._tall = float(max(height for height, _ in self._extents.values()))

    def fit(self, width: float, height: float) -> tuple[int, float]:
        """The number of columns, and the longer side of a map. Fewer columns win unless more are clearly larger."""
        columns = np.arange(1, self.count + 1)
        down = height / np.ceil(self.count / columns) / (self._tall + ROW_GAP)
        across = width / self.width(columns, 1)
        sides = np.minimum(down, across).clip(max=LARGEST_MAP)
        best = int((sides >= min(LEGIBLE_MAP, 0.95 * sides.max())).argmax())
        return best + 1, float(sides[best])

    def width(self, columns: int | np.ndarray, side: float) -> np.ndarray:
        return np.asarray((columns * (self._wide + COLUMN_GAP) - COLUMN_GAP) * side)

    def height(self, columns: int, side: float) -> float:
        return math.ceil(self.count / columns) * (self._tall + ROW_GAP) * side

    def place(self, left: float, top: float, columns: int, side: float) -> tuple[Shapes, dict[int, Pane]]:
        """Each filter's strip, and the panes by depth."""
        down, across = np.divmod(np.arange(self.count), columns)

        def snap(places: Any) -> Any:
            """Whole pixels keep the pictures sharp."""
            return np.round(places) if side >= 8 else places

        x = snap(left + across * (self._wide + COLUMN_GAP) * side)
        y = snap(top + (down * (self._tall + ROW_GAP) + ROW_GAP / 2) * side)
        panes, at, tall = {}, 0.0, snap(self._tall * side)
        for depth, extent in self._extents.items():
            height, width = snap(extent * side)
            panes[depth] = Pane(boxes(x + snap(at), y + snap((tall - height) / 2), width, height), self._sizes[depth])
            right, at = snap(at) + width, at + (extent[1] + PANE_GAP) * side
        return boxes(x, y, right, tall), panes


def column(count: int, box: Box, most: tuple[float, float]) -> Shapes:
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
    return boxes(x, y, across_pitch - (0 if columns == 1 else min(gap, across_pitch / 4)), down_pitch - gap)


def boxes(*columns: float | np.ndarray) -> Shapes:
    return np.column_stack(np.broadcast_arrays(*columns)).astype(np.float64)


def contains(box: Sequence[float], x: float, y: float) -> bool:
    return box[0] <= x < box[0] + box[2] and box[1] <= y < box[1] + box[3]
