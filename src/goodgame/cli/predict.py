"""Read pictures, typed values or a data set with a network file."""

import argparse
from pathlib import Path

import numpy as np
from tqdm import tqdm

from goodgame.api.inputs import row_of, rows_of
from goodgame.api.model import load
from goodgame.cli import flags, output
from goodgame.data.tables import parse_values
from goodgame.engine.errors import GoodgameError
from goodgame.engine.samples import as_floats


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a network file of any kind that goodgame reads")
    parser.add_argument("images", nargs="*", metavar="IMAGE", help="pictures or photos of one character each")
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
    output.tell(model.notes)
    inputs, names = model.layers[0], [*arguments.images, *arguments.values]
    if names:
        pictures = tqdm(arguments.images, unit=" pictures", leave=False, disable=None, delay=0.5)
        rows = [as_floats(row_of(name, inputs, model.picture_shape, not arguments.raw)) for name in pictures]
        is_picture = model.picture_shape is not None
        rows += [as_floats(rows_of(parse_values(text, inputs), inputs, is_picture))[0] for text in arguments.values]
        predictions = model.predictions(np.array(rows))
    else:
        predictions = model.predictions(model.data.exam.inputs)
        names = [str(number + 1) for number in range(len(predictions))]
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
