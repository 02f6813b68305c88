"""The MNIST digits that ship with goodgame."""

import contextlib
import gzip
import io
from functools import cache
from pathlib import Path

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.home import home_folder
from goodgame.engine.arrays import Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import PictureInputs
from goodgame.engine.samples import Samples
from goodgame.files.atomic import write_atomically

DIGITS = tuple("0123456789")
PICTURE = (28, 28)


@cache
def load_mnist() -> Dataset:
    """60,000 training digits and 10,000 test digits."""
    return Dataset("MNIST", _samples("train", held_out=False), _samples("t10k", held_out=True))


def _samples(part: str, held_out: bool) -> Samples:
    labels = _unpack(f"{part}-labels-idx1-ubyte.gz", 8)
    pixels = _mapped(f"{part}-images-idx3-ubyte.gz").reshape(len(labels), -1)
    return Samples(
        pixels, labels.astype(np.int32), DIGITS, PICTURE, held_out=held_out, description=PictureInputs(PICTURE)
    )


def _mapped(name: str) -> Pixels:
    """The file is unpacked once and then memory-mapped, so that starts are quick and processes share one copy."""
    unpacked = home_folder() / "cache" / f"{name}.npy"
    with contextlib.suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(unpacked, mmap_mode="r"))
    pixels = _unpack(name, 16)
    with contextlib.suppress(OSError, GoodgameError):  # the cache only saves time
        unpacked.parent.mkdir(parents=True, exist_ok=True)
        np.save(content := io.BytesIO(), pixels)
        write_atomically(unpacked, content.getvalue())
    return pixels


def _unpack(name: str, header: int) -> Pixels:
    in_wheel = Path(__file__).parent / "mnist_files"
    folder = in_wheel if in_wheel.is_dir() else Path(__file__).parents[3] / "data" / "mnist"
    return np.frombuffer(gzip.decompress((folder / name).read_bytes()), np.uint8, offset=header)
