"""Draw goodgame's generated digits, from the forms in digit_forms.py and from the window's typeface.

The result ships as one picture, so that it is there at once and is the same on every machine. After changing the forms,
or the way in which handwriting is normalised, make it again with `scripts/run app -m scripts.generate_digits`.
"""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

import goodgame
from goodgame.data.generated import COLUMNS, SHEET
from goodgame.data.mnist import DIGITS, PICTURE
from goodgame.data.pictures.handwriting import normalise
from scripts.digit_forms import FORMS

COUNT = 10_000
SEED = 1
CANVAS, HEIGHT = 160, 72
"""In pixels: the side of the paper, and the height of a character on it."""
TYPEFACES = sorted((Path(goodgame.__file__).parent / "ui" / "fonts").glob("*.otf"))
TYPESET, BROAD_NIB = 0.12, 0.25
"""The shares of the digits that are set in type, and written with a broad nib."""
STRETCHED, SPECKED, COARSE = 0.2, 0.05, 0.22
"""The shares that are stretched to fill a square, on dirty paper, and scanned with few pixels."""


def generated_digit(number):
    """The sample with this number, counted from 0. Its digit is the last figure of the number."""
    digit, random = DIGITS[number % len(DIGITS)], np.random.default_rng([SEED, number])
    if random.random() < TYPESET:
        return scanned(typeset(digit, pick(TYPEFACES, random), random), random)
    return scanned(written(pick(pick([*FORMS[digit].values()], random), random), random), random)


def pick(choices, random):
    return choices[random.integers(len(choices))]


def written(form, random):
    """A form as one writer might put it on paper: bright ink on black."""
    haste = random.uniform(0.6, 1.9)
    places, pen = _places(haste, random), round(HEIGHT * random.uniform(0.04, 0.17))
    nib = [np.zeros(2)]
    if random.random() < BROAD_NIB:  # which makes upright strokes thicker than level ones, as in most print
        nib = np.linspace(-1, 1, 7)[:, None] * [HEIGHT * random.uniform(0.03, 0.09), random.normal(0, 1.5)]
    paper = Image.new("L", (CANVAS, CANVAS))
    draw = ImageDraw.Draw(paper)
    for stroke in form.split("|"):
        line = _line(stroke, places + random.normal(0, 0.015 * HEIGHT, 2), haste, random)
        for offset in nib:
            draw.line((line + offset).ravel().tolist(), 255, pen)
            for point in (line + offset).tolist():
                draw.circle(point, (pen - 1) / 2, 255)
    return paper


def typeset(character, typeface, random):
    """A printed character, from light to black and from condensed to wide."""
    paper, middle = Image.new("L", (CANVAS, CANVAS)), CANVAS / 2
    weight = int(random.integers(6))
    ImageDraw.Draw(paper).text((middle, middle), character, 255, _font(typeface), "mm", stroke_width=weight)
    narrowing, slant = random.uniform(0.65, 1.35), random.normal(0.03, 0.1)
    mapping = (narrowing, slant, middle * (1 - narrowing - slant), 0, 1, 0)
    return paper.transform(paper.size, Image.Transform.AFFINE, mapping, Image.Resampling.BILINEAR)


def scanned(paper, random):
    """The ink with the flaws of a camera or a scanner, normalised as a user's picture is."""
    paper = paper.filter(ImageFilter.GaussianBlur(random.uniform(0.5, 2.5)))
    if random.random() < STRETCHED:
        ink = paper.crop(paper.getbbox())
        paper = ImageOps.expand(ink.resize((min(ink.height, 2 * ink.width), ink.height)), HEIGHT // 4)
    if random.random() < SPECKED:
        left, top, right, bottom = paper.getbbox()
        for point in random.uniform((left - 8, top), (right + 8, bottom), (random.integers(1, 8), 2)).tolist():
            ImageDraw.Draw(paper).circle(point, random.uniform(1, 2.5), 200)
    if random.random() < COARSE:
        paper = paper.reduce(int(random.integers(3, 6)))
        level = paper.getextrema()[1] * random.uniform(0.3, 0.55)
        paper = paper.point(lambda shade: 255 * (shade > level))
    return normalise(np.asarray(paper)).ravel()


def _places(haste, random):
    """(column, row, 2): where each point of the grid falls on the paper, in one writer's hand. Haste bends it more."""
    grid = np.stack(np.mgrid[:10, :10], axis=-1) / 9
    grid = grid ** np.exp(random.normal(0, 0.15, 2)) - 0.5  # a waist that is high or low, a stem to one side
    for _ in range(3):
        waves = np.sin(grid @ random.normal(0, 3, 2) + random.uniform(0, 2 * np.pi))
        grid = grid + waves[..., None] * random.normal(0, 0.025 * haste, 2)
    width, slant, tilt = random.triangular(0.42, 0.65, 1.3), random.normal(0.1, 0.17), random.normal(0.03, 0.09)
    return CANVAS / 2 + HEIGHT * grid @ [[width, -tilt], [-slant, 1]]


def _line(stroke, places, haste, random):
    """The points along one stroke. Each end may stop short or run on."""
    curves, shake = [], 0.012 * haste * HEIGHT
    for run in stroke.split(","):
        points = [places[int(point[0]), int(point[1])] + random.normal(0, shake, 2) for point in run.split()]
        curves.append(_curve(np.array([curves[-1][-1], *points] if curves else points)))
    line = np.concatenate(curves)
    line[[0, -1]] += (line[[0, -1]] - line[[1, -2]]) * random.uniform(-1, 1, (2, 1))
    return line


def _curve(points):
    """A smooth curve through the points, made of cubic Hermite pieces."""
    slopes, t = np.gradient(points, axis=0), np.linspace(0, 1, 6, endpoint=False)[:, None, None]
    leaving = (1 - t) ** 2 * ((1 + 2 * t) * points[:-1] + t * slopes[:-1])
    arriving = t**2 * ((3 - 2 * t) * points[1:] - (1 - t) * slopes[1:])
    return np.concatenate([(leaving + arriving).swapaxes(0, 1).reshape(-1, 2), points[-1:]])


@cache
def _font(typeface):
    return ImageFont.truetype(typeface, 1.3 * HEIGHT)


if __name__ == "__main__":
    digits = np.array([generated_digit(number) for number in range(COUNT)]).reshape(-1, COLUMNS, *PICTURE)
    Image.fromarray(digits.swapaxes(1, 2).reshape(-1, COLUMNS * PICTURE[1])).save(SHEET, optimize=True)
    print(f"Wrote {COUNT:,} digits to {SHEET}")
