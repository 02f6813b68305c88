"""Picture files: reading handwriting and samples from them, and writing PNGs."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from goodgame.data.mnist import PICTURE
from goodgame.data.pictures.handwriting import BOX_SHARE, is_normalised, normalise, resize, stretched
from goodgame.data.pictures.morphology import border_of, bounds, reduced
from goodgame.data.pictures.paper import find_ink
from goodgame.data.pictures.sheet import find_sheet
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import PictureInputs, Style

# Pillow tries these in order, and loads its other plugins only once it is past the first five. Formats that it
# reads by running another program, such as EPS, are left out.
_FORMATS = {
    "PNG": ".png",
    "JPEG": ".jpg .jpeg .jpe .jfif",
    "BMP": ".bmp",
    "GIF": ".gif",
    "PPM": ".pbm .pgm .ppm .pnm",
    "TIFF": ".tif .tiff",
    "WEBP": ".webp",
    "AVIF": ".avif",
    "JPEG2000": ".jp2",
    "ICO": ".ico",
    "PSD": ".psd",
    "QOI": ".qoi",
    "DIB": ".dib",
    "PCX": ".pcx",
    "TGA": ".tga",
}
PICTURE_SUFFIXES = frozenset(" ".join(_FORMATS.values()).split())
MAX_PIXELS = 120_000_000
DARKEST_PAPER = 64
"""Strokes on a background that is darker than this count as strokes on black."""
VIEW = 224
"""The longest side at which ink is looked for."""
DETAIL = 1000
"""Large pictures are reduced on reading, but to no less than this: enough to zoom in on a small character."""

Source = Path | bytes | Image.Image


class BlankPictureError(GoodgameError):
    """A picture with no handwriting in it."""


def prepare(image: Image.Image, inputs: PictureInputs, normalised: bool, name: str) -> tuple[Pixels, Pixels | None]:
    """A picture as one row of a network's inputs, and the ink that it was prepared from, if it needed preparing."""
    size = inputs.size
    if inputs.style is Style.PHOTOS or (inputs.style is Style.STROKES and image.size == size[::-1]):
        grey = np.array(image.convert("L").resize(size[::-1], Image.Resampling.BILINEAR))
        if inputs.style is Style.PHOTOS or np.median(border_of(grey)) < DARKEST_PAPER:
            return grey.ravel(), None
        if inputs.black > inputs.white:  # the pictures that it has learnt were on light paper too, and only inverted
            paper = max(1, float(np.quantile(grey, 0.75)))
            return np.rint(255 * (1 - grey.ravel() / paper).clip(0)).astype(np.uint8), None
    ready = ready_made(image)
    if ready is not None and ready.shape == size and inputs.style is Style.LIKE_MNIST:
        return ready.ravel(), None
    ink = _ink(image, name) if ready is None else ready
    return (normalise(ink, size, inputs.box) if normalised else resize(ink, size)).ravel(), ink


def read_sample(source: Source, inputs: PictureInputs, normalised: bool = True) -> Pixels:
    """A picture of one character as a row of inputs, made like the pictures that `inputs` describes."""
    return prepare(decode(source)[0], inputs, normalised, name_of(source))[0]


def png_bytes(image: Pixels) -> bytes:
    """A PNG file of a (height, width) grey or (height, width, 3) colour array."""
    file = io.BytesIO()
    Image.fromarray(image).save(file, "PNG")
    return file.getvalue()


def ready_made(image: Image.Image) -> Pixels | None:
    """The picture at MNIST's size, if it is a sample in MNIST's manner: enlarged or not, and either way round."""
    if image.width != image.height or image.width < BOX_SHARE * PICTURE[0]:
        return None
    grey = np.rint(stretched(np.asarray(image.convert("L"))[None], PICTURE)[0]).astype(np.uint8)
    return next((each for each in (grey, ~grey) if is_normalised(each)), None)


