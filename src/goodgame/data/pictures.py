"""Picture files: reading handwriting and samples from them, and writing PNGs."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from goodgame.data.handwriting import is_normalised, normalise, resize
from goodgame.data.paper import find_ink
from goodgame.engine.arrays import Pixels
from goodgame.engine.errors import GoodgameError

PICTURE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".bmp", ".gif", ".pgm", ".tif", ".tiff", ".webp"})


def read_ink(source: Path | bytes) -> Pixels:
    image = _decoded(source)
    image.thumbnail((256, 256))
    ink = find_ink(np.asarray(image, np.float32)[None] / 255)
    if not ink.any():
        raise GoodgameError("The picture is blank.")
    return np.rint(ink * 255).astype(np.uint8)


def read_sample(source: Path | bytes, picture: tuple[int, int], normalised: bool = True) -> Pixels:
    ink = read_ink(source)
    return (normalise if normalised and not is_normalised(ink) else resize)(ink, picture).ravel()


def read_grey(source: Path | bytes, picture: tuple[int, int]) -> Pixels:
    return np.asarray(_decoded(source).resize(picture[::-1])).ravel()


def png_bytes(image: Pixels) -> bytes:
    file = io.BytesIO()
    Image.fromarray(image).save(file, "PNG")
    return file.getvalue()


def _decoded(source: Path | bytes) -> Image.Image:
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(source) if isinstance(source, bytes) else source) as image,
        ):
            return ImageOps.exif_transpose(image).convert("L")
    except (OSError, UnidentifiedImageError) as error:
        raise GoodgameError(f"{getattr(source, 'name', 'That')} is not a picture.") from error
