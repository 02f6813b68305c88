"""The MNIST digits that ship with goodgame."""

import gzip
from functools import cache
from pathlib import Path

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.home import unpacked_once
from goodgame.engine.arrays import Pixels
from goodgame.engine.inputs import PictureInputs
from goodgame.engine.samples import Samples

DIGITS = tuple("0123456789")
PICTURE = (28, 28)
MNIST_NAME = "MNIST"


@cache
def load_mnist() -> Dataset:
    """60,000 training digits and 10,000 test digits."""
    return Dataset(MNIST_NAME, _samples("train", held_out=False), _samples("t10k", held_out=True))


def is_mnist(dataset: Dataset) -> bool:
    """Work on other data should not have to unpack the digits to learn that it is not MNIST."""
    return dataset.name == MNIST_NAME and dataset is load_mnist()


def _samples(part: str, held_out: bool) -> Samples:
    labels = _unpack(f"{part}-labels-idx1-ubyte.gz", 8)
    name = f"{part}-images-idx3-ubyte.gz"
    pixels = unpacked_once(name, lambda: _unpack(name, 16)).reshape(len(labels), -1)
    return Samples(
        pixels, labels.astype(np.int32), DIGITS, PICTURE, held_out=held_out, description=PictureInputs(PICTURE)
    )


def _unpack(name: str, header: int) -> Pixels:
    in_wheel = Path(__file__).parent / "mnist_files"
    folder = in_wheel if in_wheel.is_dir() else Path(__file__).parents[3] / "data" / "mnist"
    return np.frombuffer(gzip.decompress((folder / name).read_bytes()), np.uint8, offset=header)
