"""Making ink look as MNIST's digits do: the same size, the same place, the same pen and much the same slant."""

from collections.abc import Callable

import numpy as np

from goodgame.data.pictures.morphology import bounds, dilate, stroke_width
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.samples import as_floats

BOX_SHARE = 20 / 28
"""MNIST's digits were fitted into 20×20 pixels of 28×28."""
FILL = 0.97
"""The share of that box to fill: networks forgive a digit that is a little small more than one that is large."""
USUAL_SLANT = 0.1
"""How far MNIST's digits lean to the right on average, as a share of their height."""
BOX = 60
"""The side of the box on the finer grid where strokes are thickened and thinned."""
MARGIN = 14
PEN = (2.6 / 20 * BOX, 3.5 / 20 * BOX)
"""Strokes thinner or thicker than this are brought to it."""
EDGE = (0.25, 0.65)
"""Shares of the darkest ink between which paper turns into stroke."""
FAINT = 48
"""JPEG and resizing leave shades up to this around the strokes."""


def normalise(ink: Pixels, picture: tuple[int, int] = (28, 28), box: float = BOX_SHARE) -> Pixels:
    """Bright ink on black, of any size, as a picture of (height, width) in MNIST's manner."""
    if not ink.any():
        return np.zeros(picture, np.uint8)
    spread = _longest(ink) // (2 * BOX)  # or a hairline would fade, unevenly, as it is scaled down
    strokes = dilate(ink[bounds(ink, spread)].astype(np.float32), spread)
    strokes = _fitted(strokes, (BOX + 2 * MARGIN,) * 2, BOX)
    strokes = np.clip((strokes / strokes.max() - EDGE[0]) / (EDGE[1] - EDGE[0]), 0, 1)
    width, strokes = stroke_width(strokes), _straightened(strokes)
    strokes = _thickened(strokes, (min(max(width, PEN[0]), PEN[1]) - width) / 2)
    sample = _fitted(strokes, picture, FILL * box * min(picture), by_mass=True)
    return _as_pixels(sample * (255 / max(float(sample.max()), 1e-6)))


def resize(ink: Pixels, picture: tuple[int, int]) -> Pixels:
    """Without normalising: the whole of `ink`, scaled to fit (height, width) with its proportions kept."""
    step = max(ink.shape[0] / picture[0], ink.shape[1] / picture[1])
    starts = [(have - step * want) / 2 for have, want in zip(ink.shape, picture, strict=True)]
    return _as_pixels(_resampled(ink.astype(np.float32), picture, starts, step))


