"""Pictures of handwriting as people make them, built from MNIST samples."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def strokes(sample, side=280, pen=None):
    """A sample enlarged with sharp edges, from 0 to 1; or its centre line, retraced with a pen of that width."""
    image = Image.fromarray(sample.reshape(28, 28))
    if pen is None:
        return (np.asarray(image.resize((side, side), Image.Resampling.BICUBIC)) > 110).astype(np.float32)
    line = _centre_line(np.asarray(image.resize((112, 112), Image.Resampling.BICUBIC)) > 110)
    traced = Image.new("L", (2 * side, 2 * side))
    draw = ImageDraw.Draw(traced)
    for down, across in [(0, 1), (1, -1), (1, 0), (1, 1)]:
        for start in np.argwhere(line & np.roll(line, (-down, -across), (0, 1))):
            y, x, y2, x2 = (np.array([*start, *(start + np.array([down, across]))]) + 0.5) * side / 56
            draw.line([x, y, x2, y2], 255, 2 * pen)
            draw.circle((x, y), pen, 255)
    return np.asarray(traced.reduce(2), np.float32) / 255


def _centre_line(mask):
    """Zhang and Suen's thinning."""
    compass = [(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)]
    for turn in range(24):
        ring = np.array([np.roll(mask, shift, (0, 1)) for shift in compass])
        north, east, south, west = np.roll(ring[::2], 2 * (turn % 2), axis=0)
        simple = ((~ring & np.roll(ring, -1, axis=0)).sum(axis=0) == 1) & (abs(ring.sum(axis=0) - 4.5) < 2)
        mask = mask & ~(simple & ~(east & south & (north | west)))
    return mask