def _ink(image: Image.Image, name: str) -> Pixels:
    """The handwriting in a picture, as bright ink on black. A small character on a large page is zoomed in on."""
    image = find_sheet(image).cut_from(image)
    ink = find_ink(reduced(image, VIEW))
    if ink.any() and (close_up := _close_up(image, ink)):
        ink = find_ink(reduced(close_up, VIEW))
    if not ink.any():
        raise BlankPictureError(f"{name} is blank: no ink stands out from the background.")
    return np.rint(ink * 255).astype(np.uint8)


def decode(source: Source) -> tuple[Image.Image, tuple[int, int]]:
    """The picture upright, opaque, in 8-bit grey or RGB and reduced if it is large; and its full upright size."""
    if isinstance(source, Image.Image):
        upright = ImageOps.exif_transpose(source)
        return _plain(upright), upright.size
    name = name_of(source)
    too_large = GoodgameError(f"{name} is past the limit of {MAX_PIXELS // 10**6} megapixels. Crop or shrink it.")
    try:
        file = io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")
    except OSError as error:
        raise GoodgameError(f"{name} cannot be opened: {error.strerror}.") from error
    try:
        # Pillow warns of large sizes, which are limited here, and of faults in metadata that it reads past.
        with file, warnings.catch_warnings(action="ignore"):
            image: Image.Image = Image.open(file, formats=[*_FORMATS])
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            short, long = sorted(image.size)
            image.draft(None, (DETAIL, DETAIL))
            ImageOps.exif_transpose(image, in_place=True)
            return _plain(image), (long, short) if image.width > image.height else (short, long)
    except Image.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise GoodgameError(f"{name} is not a picture that goodgame can read. Save it as PNG or JPEG.") from error
    except GoodgameError, MemoryError:
        raise
    except Exception as error:  # each of Pillow's decoders has its own ways to fail
        raise GoodgameError(f"{name} is damaged or cut short. Save or copy it again.") from error


def _plain(image: Image.Image) -> Image.Image:
    return _opaque(_eight_bit(image).reduce(max(1, max(image.size) // (2 * DETAIL))))


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode == "F" or image.mode.startswith("I"):  # Pillow would clip these to 255, not scale them
        values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0).clip(0)
        brightest = float(values.max())
        values *= 255 / next((white for white in (1, 255, 65535) if brightest <= white), brightest)
        return Image.fromarray(np.rint(values).astype(np.uint8))
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _opaque(image: Image.Image) -> Image.Image:
    """Fill what is transparent with the paper's colour or, if only the ink is there, with its opposite."""
    if image.mode != "RGBA":
        return image
    alpha = image.getchannel("A")
    grey = image.convert("L")
    counts = np.array(grey.histogram(alpha.point([0] + [255] * 255)))
    visible, levels = counts.sum(), counts.cumsum()
    darkest, usual, lightest = np.searchsorted(levels, np.multiply([0.002, 0.5, 0.998], visible))
    is_paper = visible > image.width * image.height / 2 and lightest - darkest > 60 and alpha.getextrema()[1] == 255
    shade = int(usual) if is_paper else 255 if usual < 160 else 0
    backdrop = Image.new("RGB", image.size, (shade,) * 3)
    backdrop.paste(image, mask=alpha)
    return backdrop


def _close_up(image: Image.Image, ink: Floats) -> Image.Image | None:
    """The part of the picture round the ink, if that is a small part."""
    rows, columns = bounds(ink)
    length = max(rows.stop - rows.start, columns.stop - columns.start)
    if length > max(ink.shape) / 3 or max(image.size) <= VIEW / 2:
        return None
    margin, scale = length / 2 + 2, max(image.size) / max(ink.shape)
    box = np.array([columns.start - margin, rows.start - margin, columns.stop + margin, rows.stop + margin])
    left, top, right, bottom = np.clip(box * scale, 0, image.size * 2)
    return image.crop((left, top, right, bottom))


def name_of(source: Source) -> str:
    return source.name if isinstance(source, Path) else "The picture"