def stretched(pictures: Pixels | Floats, size: tuple[int, int]) -> Pixels | Floats:
    """Pictures of (count, height, width) at another size, whatever their proportions."""
    if pictures.shape[1:] == size:
        return pictures
    down, across = (_shares(0, old / new, new, old) for old, new in zip(pictures.shape[1:], size, strict=True))
    down, across = (shares / shares.sum(axis=1, keepdims=True) for shares in (down, across))  # also at the border
    blocks = np.array_split(pictures, pictures.size // 2**20 + 1)
    return np.concatenate([down @ block.astype(np.float32) @ across.T for block in blocks])


def is_normalised(picture: Pixels) -> bool:
    """Whether this already is a sample in MNIST's manner: a full pen, filling the box, and centred by its mass."""
    ink = picture * (picture > FAINT)
    if picture.max() < 200 or np.median(picture) > FAINT / 4 or not is_centred(picture * (picture > FAINT / 2)):
        return False
    if not -3 <= _longest(ink) - BOX_SHARE * min(ink.shape) <= 2:
        return False
    return bool(stroke_width(as_floats(ink)) > min(ink.shape) / 22)  # wider than a line of single pixels


def is_centred(ink: Pixels) -> bool:
    """Whether its centre of mass is where MNIST has it, to the nearest pixel."""
    if not ink.any():
        return False
    offsets = np.subtract(_centre_of_mass(ink.astype(np.float32)), 0.5) - np.divide(ink.shape, 2)
    return bool(np.abs(offsets).max() < 0.7)


def _longest(ink: Pixels) -> int:
    return max(int(side.stop - side.start) for side in bounds(ink))


def _fitted(ink: Floats, picture: tuple[int, int], box: float, by_mass: bool = False) -> Floats:
    """`ink` scaled so that its longer side is `box` pixels, in the middle of a picture."""
    extents = [_extent(ink.max(axis=axis)) for axis in (1, 0)]
    step = max(stop - start for start, stop in extents) / box
    if by_mass:  # MNIST puts it in the middle of pixel 14, which is half a pixel past the middle of the picture
        centres = [centre - step / 2 for centre in _centre_of_mass(ink)]
    else:
        centres = [(start + stop) / 2 for start, stop in extents]
    starts = [centre - step * size / 2 for centre, size in zip(centres, picture, strict=True)]
    return _resampled(ink, picture, starts, step)


def _extent(profile: Floats) -> tuple[float, float]:
    """Where ink starts and stops. A faint pixel counts in part, so the answer moves smoothly as ink is added."""
    present = np.clip((profile / profile.max() - 0.1) / 0.5, 0, 1)
    return len(present) - float(np.maximum.accumulate(present).sum()), float(np.maximum.accumulate(present[::-1]).sum())


def _centre_of_mass(ink: Floats) -> list[float]:
    masses = [ink.sum(axis=axis) for axis in (1, 0)]
    return [float(mass @ (np.arange(len(mass)) + 0.5) / mass.sum()) for mass in masses]


def _resampled(ink: Floats, picture: tuple[int, int], starts: list[float], step: float) -> Floats:
    down, across = (_shares(start, step, new, old) for start, new, old in zip(starts, picture, ink.shape, strict=True))
    return np.asarray(down @ ink @ across.T, np.float32)


def _shares(start: float, step: float, new: int, old: int) -> Floats:
    """The (new, old) matrix that makes each new pixel the mean of the `step` old ones that it covers, at least one."""
    side, centres = max(step, 1.0), (start + step * (np.arange(new) + 0.5)).astype(np.float32)
    distances = np.abs(centres[:, None] - np.arange(0.5, old, dtype=np.float32))
    return np.asarray(np.clip((side + 1) / 2 - distances, 0, 1) / np.float32(side), np.float32)


def _straightened(strokes: Floats) -> Floats:
    """Slide the rows sideways, to take the slant half of the way to the usual one."""
    height, width = strokes.shape
    row, column = _centre_of_mass(strokes)
    rises, columns = row - np.arange(0.5, height), np.arange(0.5, width) - column
    slant = float(rises @ strokes @ columns / (np.square(rises) @ strokes.sum(axis=1)))
    shifts = np.clip((slant - USUAL_SLANT) / 2, -0.25, 0.25) * rises
    sources = np.clip(np.arange(width) + shifts[:, None], 0, width - 1) + width * np.arange(height)[:, None]
    return np.asarray(np.interp(sources, np.arange(strokes.size), strokes.ravel()), np.float32)


def _thickened(strokes: Floats, radius: float) -> Floats:
    """Move every edge outwards by this many pixels, or inwards if it is negative."""
    pick: Callable[..., Floats] = np.maximum if radius > 0 else np.minimum
    for done in range(int(np.ceil(abs(radius)))):
        moved = strokes.copy()
        pick(moved[1:], strokes[:-1], out=moved[1:])
        pick(moved[:-1], strokes[1:], out=moved[:-1])
        source = moved.copy() if done % 2 else strokes  # crosses and squares by turns make a nearly round pen
        pick(moved[:, 1:], source[:, :-1], out=moved[:, 1:])
        pick(moved[:, :-1], source[:, 1:], out=moved[:, :-1])
        strokes = strokes + np.float32(min(1, abs(radius) - done)) * (moved - strokes)
    return strokes


def _as_pixels(values: Floats) -> Pixels:
    return np.rint(np.clip(values, 0, 255)).astype(np.uint8)