def page(
    ink,
    random,
    size=(400, 320),
    paper=(235, 230, 220),
    pen=(30, 30, 60),
    lines=None,
    squared=False,
    shadow=None,
    table=0.0,
    frame=False,
    specks=0,
    noise=0.0,
    tilt=0.0,
):
    """`ink` written near the middle of a page of (width, height), and photographed."""
    width, height = size
    image = Image.new("RGB", size, paper)
    draw = ImageDraw.Draw(image)
    if lines:
        gap, thickness = max(20, len(ink) // 3), max(1, width // 250)
        for at in range(random.integers(gap), max(size), gap):
            draw.line([(0, at), (width, at)], lines, thickness)
            if squared:
                draw.line([(at, 0), (at, height)], lines, thickness)
    if frame:
        draw.rectangle([6, 6, width - 7, height - 7], outline=pen, width=3)
    for x, y in random.random((specks, 2)) * size:
        draw.ellipse([x, y, x + width / 150, y + width / 150], pen)
    corner = (np.subtract(size, ink.shape[::-1]) * random.uniform(0.35, 0.65, 2)).astype(int)
    image.paste(pen, tuple(corner), Image.fromarray((ink * 255).astype(np.uint8)))
    if table or tilt:
        border = round(table * width)
        photo = Image.new("RGB", (width + 2 * border, height + 2 * border), (70, 50, 35))
        photo.paste(image, (border, border))
        image = photo.rotate(tilt, Image.Resampling.BILINEAR, fillcolor=(70, 50, 35) if table else paper)
    values = np.asarray(image.filter(ImageFilter.GaussianBlur(0.6)), np.float32)
    if shadow:
        y, x = np.mgrid[-1 : 1 : image.height * 1j, -1 : 1 : image.width * 1j]
        angle = random.uniform(0, 2 * np.pi)
        across = x * np.cos(angle) + y * np.sin(angle) + random.uniform(-0.3, 0.3)
        shade = {"slope": across / 3 + 0.5, "edge": across * 15, "band": (0.25 - np.abs(across)) * 8}[shadow]
        values = values * (1 - 0.5 * np.clip(shade, 0, 1))[..., None]
    if noise:
        values = values + random.normal(0, noise, (*values.shape[:2], 1))
    return Image.fromarray(np.clip(values, 0, 255).astype(np.uint8))


def cropped(ink):
    rows, columns = np.nonzero(ink)
    return ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def _on_paper(side=280, pen_width=None, **details):
    return lambda sample, random: page(strokes(sample, side, pen_width), random, **details)


def _cropped_close(pen_width, **details):
    def make(sample, random):
        ink = cropped(strokes(sample, 140, pen_width))
        return page(ink, random, ink.shape[::-1], **details)

    return make


def _plotted(sample, random):
    """As a plotting library shows a sample: big pixels on a black square, in a white margin with ticks."""
    image = Image.new("L", (430, 400), 255)
    image.paste(Image.fromarray(sample.reshape(28, 28)).resize((336, 336), Image.Resampling.NEAREST), (50, 25))
    for tick in range(6):
        ImageDraw.Draw(image).text((50 + 60 * tick, 368), str(5 * tick), 0)
    return image


BLUE_LINES = (150, 175, 215)
SCENES = {
    "plain": _on_paper(),
    "thin pen": _on_paper(pen_width=2),
    "marker": _on_paper(pen_width=36),
    "faint pencil": _on_paper(pen_width=3, pen=(190, 188, 182), noise=4),
    "yellow pen": _on_paper(pen=(245, 220, 40), paper=(255, 255, 255)),
    "red on green": _on_paper(pen=(220, 30, 30), paper=(40, 150, 60)),
    "chalk": _on_paper(pen_width=9, pen=(225, 225, 215), paper=(45, 70, 55), noise=8, shadow="slope"),
    "grainy": _on_paper(noise=30),
    "uneven light": _on_paper(pen_width=5, pen=(110, 110, 120), shadow="slope", noise=4),
    "shadow's edge": _on_paper(pen_width=5, pen=(110, 110, 120), shadow="edge", noise=4),
    "finger's shadow": _on_paper(pen_width=5, shadow="band", noise=4),
    "specks": _on_paper(200, 6, specks=15),
    "framed": _on_paper(200, 6, frame=True),
    "ruled": _on_paper(240, 4, lines=BLUE_LINES, tilt=4, noise=3),
    "ruled in black": _on_paper(240, 7, lines=(30, 30, 30), tilt=-2),
    "squared": _on_paper(240, 4, lines=BLUE_LINES, squared=True, tilt=3, shadow="slope", noise=3),
    "on a table": _on_paper(200, 5, pen=(120, 120, 130), table=0.2, tilt=8, noise=4),
    "ruled, on a table": _on_paper(200, 5, lines=BLUE_LINES, table=0.12, tilt=3, noise=4),
    "small on a page": _on_paper(84, 3, size=(1200, 900), shadow="slope", noise=4, specks=4),
    "small on a ruled page": _on_paper(112, 4, size=(1000, 750), lines=BLUE_LINES, tilt=2),
    "cropped close": _cropped_close(6),
    "cropped close, chalk marker": _cropped_close(17, pen=(255, 255, 255), paper=(0, 0, 0)),
    "marker on a table": _on_paper(280, 18, table=0.15, tilt=-5, noise=4),
    "half on a table": lambda sample, random: page(strokes(sample, 200, 5), random, table=0.2, tilt=5).crop(
        (0, 120, 560, 380)
    ),
    "plotted": _plotted,
    "fat thumbnail": lambda sample, random: page(strokes(sample, 280, 38), random, (280, 280)).reduce(10),
    "thumbnail": lambda sample, random: page(strokes(sample, 280, 12), random, (280, 280), noise=40).reduce(10),
}


def likeness(one, other):
    """The cosine between two pictures: 1 if they are the same."""
    one, other = one.ravel().astype(float), other.ravel().astype(float)
    return one @ other / np.sqrt((one @ one) * (other @ other))


def bound(image, binding):
    """With punched holes, holes that show as rings, or a spiral down its left side."""
    draw, unit = ImageDraw.Draw(image), max(image.size) / 60
    if binding == "spiral":
        for y in np.arange(unit, image.height - unit, 3 * unit):
            draw.circle((3 * unit, y), 0.6 * unit, (40, 35, 30))
            draw.line([(unit, y + unit / 2), (3 * unit, y)], (60, 60, 60), round(unit / 3))
    else:
        for y in np.multiply([0.15, 0.5, 0.85], image.height):
            draw.circle((3 * unit, y), 1.3 * unit, (40, 35, 30) if binding == "holes" else None, (90, 90, 90), 2)
    return image


LETTERS = {
    "1": [[(6, 0), (0, 80)]],
    "2": [[(0, 15), (20, 0), (42, 15), (0, 80), (46, 80)]],
    "4": [[(12, 0), (0, 50), (48, 50)], [(36, 10), (34, 80)]],
    "7": [[(0, 0), (48, 0), (18, 80)]],
    "F": [[(4, 5), (0, 35), (35, 40), (35, 70), (0, 80)], [(26, 0), (60, -2)]],  # a 5 with a loose bar
    "X": [[(0, 0), (48, 0), (18, 80)], [(8, 42), (24, 42)], [(42, 42), (58, 42)]],  # a 7 with a broken crossbar
    ".": [[(0, 76), (1, 76)]],
    ",": [[(8, 72), (7, 84), (0, 96)]],
    ";": [[(10, 68), (9, 86), (0, 104)]],  # a long comma
    "-": [[(0, 43), (32, 41)]],
    ":": [[(0, 28), (1, 28)], [(0, 74), (1, 74)]],
    "=": [[(0, 32), (32, 32)], [(0, 52), (32, 52)]],
    "'": [[(0, 6), (1, 6)]],
    " ": [[(70, 0)]],
}


def handwritten(text, spacing=20):
    """Black strokes on white, 80 pixels high."""
    image = Image.new("L", (120 + 80 * max(map(len, text.split("\n"))), 220 + 140 * text.count("\n")), 255)
    draw = ImageDraw.Draw(image)
    for row, line in enumerate(text.split("\n")):
        left = 60
        for letter in line:
            for stroke in LETTERS[letter] if letter != " " else ():
                points = [(left + x, 60 + 140 * row + y) for x, y in stroke]
                draw.line(points, 0, 6, "curve")
                for end in (points[0], points[-1]):
                    draw.circle(end, 3, 0)
            left += spacing + max(x for stroke in LETTERS[letter] for x, _ in stroke)
    return image
