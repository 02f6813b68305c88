"""Random distortions of training pictures, so that a network meets more handwriting than the data holds."""

import numpy as np

from goodgame.engine.arrays import Floats


def warp(inputs: Floats, picture: tuple[int, int], strength: float, random: np.random.Generator) -> Floats:
    """Each row of `inputs`, a picture of (height, width), turned, stretched and bent in its own random way."""
    count, (height, width) = len(inputs), picture
    y, x = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j].reshape(2, -1).astype(np.float32)
    waves = [np.cos(np.pi * (a * (x + 1) / 2)) * np.cos(np.pi * (b * (y + 1) / 2)) for a in range(4) for b in range(4)]
    basis = np.array([x * 1.5, y * 1.5, *(0.35 * wave for wave in waves)], np.float32) * np.float32(strength)
    shifts = random.standard_normal((2, count, len(basis)), np.float32) @ basis
    rows = np.clip((y + 1) * (height - 1) / 2 + shifts[0], 0, height - 1.001)
    columns = np.clip((x + 1) * (width - 1) / 2 + shifts[1], 0, width - 1.001)
    top, left = np.floor(rows), np.floor(columns)
    corner = (top * width + left).astype(np.intp) + np.arange(count)[:, None] * (height * width)
    flat, down, right = inputs.ravel(), rows - top, columns - left
    upper = flat[corner] * (1 - right) + flat[corner + 1] * right
    lower = flat[corner + width] * (1 - right) + flat[corner + width + 1] * right
    return np.asarray(upper * (1 - down) + lower * down, np.float32)
