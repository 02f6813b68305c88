"""Finding all the writing on a page, without its shadows, its lines or the table around it."""

import numpy as np
from PIL import Image

from goodgame.data.pages.lines import without_lines
from goodgame.data.pictures.crop import cropped_contrast
from goodgame.data.pictures.morphology import blurred, centre_weights, dilate, edge_strength, erode, reduced, shapes
from goodgame.data.pictures.paper import FAINTEST, flat_paper, grain_of, grey_of, paper_under, sampled, without_grain
from goodgame.engine.arrays import Bools, Floats

GLANCE = 320
"""The side at which the kind of pen and the colour of the paper are judged."""
PENS = (0.015, 0.04, 0.12, 0.25)
"""Shares of the picture that hold the strokes of ever larger writing."""
PATCH = 20
"""The side of the squares, in pixels, in which smooth paper is told from a rough table."""
OTHER_COLOUR = 0.1
"""A shadow changes the shares of red, green and blue in the paper by less than this."""


def find_writing(image: Image.Image, side: int) -> Floats:
    """The picture at most `side` long, from 0 for paper to 1 for ink."""
    colours = reduced(image, GLANCE)
    grey = without_grain(grey_of(reduced(image, side), like=colours))
    if (ink := _lone_drawing(grey)) is not None:
        return ink
    glance = grey_of(colours)
    if cropped_contrast(glance) is not None and (contrast := cropped_contrast(grey)) is not None:
        return np.asarray(contrast.clip(0) / contrast.max(), np.float32)
    if not (is_dark := _is_ink_dark(glance)):
        grey, glance = 1 - grey, 1 - glance
    share = _pen_share(glance)
    paper = paper_under(grey, share)
    contrast = (paper - grey) / np.maximum(paper, 0.25)  # a ratio, since a shadow dims paper and ink alike
    contrast -= sampled(contrast, 0.4)
    visible = 2 * FAINTEST + 3 * grain_of(contrast)
    if is_dark:
        contrast *= np.asarray(Image.fromarray(_is_on_paper(colours, share)).resize(grey.shape[::-1]))
        contrast *= ~_is_rough_table(grey)
    contrast = without_lines(contrast.clip(0), visible, _strength(contrast, visible))
    strength = _strength(contrast, visible)
    if strength < 1.5 * visible:
        return np.zeros_like(contrast)
    # Pens run dry and pencils lift, so measure each stroke against the ink near it.
    nearby = dilate(contrast, max(2, round(share * max(grey.shape) / 8)))
    floor = min(visible / 2, strength / 5)
    return np.asarray(((contrast - floor) / (nearby.clip(0.6 * strength) - floor)).clip(0, 1), np.float32)


def _lone_drawing(grey: Floats) -> Floats | None:
    """The ink, if it is one compact shape on a flat background. Such pictures are common, and need no cleaning."""
    if (paper := flat_paper(grey)) is None or (contrast := np.abs(grey - paper)).max() < 5 * FAINTEST:
        return None
    ink = np.asarray(contrast / contrast.max(), np.float32)
    (top, left, bottom, right), *others = shapes(ink > 0.1)[1]
    return None if others or right - left > 1.5 * (bottom - top) else ink


def _is_ink_dark(grey: Floats) -> bool:
    """There is more paper than ink, so most pixels are nearer the lightest shade around them if the ink is dark."""
    radii = [max(2, max(grey.shape) // part) for part in (20, 8)]
    lean = np.sum([dilate(grey, radius) + erode(grey, radius) - 2 * grey for radius in radii], axis=0)
    return bool((lean * centre_weights(grey.shape)).sum() <= 0)


def _pen_share(grey: Floats) -> float:
    """A share of the picture that the strokes are well within: filling in wider marks would take few more edges."""
    edges = edge_strength(grey)
    weights = centre_weights(grey.shape) * edges**2
    found = [(weights * np.minimum(edge_strength(paper_under(grey, share) - grey), edges)).sum() for share in PENS]
    return 2.5 * next(share for share, own in zip(PENS, found, strict=True) if own >= 0.8 * found[-1])


def _is_on_paper(colours: Floats, share: float) -> Bools:
    """Where the background is like that in the middle of the picture, and not far darker or of another colour."""
    paper = np.array([paper_under(blurred(channel), share) for channel in colours]) + 0.05
    height, width = paper.shape[1:]
    usual = np.median(paper[:, height // 4 : height - height // 4, width // 4 : width - width // 4], axis=(1, 2))
    light = paper.sum(axis=0)
    tint: Floats = paper / light
    usual_tint: Floats = usual / usual.sum()
    change = abs(tint - usual_tint[:, None, None]).sum(axis=0)
    is_off = (light < 0.35 * usual.sum()) | ((change > OTHER_COLOUR) & (light < 0.8 * usual.sum()))
    return ~dilate(is_off.astype(np.float32), 2).astype(np.bool_)


def _is_rough_table(grey: Floats) -> Bools:
    """Where the picture is both darker than the paper and without the smooth gaps that writing leaves."""
    if min(grey.shape) < 4 * PATCH:
        return np.zeros(grey.shape, np.bool_)
    down, across = (side // PATCH for side in grey.shape)
    all_shades, all_edges = (
        np.sort(
            each[: down * PATCH, : across * PATCH]
            .reshape(down, PATCH, across, PATCH)
            .swapaxes(1, 2)
            .reshape(down, across, -1)
        )
        for each in (grey, edge_strength(grey))
    )
    shades, edges = all_shades[..., PATCH**2 // 2], all_edges[..., PATCH**2 // 4]
    is_paper = shades >= np.quantile(shades, 0.85)
    is_rough = (edges > 2 * np.median(edges[is_paper]) + 0.004) & (shades < 0.75 * np.median(shades[is_paper]))
    is_table = dilate(erode(is_rough.astype(np.float32), 1), 2) > 0  # a patch alone may be a fat stroke
    return np.asarray(Image.fromarray(is_table).resize(grey.shape[::-1]))


def _strength(contrast: Floats, visible: float) -> float:
    """The contrast of the writing. Dark pixels count for more, and so do those near the middle of the picture."""
    if not (is_marked := contrast > visible).any():
        return 0
    some = np.s_[:: np.count_nonzero(is_marked) // 20_000 + 1]
    values = contrast[is_marked][some]
    weights = values**3 * centre_weights(contrast.shape)[is_marked][some] ** 2
    return float(np.quantile(values, 0.7, weights=weights, method="inverted_cdf"))
