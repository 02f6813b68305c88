"""Telling ink from paper. A stroke is thin and sharp; shadows, tables and margins are wide or come from outside."""

import numpy as np

from goodgame.data.pictures.character import STROKE, main_character, sides_reached
from goodgame.data.pictures.crop import cropped_contrast
from goodgame.data.pictures.morphology import (
    blurred,
    bounds,
    centre_weights,
    dilate,
    edge_strength,
    erode,
    stroke_width,
)
from goodgame.data.pictures.ruling import without_ruling
from goodgame.engine.arrays import Floats

FAINTEST = 0.02
"""The least contrast with the paper that counts as ink."""
WIDEST = 0.4
"""No stroke is wider than this share of the picture."""
WIDTHS = (0.04, 0.12, WIDEST)
"""Shares of the picture that hold the strokes of a pencil, a marker and a brush."""
CLEAR = 16
"""Marks stand clear of grain that is this many times weaker."""
MOST_BLURS = 2


def find_ink(colours: Floats) -> Floats:
    """The one character in a (channels, height, width) picture, from 0 for paper to 1 for ink. All 0 if it has none."""
    grey = grey_of(colours)
    if (paper := flat_paper(grey)) is not None:
        ink = _character(np.abs(grey - paper))
    elif (contrast := cropped_contrast(grey := without_grain(grey))) is not None:
        margin = max(grey.shape) // 4  # so that no stroke counts as coming from outside
        ink = main_character(np.pad(contrast.clip(0) / contrast.max(), margin))
        ink = ink[margin : margin + grey.shape[0], margin : margin + grey.shape[1]]
    else:
        ink = _on_real_paper(grey)
    if not ink.any():
        return ink
    # Pens run dry and pencils lift, so measure each stroke against the ink near it.
    written = ink[bounds(ink)]
    nearby = dilate(written, max(2, round(float(np.sqrt(np.count_nonzero(written))) / 8)))
    strength = sampled(written[written > STROKE], 0.75)
    written[...] = np.clip((written / np.clip(nearby, 0.55 * strength, strength) - 0.1) / 0.9, 0, 1)
    return ink


def without_grain(grey: Floats) -> Floats:
    """The picture, blurred just as often as it takes for its marks to stand clear of its grain."""
    for _ in range(MOST_BLURS):
        if CLEAR * grain_of(grey) <= np.ptp(smooth := blurred(grey)):
            break
        grey = smooth
    return grey


def grain_of(picture: Floats) -> float:
    """About the standard deviation of the noise. It is measured along whichever way the picture changes less."""
    step = 2 + min(picture.shape) // 100  # blurring and JPEG make the nearest pixels alike
    return min(sampled(np.abs(picture - np.roll(picture, step, axis)), 0.35) for axis in (0, 1)) / 0.64


def flat_paper(grey: Floats) -> float | None:
    """The shade of the background, if it is as even as in a drawing program: all of the border and most of the rest."""
    is_paper = np.abs(grey - grey[0, 0]) < FAINTEST / 2
    return float(grey[0, 0]) if is_paper.mean() > 0.6 and not sides_reached(~is_paper) else None


def _on_real_paper(grey: Floats) -> Floats:
    is_dark, share = _kind_of_pen(grey)
    grey = grey if is_dark else 1 - grey
    ink = _character(_darkness(grey, share, cropped=False))
    if _may_be_cropped(grey, ink):
        # What is dark along the border is a stroke, and not the table, if it joins the others and is as thin.
        whole = _character(_darkness(grey, WIDEST, cropped=True))
        if not ink.any() or ((whole * ink).any() and stroke_width(whole > STROKE) < 2 * stroke_width(ink > STROKE)):
            return whole
    return ink


def grey_of(colours: Floats, like: Floats | None = None) -> Floats:
    """The mix of the channels in which edges stand out most, so that yellow on white and red on green both show.

    `like` is a smaller copy of the picture, in which the mix is found sooner.
    """
    if len(colours) == 1:
        return np.asarray(colours[0])
    like = colours if like is None else np.broadcast_to(like, (len(colours), *like.shape[1:]))
    steps = (like[:, 2:, 2:] - like[:, :-2, :-2]).reshape(len(colours), -1)
    mix = np.linalg.eigh(steps @ steps.T).eigenvectors[:, -1]
    mix /= np.abs(mix).sum() * (1 if mix.sum() > 0 else -1)
    return np.asarray(np.tensordot(mix, colours, 1) - mix[mix < 0].sum(), np.float32)


