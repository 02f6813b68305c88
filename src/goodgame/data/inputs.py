"""What a network's weights do not say about the data it learnt from, and that new samples have to agree with."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import load_mnist
from goodgame.data.pictures.handwriting import BOX_SHARE
from goodgame.engine.edits import reorder_inputs
from goodgame.engine.inputs import PictureInputs, Style
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples, as_floats
from goodgame.engine.scoring import score

LIKE_MNIST, STROKES, PHOTOS = "like MNIST", "strokes", "photos"
"""The manners of pictures: handwriting sized as MNIST's is, other strokes on black, and everything else."""
GLANCE = 256
SMALLEST_SIDE = 8
SMALLEST_BOX = 0.25


@dataclass(frozen=True)
class Origin:
    name: str = ""
    """The data set's, or empty if the rest is a guess."""
    picture: tuple[int, int] | None = None
    manner: str = LIKE_MNIST
    box: float = BOX_SHARE
    """The share of a picture's side that a character spans."""
    input_names: tuple[str, ...] = ()
    has_classes: bool = True
    """As against outputs that each have a value of their own."""

    @property
    def pictures(self) -> PictureInputs | None:
        return self.picture and PictureInputs(self.picture, Style(self.manner), self.box)

    @classmethod
    def of(cls, dataset: Dataset) -> "Origin":
        train = dataset.train
        return cls(dataset.name, train.picture, *_manner_and_box(train), dataset.input_names, train.targets is None)

    @classmethod
    def guessed(cls, network: Network) -> "Origin":
        """For a network that came without its data. One that cannot read MNIST has learnt other pictures."""
        side = math.isqrt(network.sizes[0])
        if side < SMALLEST_SIDE or side * side != network.sizes[0]:
            return cls(has_classes=network.output == "softmax" or network.classes[0] != "y1")
        digits = load_mnist().train.spread(GLANCE)
        fits = digits.picture == (side, side) and digits.can_mark(network)
        return cls("", (side, side), LIKE_MNIST if fits and score(network, digits).accuracy > 0.5 else STROKES)

    @classmethod
    def stated(cls, fields: Any, inputs: int) -> "Origin | None":
        """From a file's JSON, if that has one and it suits a network of so many inputs."""
        if not fields:
            return None
        picture = (abs(int(fields["picture"][0])), abs(int(fields["picture"][1]))) if fields["picture"] else None
        names = tuple(map(str, fields["input_names"]))
        box = min(1.0, max(SMALLEST_BOX, float(fields["box"])))
        origin = cls(str(fields["name"]), picture, str(fields["manner"]), box, names, bool(fields["has_classes"]))
        return origin if (math.prod(picture) if picture else len(names)) == inputs else None


def matched(dataset: Dataset, network: Network, origin: Origin | None) -> Dataset:
    """The same data in the network's terms: its order of columns, its spelling of classes, its number of outputs."""
    if network.sizes[-1] == 2:
        dataset = dataset.with_two_classes()
    given, spelt = dataset.train.classes, {name.casefold(): name for name in network.classes}
    classes = tuple(name if name in network.classes else spelt.get(name.casefold(), name) for name in given)
    # As in a file, `A` and `a` are two classes.
    if classes != given and len(set(classes)) == len(classes) and max(map(len, classes)) > 2:
        dataset = dataset.changed(lambda part: replace(part, classes=classes))
    names = origin.input_names if origin else ()
    if names != dataset.input_names and sorted(set(names)) == sorted(dataset.input_names):
        order = [dataset.input_names.index(name) for name in names]
        dataset = dataset.changed(lambda part: replace(part, inputs=as_floats(part.inputs).take(order, axis=1)))
        return replace(dataset, input_names=names)
    return dataset


def _manner_and_box(samples: Samples) -> tuple[str, float]:
    if samples.picture is None:
        return PHOTOS, BOX_SHARE
    pictures, side = as_floats(samples.spread(GLANCE).inputs).reshape(-1, *samples.picture), min(samples.picture)
    if (pictures < 1 / 8).mean() < (0.65 if side > 16 else 0.45):  # strokes fill more of a tiny picture
        return PHOTOS, BOX_SHARE
    lengths = np.maximum(*((pictures > 0.5).any(axis=axis).sum(axis=1) for axis in (1, 2)))
    box = min(1.0, max(SMALLEST_BOX, float(np.median(lengths)) / side))
    return (LIKE_MNIST, BOX_SHARE) if 0.6 < box <= 0.75 else (STROKES, box)


def fitted_to(dataset: Dataset, learner: Learner, origin: Origin | None) -> Learner:
    """The same network with its inputs in this table's order of columns, for where the data has to stay as it is."""
    names = origin.input_names if origin else ()
    if names == dataset.input_names or sorted(set(names)) != sorted(dataset.input_names):
        return learner
    return reorder_inputs(learner, [names.index(name) for name in dataset.input_names])
