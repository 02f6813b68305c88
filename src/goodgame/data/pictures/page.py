"""Finding a sheet of paper on a table, or a picture inside a margin."""

import numpy as np
from PIL import Image, ImageDraw

from goodgame.data.pictures.morphology import shapes

GLANCE = 96
"""The side at which a sheet is looked for."""
TRIM = 0.94
"""The share of a sheet that is kept, since its edges are never quite straight."""


def sheet_of(image: Image.Image) -> Image.Image:
    """The four-cornered sheet that lies wholly within a picture, seen square on; without one, the picture."""
    if min(image.size) < GLANCE:
        return image
    grey = np.asarray(image.resize((GLANCE, GLANCE), Image.Resampling.NEAREST).convert("L"), np.float32)
    middle = slice(GLANCE // 3, -GLANCE // 3)
    inner, outer = np.median(grey[middle, middle]), np.median([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    if abs(inner - outer) < 30:
        return image
    numbers, boxes = shapes(np.abs(grey - outer) > np.abs(grey - inner))
    largest = int(np.bincount(numbers.ravel())[1:].argmax())
    if boxes[largest].min() == 0 or boxes[largest].max() == GLANCE:  # a shadow comes from outside
        return image
    sheet = numbers == largest + 1
    points = np.argwhere(sheet)[:, ::-1]
    corners = points[(points @ [[-1, -1, 1, 1], [-1, 1, 1, -1]]).argmax(axis=0)]  # anticlockwise from top left
    outline = Image.new("1", (GLANCE, GLANCE))
    ImageDraw.Draw(outline).polygon(corners.ravel().tolist(), 1)
    within = np.asarray(outline)
    solid = np.logical_or.accumulate(sheet, axis=1) & np.logical_or.accumulate(sheet[:, ::-1], axis=1)[:, ::-1]
    # A fat character is not this large, this straight-sided and this full all at once.
    if within.mean() < 0.15 or (solid ^ within).sum() > 0.06 * within.sum() or sheet.sum() < 0.72 * within.sum():
        return image
    centre = corners.mean(axis=0)
    quad = (centre + TRIM * (corners - centre) + 0.5) * image.size / GLANCE
    width, height = (round(float(np.linalg.norm(quad[corner] - quad[0]))) for corner in (3, 1))
    if height > 2 * width:  # a 1
        return image
    return image.transform((width, height), Image.Transform.QUAD, quad.ravel().tolist(), Image.Resampling.BILINEAR)