def _kind_of_pen(grey: Floats) -> tuple[bool, float]:
    """Whether the ink is darker than the paper, and a share of the picture that its strokes are well within.

    Ink is what is narrow: filling in the narrow marks of its kind takes away more edges than with the other kind.
    """
    edges = edge_strength(grey)
    weights = centre_weights(grey.shape) * np.maximum(edges - 2 * sampled(edges, 0.5), 0)
    # (dark and light, WIDTHS): the share of all edges that belong to marks of that kind, up to that width.
    found = np.array(
        [
            [(weights * np.minimum(edge_strength(paper_under(each, share) - each), edges)).sum() for share in WIDTHS]
            for each in (grey, 1 - grey)
        ]
    ) / max(float((weights * edges).sum()), 1e-12)
    # In a close call, as with a fat digit cropped close, the paper is what fills the corners.
    corners = (1 - centre_weights(grey.shape)) ** 32 + np.float32(1e-9)
    hint = (np.average(grey, weights=corners) - grey.mean()) / max(float(grey.std()), 0.1)
    is_dark = bool((found[0] - found[1]) @ (0.5, 0.5, 1.5) + 0.15 * hint >= 0)
    own, other = found if is_dark else found[::-1]
    if min(grey.shape) >= 64 and own[1] < 0.6 * own[2] and other[0] > max(0.1, 0.9 * other[2]):
        # Wide shapes with only narrow marks of the other kind on them: a sheet that runs out of view, and its writing.
        is_dark, own = not is_dark, other
    return is_dark, min(WIDEST, 2.5 * WIDTHS[int(np.argmax(own >= 0.8 * own[-1]))])


def _may_be_cropped(grey: Floats, ink: Floats) -> bool:
    """Whether the border is partly as dark as the ink, and the character is not a small thing far from it."""
    rows, columns = np.nonzero(ink > STROKE)
    if not len(rows):
        return bool(grey.std() > 0.25)
    is_large = np.ptp(rows) > 0.7 * grey.shape[0] or np.ptp(columns) > 0.7 * grey.shape[1]
    return bool(is_large and sides_reached(grey < np.median(grey[rows, columns]) + 0.1))


def paper_under(grey: Floats, share: float, cropped: bool = False) -> Floats:
    """The picture with every dark mark narrower than this share of it filled in from the paper on both sides."""
    radius = max(1, round(share / 2 * max(grey.shape)))
    # Past the border, either there is paper, or the picture carries on as it ends.
    padded = np.pad(grey, radius, constant_values=1) if cropped else np.pad(grey, radius, "edge")
    paper = erode(dilate(padded, radius), radius)[radius:-radius, radius:-radius]
    return np.minimum(paper, dilate(grey, 2 * radius)) if cropped else paper


def _darkness(grey: Floats, share: float, cropped: bool) -> Floats:
    paper = paper_under(grey, share, cropped)
    dark = (paper - grey) / np.maximum(paper, 0.25)  # a ratio, since a shadow dims paper and ink alike
    return np.asarray(dark - sampled(dark, 0.2 if cropped else 0.4), np.float32)


def _character(contrast: Floats) -> Floats:
    """The character among whatever stands out from the paper's grain, with its ink at about 1."""
    grain = grain_of(contrast)
    rank = -1 - max(contrast.shape) // 16  # not the very darkest pixel, which may be a speck
    strength = float(np.sort(contrast, axis=None)[rank])  # partitioning is slower where most pixels are alike
    if strength < min(FAINTEST + 6 * grain, 0.5):
        return np.zeros_like(contrast)
    grain = min(grain, strength / 8)
    return main_character(without_ruling(np.maximum(contrast - grain, 0) / np.float32(strength - grain)))


def sampled(values: Floats, share: float) -> float:
    """A quantile, from few enough of the values to be quick."""
    some = np.sort(values.ravel()[:: values.size // 1000 | 1])
    return float(some[int(share * len(some))])
