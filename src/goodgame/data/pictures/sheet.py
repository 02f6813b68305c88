"""Finding a sheet of paper on a table, or a picture inside a margin."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from goodgame.data.pictures.morphology import border_of, corners_of, shapes
from goodgame.engine.arrays import Floats

GLANCE = 96
"""The side at which a sheet is looked for."""
TRIM = 0.94
"""The share of a sheet that is kept, since its edges are never quite straight."""


@dataclass(frozen=True, eq=False)
class Sheet:
    corners: NDArray[np.floating]
    """Their (x, y) in the picture, anticlockwise from the top left."""

    @classmethod
    def whole(cls, size: tuple[int, int]) -> Sheet:
        return cls(np.array([(0, 0), (0, size[1]), size, (size[0], 0)], np.float32))

    @property
    def size(self) -> tuple[int, int]:
        width, height = (round(float(np.linalg.norm(self.corners[each] - self.corners[0]))) for each in (3, 1))
        return width, height

    def cut_from(self, image: Image.Image) -> Image.Image:
        """The sheet, seen square on."""
        if self.size == image.size:
            return image
        return image.transform(
            self.size, Image.Transform.QUAD, self.corners.ravel().tolist(), Image.Resampling.BILINEAR
        )

    def box_of(self, shares: Floats) -> tuple[int, int, int, int]:
        """The picture's (left, top, right, bottom) around a (top, left, bottom, right) in shares of the sheet."""
        down, across = np.meshgrid(shares[::2], shares[1::2])
        weights = np.stack([(1 - down) * (1 - across), down * (1 - across), down * across, (1 - down) * across], -1)
        points = np.rint(weights.reshape(4, 4) @ self.corners).astype(np.intp)
        left, top, right, bottom = np.concatenate([points.min(axis=0), points.max(axis=0)]).tolist()
        return left, top, right, bottom


def find_sheet(image: Image.Image) -> Sheet:
    """The four-cornered sheet that lies wholly within a picture; without one, the whole picture."""
    whole = Sheet.whole(image.size)
    if min(image.size) < GLANCE:
        return whole
    grey = np.asarray(image.resize((GLANCE, GLANCE), Image.Resampling.NEAREST).convert("L"), np.float32)
    middle = slice(GLANCE // 3, -GLANCE // 3)
    inner, outer = np.median(grey[middle, middle]), np.median(border_of(grey))
    if abs(inner - outer) < 30:
        return whole
    numbers, boxes = shapes(np.abs(grey - outer) > np.abs(grey - inner))
    largest = int(np.bincount(numbers.ravel())[1:].argmax())
    if boxes[largest].min() == 0 or boxes[largest].max() == GLANCE:  # a shadow comes from outside
        return whole
    sheet = numbers == largest + 1
    corners = corners_of(np.argwhere(sheet)[:, ::-1])
    outline = Image.new("1", (GLANCE, GLANCE))
    ImageDraw.Draw(outline).polygon(corners.ravel().tolist(), 1)
    within = np.asarray(outline)
    solid = np.logical_or.accumulate(sheet, axis=1) & np.logical_or.accumulate(sheet[:, ::-1], axis=1)[:, ::-1]
    # A fat character is not this large, this straight-sided and this full all at once.
    if within.mean() < 0.15 or (solid ^ within).sum() > 0.06 * within.sum() or sheet.sum() < 0.72 * within.sum():
        return whole
    centre = corners.mean(axis=0)
    quad = (centre + TRIM * (corners - centre) + 0.5) * image.size / GLANCE
    found = Sheet(quad)
    return whole if found.size[1] > 2 * found.size[0] else found  # that is a 1
