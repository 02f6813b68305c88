"""Read pictures, typed values or a data set with a network file."""

import argparse
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from tqdm import tqdm

from goodgame.api.inputs import row_of
from goodgame.api.model import Model, load
from goodgame.cli import flags, output
from goodgame.data.inputs import matched
from goodgame.data.pictures.folders import pictures_in
from goodgame.data.reading import DATA_SUFFIXES
from goodgame.data.tables.rows import parse_values
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.samples import as_floats
from goodgame.files.pool import shared_map


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a network file of any kind that goodgame reads")
    parser.add_argument(
        "images", nargs="*", metavar="IMAGE", help="pictures or photos of one character each, or folders of them"
    )
    parser.add_argument(
        "--values", action="append", default=[], metavar="1,0", help="one sample's inputs; may be repeated"
    )
    parser.add_argument("--raw", action="store_true", help="only resize pictures; do not size and centre the ink")
    flags.add_data(parser)
    flags.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    if not (arguments.images or arguments.values or arguments.data):
        raise GoodgameError("Give something to read: pictures, --values 1,0 or --data PATH.")
    model = load(arguments.file, arguments.data)
    names = [*chain.from_iterable(map(_pictures, arguments.images))]
    if names or arguments.values:
        pictures = _read(model, names, not arguments.raw)
        rows = list(tqdm(pictures, total=len(names), unit=" pictures", leave=False, disable=None, delay=0.5))
        rows += [model.inputs_of(_values(model, text)) for text in arguments.values]
        names += arguments.values
        output.tell(model.notes)
        predictions = model.predictions(np.array(list(map(as_floats, rows))))
    else:
        data = matched(model.data.to_predict or model.data, model.learner.network, model.origin)
        output.tell(dict.fromkeys((*model.notes, *data.notes)))
        predictions = model.predictions(data.exam.inputs)
        names = list(data.exam_names or map(str, range(1, len(predictions) + 1)))
    if arguments.json:
        listed = [
            {"input": name, "label": each.label, "probabilities": each.probabilities.tolist()}
            for name, each in zip(names, predictions, strict=True)
        ]
        output.print_json({"predictions": listed, "classes": list(model.classes)})
        return
    for name, each in zip(names, predictions, strict=True):
        is_class = each.label in model.classes and len(model.classes) > 1
        detail = (
            f"{each.probabilities.max():.1%}" if is_class else ", ".join(f"{value:.5f}" for value in each.probabilities)
        )
        output.print_text(f"{name}: {each.label} ({detail})")


def _pictures(name: str) -> list[str]:
    if not Path(name).is_dir():
        if name.lower().endswith(DATA_SUFFIXES):
            raise GoodgameError(f"{name} is a data set, not a picture. Put --data before it.")
        return [name]
    if not (files := pictures_in(Path(name))):
        raise GoodgameError(f"{name} holds no pictures. If it holds a data set, put --data before it.")
    return list(map(str, files))


def _read(model: Model, names: list[str], normalise: bool) -> Iterator[Pixels | Floats]:
    read = partial(
        row_of, inputs=model.layers[0], picture=model.picture_shape, normalise=normalise, origin=model.origin
    )
    return shared_map(read, names)


def _values(model: Model, text: str) -> Floats:
    try:
        return parse_values(text, model.layers[0])
    except GoodgameError as error:
        if names := model.origin.input_names:
            raise GoodgameError(f"{error} Its inputs are {', '.join(names)[:300]}.") from error
        raise
