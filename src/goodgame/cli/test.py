"""Score a network file on a test set. Data without a test part is scored whole."""

import argparse
from pathlib import Path

from goodgame.api.model import load
from goodgame.cli import flags, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a network file of any kind that goodgame reads")
    flags.add_data(parser)
    flags.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    model = load(arguments.file, arguments.data)
    score = model.test()
    output.tell(model.notes)
    if model.data.test is None and model.data.name == model.origin.name:
        output.tell([f"{model.data.name} is scored whole, including the samples that the network was trained on."])
    if arguments.json:
        output.print_json(output.scored(model, score))
    else:
        output.print_text(output.score_line(model, score))
