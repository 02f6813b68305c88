"""Photos of pages whose text is known, composed from MNIST's training digits."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from tests.pages import strokes


@dataclass(frozen=True)
class Scene:
    rows: int = 5
    columns: int = 8
    height: int = 60
    """Of a digit, in pixels."""
    spacing: tuple = (0.25, 0.6)
    """The least and the most paper between neighbours, in heights."""
    leading: float = 1.7
    thin: bool = True
    pen: tuple = (35, 40, 90)
    paper: tuple = (232, 228, 218)
    lines: tuple | None = None
    squared: bool = False
    boxed: bool = False
    spiral: bool = False
    specks: int = 0
    touching: float = 0.0
    broken: float = 0.0
    spaces: float = 0.0
    margin: float = 2.0
    table: float = 0.0
    tilt: float = 0.0
    perspective: float = 0.0
    bend: float = 0.0
    shadow: float = 0.0
    noise: float = 3.0


BLUE = (150, 175, 215)
SCENES = {
    "plain": Scene(),
    "one number": Scene(1, 5, 150, (0.12, 0.5), margin=0.7),
    "two digits": Scene(1, 2, 200, (0.12, 1), margin=0.5, thin=False),
    "one digit": Scene(1, 1, 150, lines=BLUE, shadow=0.4),
    "a column": Scene(4, 1, 100),
    "cropped close": Scene(1, 6, 50, (0.12, 0.4), leading=1.1, margin=0, thin=False),
    "numbers with gaps": Scene(4, 10, spacing=(0.12, 0.3), spaces=0.25),
    "marker": Scene(thin=False, pen=(20, 20, 20)),
    "pencil in shadow": Scene(pen=(150, 148, 145), shadow=0.5, noise=4),
    "chalk": Scene(pen=(225, 225, 215), paper=(45, 70, 55), shadow=0.3, noise=6),
    "small": Scene(6, 12, 20, thin=False),
    "ruled": Scene(lines=BLUE, tilt=4, shadow=0.3),
    "ruled in black, bent": Scene(lines=(50, 50, 60), tilt=2, bend=0.15),
    "squared": Scene(lines=BLUE, squared=True, tilt=3, perspective=0.04, shadow=0.3),
    "in boxes": Scene(3, 6, boxed=True, spacing=(1.2, 1.3), leading=2.2),
    "spiral pad": Scene(lines=BLUE, spiral=True, margin=3.5, pen=(110, 110, 115)),
    "specks": Scene(margin=0.8, specks=120),
    "tilted": Scene(tilt=10, leading=1.5),
    "on a table": Scene(table=0.15, tilt=6, perspective=0.08, shadow=0.3),
    "partly on a table": Scene(table=0.02, tilt=8, perspective=0.05, margin=3, lines=BLUE),
    "a touching pair": Scene(1, 2, 120, touching=1, margin=1),
    "broken strokes": Scene(broken=0.5),
    "touching pairs": Scene(touching=0.15),
    "phone photo": Scene(10, 10, 130, (0.5, 1), lines=BLUE, table=0.1, tilt=3, perspective=0.05, shadow=0.4),
}


def compose(scene, samples, random):
    """A JPEG file of the scene, its text, and the indices of the samples in it."""
    chosen = random.integers(len(samples), size=(scene.rows, scene.columns))
    unit, margin = scene.height, round(scene.margin * scene.height)
    ink = Image.new("L", (3 * unit * scene.columns + 2 * margin, round(unit * scene.leading * scene.rows) + 2 * margin))
    text, right = "", 0
    for row, indices in enumerate(chosen):
        x, has_touched = margin, True
        for place, index in enumerate(indices):
            digit = _digit(samples.inputs[index], scene, random)
            y = margin + round(unit * scene.leading * (row + 0.5 + random.uniform(-0.03, 0.03)) - digit.height / 2)
            has_touched = not has_touched and random.random() < scene.touching
            if has_touched:
                start = x
                while (
                    x > start - unit // 6
                    and not np.asarray(
                        ImageChops.darker(ink.crop((x, y, x + digit.width, y + digit.height)), digit)
                    ).any()
                ):
                    x -= 1
                x = max(x - 1, start - unit // 6)  # neighbours touch, but one is not written inside the other
            elif place:
                is_space = place > 1 and text[-2] != " " and random.random() < scene.spaces
                x += round(unit * (1.4 if is_space else random.uniform(*scene.spacing)))
                text += " " * is_space
            ink.paste(255, (x, y), digit)
            if scene.boxed:
                box = np.add([x + digit.width / 2, y + digit.height / 2] * 2, np.multiply([-1, -1, 1, 1], 0.72 * unit))
                ImageDraw.Draw(ink).rectangle(box.tolist(), outline=255, width=2)
            x, text = x + digit.width, text + samples.classes[samples.labels[index]]
        text, right = text + "\n", max(right, x)
    file = io.BytesIO()
    _photographed(_sheet(ink.crop((0, 0, right + margin, ink.height)), scene, random), scene, random).save(file, "JPEG")
    return file.getvalue(), text.strip(), chosen.ravel()


def _digit(sample, scene, random):
    side = round(1.4 * scene.height * random.uniform(0.88, 1.08))
    ink = strokes(sample, side, max(2, side // 25) if scene.thin else None)
    if random.random() < scene.broken:
        cut, gap = round(side * random.uniform(0.35, 0.65)), max(2, side // 25)
        (ink if random.random() < 0.7 else ink.T)[cut : cut + gap] = 0
    image = Image.fromarray((255 * ink).astype(np.uint8))
    return image.crop(image.getbbox())


def _sheet(ink, scene, random):
    sheet, unit = Image.new("RGB", ink.size, scene.paper), scene.height
    draw, thickness = ImageDraw.Draw(sheet), max(1, unit // 30)
    if scene.lines:
        pitch = unit * scene.leading / (2 if scene.squared else 1)
        for at in np.arange((scene.margin + scene.leading / 2 + 0.42) * unit % pitch, max(ink.size), pitch):
            draw.line([(0, at), (ink.width, at)], scene.lines, thickness)
            if scene.squared:
                draw.line([(at, 0), (at, ink.height)], scene.lines, thickness)
    if scene.spiral:
        for y in range(unit // 2, ink.height, unit * 2 // 3):
            draw.circle((unit, y), unit / 6, (30, 30, 30))
            draw.line([(0, y + unit / 5), (unit, y)], (60, 60, 60), unit // 12)
    for x, y in random.random((scene.specks, 2)) * ink.size:
        draw.circle((x, y), unit / 40, scene.pen)
    sheet.paste(scene.pen, mask=ink)
    return sheet


def _photographed(sheet, scene, random):
    size, around = np.array(sheet.size), (95, 65, 40) if scene.table else scene.paper
    if scene.bend:
        drops = np.rint(scene.bend * scene.height * np.sin(np.linspace(0, 4, sheet.width))).astype(int)
        columns = zip(np.asarray(sheet).swapaxes(0, 1), drops, strict=True)
        sheet = Image.fromarray(np.stack([np.roll(column, drop, 0) for column, drop in columns], 1))
    angle = np.radians(scene.tilt * random.choice([-1, 1]))
    corners = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)]) * (1 + 2 * scene.table) * size / 2
    corners *= 1 + random.uniform(-1, 1, (4, 2)) * scene.perspective
    corners = corners @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]] + size / 2
    photo = sheet.transform(
        tuple(np.rint(size * (1 + 2 * scene.table)).astype(int)),
        Image.Transform.QUAD,
        corners.ravel().tolist(),
        Image.Resampling.BILINEAR,
        fillcolor=around,
    )
    values = np.asarray(photo.filter(ImageFilter.GaussianBlur(0.6)), np.float32)
    y, x = np.ogrid[-1 : 1 : photo.height * 1j, -1 : 1 : photo.width * 1j]
    turn = random.uniform(0, 2 * np.pi)
    shade = np.clip((x * np.cos(turn) + y * np.sin(turn)) * random.choice([0.7, 4, 20]) + 0.3, 0, 1)
    values *= (1 - scene.shadow * shade)[..., None]
    values += scene.noise * random.standard_normal((*values.shape[:2], 1), np.float32)
    return Image.fromarray(values.clip(0, 255).astype(np.uint8))
