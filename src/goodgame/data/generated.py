"""Generated digits, in forms that MNIST lacks: a 1 with an upstroke, a crossed 7, a curled 9, printed digits and more.

`scripts/generate_digits.py` draws them. They ship as one picture, in whose rows 0 to 9 follow each other over and over.
"""

import zlib
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from goodgame.data.dataset import Dataset
from goodgame.data.home import unpacked_once
from goodgame.data.mnist import DIGITS, PICTURE
from goodgame.engine.arrays import Pixels, read_only
from goodgame.engine.inputs import PictureInputs, Style
from goodgame.engine.samples import Samples
from goodgame.engine.settings import Settings

SHEET = Path(__file__).with_name("generated_digits.png")
COLUMNS = 100


@cache
def generated_digits() -> Samples:
    """10,000 generated digits, prepared as MNIST's are."""
    pixels = unpacked_once(f"generated-{zlib.crc32(SHEET.read_bytes()):08x}", _cut_up_sheet)
    labels = np.arange(len(pixels), dtype=np.int32) % len(DIGITS)
    return Samples(read_only(pixels), labels, DIGITS, PICTURE, description=PictureInputs(PICTURE))


def takes_generated(dataset: Dataset) -> bool:
    """Whether generated digits belong with this data: it has digits, at MNIST's size and in its manner."""
    about = dataset.train.description
    is_like_mnist = isinstance(about, PictureInputs) and (about.size, about.style) == (PICTURE, Style.LIKE_MNIST)
    return is_like_mnist and not set(DIGITS).isdisjoint(dataset.train.classes)


def generated_for(dataset: Dataset, settings: Settings) -> Samples | None:
    """The generated digits, if a run on this data with these settings mixes them in."""
    return generated_digits() if settings.generated_share and takes_generated(dataset) else None


def _cut_up_sheet() -> Pixels:
    height, width = PICTURE
    with Image.open(SHEET) as sheet:
        return np.asarray(sheet).reshape(-1, height, COLUMNS, width).swapaxes(1, 2).reshape(-1, height * width)
