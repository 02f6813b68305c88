"""Making samples and data sets agree with a network's description of its inputs."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from goodgame.data.dataset import Dataset, filled
from goodgame.data.mnist import PICTURE, is_mnist, load_mnist
from goodgame.data.pictures.files import DARKEST_PAPER, BlankPictureError, read_sample
from goodgame.data.pictures.folders import pictures_in
from goodgame.data.pictures.morphology import border_of
from goodgame.data.pixels import as_pixels
from goodgame.data.reading import read_dataset
from goodgame.data.tables.encoding import numbered_inputs
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.edits import reorder_inputs
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Inputs, PictureInputs, Style, TableInputs
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples, as_floats
from goodgame.engine.scoring import score
from goodgame.files.names import folded

JUDGED_DIGITS = 256
SMALLEST_SIDE = 8
USUAL_RANGES = ((0, 1), (0, 16), (0, 255))


class GuessedPictures(PictureInputs):
    """The inputs of a network of which nothing is known but that their number is a square."""


def guessed_inputs(network: Network) -> Inputs:
    """For a network whose file does not describe its inputs. A square number of them is taken to be a picture."""
    side = math.isqrt(network.sizes[0])
    if side < SMALLEST_SIDE or side * side != network.sizes[0]:
        return numbered_inputs(network.sizes[0])
    return PictureInputs(PICTURE) if reads_mnist(network) else GuessedPictures((side, side), Style.STROKES)


def reads_mnist(network: Network) -> bool:
    digits = load_mnist().train.spread(JUDGED_DIGITS)
    fits = network.sizes[0] == math.prod(PICTURE) and network.task.has_classes and digits.can_mark(network)
    return fits and score(network, digits).accuracy > 0.5


def picture_rows(values: NDArray[Any], inputs: PictureInputs, normalised: bool = True) -> Pixels | Floats:
    """Rows of pixel values, in any usual range, as the network's inputs."""
    if not len(values):
        return np.empty((0, inputs.count), np.uint8)
    if isinstance(inputs, GuessedPictures) and not (values.min() >= 0 and 16 < values.max() <= 255):
        return values.astype(np.float32)  # they are not bytes, so the network gets them as it did in its own program
    (pixels,), found, _ = as_pixels([values], inputs.size, inputs)
    _check_range(values, found, inputs)
    rows = _prepared(pixels, found, inputs, normalised)
    if rows is pixels and (found.black, found.white) == (0, 1) and inputs.white == 255:
        return np.asarray(values.clip(0, 1), np.float32)  # fractions are what the network takes, so none is rounded
    return rows


def matched(dataset: Dataset, network: Network, inputs: Inputs) -> Dataset:
    """The same data in the network's terms: its pictures or its order of columns, and its spelling of classes."""
    if is_mnist(dataset):
        return dataset
    dataset = read_again_for(dataset, inputs)
    if network.sizes[-1] == 2 and network.task.has_classes:
        dataset = dataset.with_two_classes()
    given, spelt = dataset.train.classes, {name.casefold(): name for name in network.classes}
    classes = tuple(name if name in network.classes else spelt.get(name.casefold(), name) for name in given)
    # As in a file, `A` and `a` are two classes.
    if classes != given and len(set(classes)) == len(classes) and max(map(len, classes)) > 2:
        dataset = dataset.changed(lambda part: replace(part, classes=classes))
    if isinstance(inputs, PictureInputs):
        dataset = dataset.changed(lambda part: with_pictures_like(inputs, part))
    elif _is_titled(inputs) and _is_titled(dataset.train.description) and inputs != dataset.train.description:
        dataset = _with_columns_of(inputs, dataset)
    return replace(dataset, to_predict=dataset.to_predict and matched(dataset.to_predict, network, inputs))


def read_again_for(dataset: Dataset, inputs: Inputs | None) -> Dataset:
    """Pictures that were read in another way than this network needs are read again from their files."""
    found, path = dataset.train.description, Path(dataset.source)
    if not (isinstance(inputs, PictureInputs) and isinstance(found, PictureInputs) and dataset.source):
        return dataset
    if path.is_dir():
        differs = (found.size, found.style) != (inputs.size, inputs.style) and bool(pictures_in(path))
    else:  # values from 0 to 15 are stretched for one network, and not for another
        differs = path.is_file() and found.size == inputs.size and (found.white, inputs.white) == (16, 255)
    if not differs:
        return dataset
    again = read_dataset(path, replace(dataset.request, inputs=inputs, classes=dataset.train.classes))
    return again.split() if dataset.was_split else again


def fitted_to(dataset: Dataset, learner: Learner) -> Learner:
    """The same network with its inputs in this table's order of columns, for where the data has to stay as it is."""
    own, given = learner.network.inputs, dataset.train.description
    if not isinstance(own, TableInputs) or not isinstance(given, TableInputs):
        return learner
    names, wanted = ([folded(name) for name in each.names] for each in (own, given))
    if names == wanted or sorted(set(names)) != sorted(wanted):
        return learner
    places = {name: place for place, name in enumerate(names)}
    learner = reorder_inputs(learner, [places[name] for name in wanted])
    return replace(learner, network=replace(learner.network, inputs=given))


def _check_range(values: NDArray[Any], found: PictureInputs, inputs: PictureInputs) -> None:
    """A data set in an unknown range is stretched from black to white. For a few samples, that is not safe."""
    span, own, high = (found.black, found.white), (inputs.black, inputs.white), values.max()
    is_faint = span == (0, 255) and 1 < high < 8 and values.dtype.kind == "f"  # more likely fractions gone astray
    is_standardised = inputs.style is Style.LIKE_MNIST and found.black < 0 and np.mean(values == found.black) > 0.5
    is_known = span in (*USUAL_RANGES, own) or found.black > found.white or is_standardised
    if is_faint or not is_known or high < min(0, *own):
        also = "" if own in USUAL_RANGES else f", or from {min(own):g} to {max(own):g}"
        raise GoodgameError(
            f"Pixels must run from 0 to 1, or from 0 to 255{also}. These run from {values.min():g} to {high:g}."
        )


def _is_titled(inputs: Inputs | None) -> bool:
    return isinstance(inputs, TableInputs) and inputs.names != numbered_inputs(inputs.count).names


def _with_columns_of(inputs: TableInputs, dataset: Dataset) -> Dataset:
    """Missing values get the network's fills, and a word that this table never uses is an input of 0."""
    places = {folded(name): place for place, name in enumerate(dataset.input_names)}
    found = [[folded(name) in places for name in column.input_names] for column in inputs.columns]
    if missing := [column.title for column, names in zip(inputs.columns, found, strict=True) if not any(names)]:
        raise GoodgameError(f"{dataset.name} has no input column “{missing[0]}”, which the network takes.")
    order = [places.get(folded(name), -1) for name in inputs.names]

    def reordered(values: NDArray[Any]) -> NDArray[Any]:
        return np.pad(values, [(0, 0), (0, 1)]).take(order, axis=1)

    changed = dataset.changed(lambda part: replace(part, inputs=reordered(as_floats(part.inputs)), description=inputs))
    train, gaps = changed.train, None if dataset.gaps is None else reordered(dataset.gaps)
    if gaps is not None:
        train = replace(train, inputs=filled(np.where(gaps, np.float32(np.nan), train.inputs), inputs))
    request = replace(dataset.request, inputs=inputs)  # so that a split keeps these fills
    return replace(changed, train=train, gaps=gaps, input_names=inputs.names, request=request)


def with_pictures_like(inputs: PictureInputs, samples: Samples) -> Samples:
    """The same samples, made like the pictures that `inputs` describes."""
    found = samples.description
    if not isinstance(found, PictureInputs):
        return samples
    pixels = np.asarray(samples.inputs, np.uint8)
    if (found.black, found.white) == (0, 255) != (inputs.black, inputs.white):  # they still are the file's own values
        (pixels,), found, _ = as_pixels([pixels], found.size, inputs)
    return replace(samples, inputs=_prepared(pixels, found, inputs), picture=inputs.size, description=inputs)


def _prepared(pixels: Pixels, found: PictureInputs, inputs: PictureInputs, normalised: bool = True) -> Pixels:
    """Rows of another size, or of handwriting on paper, are read as picture files of the same pixels would be."""
    was_inverted = found.black > found.white and inputs.black < inputs.white
    pictures = (~pixels if was_inverted else pixels).reshape(-1, *found.size)
    if found.size == inputs.size and inputs.style is Style.PHOTOS:
        return ~pixels if was_inverted else pixels
    if found.size != inputs.size or was_inverted:
        return np.array([_read(picture, inputs, normalised) for picture in pictures])
    if len(on_paper := np.flatnonzero((border_of(pictures) > DARKEST_PAPER).mean(axis=1) > 0.9)):
        pixels = pixels.copy()
        pixels[on_paper] = [_read(picture, inputs, normalised) for picture in pictures[on_paper]]
    return pixels


def _read(picture: Pixels, inputs: PictureInputs, normalised: bool) -> Pixels:
    try:
        return read_sample(Image.fromarray(picture), inputs, normalised)
    except BlankPictureError:
        return np.zeros(inputs.count, np.uint8)
