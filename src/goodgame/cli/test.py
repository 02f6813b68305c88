"""Score a network file on a test set. Data without a test part is scored whole, unless it was trained on."""

import argparse
from pathlib import Path

from goodgame.api.model import load
from goodgame.cli import flags, output
from goodgame.cli.data_flags import add_data, chosen_data


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a network file of any kind that goodgame reads")
    add_data(parser)
    flags.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    model = load(arguments.file, **chosen_data(arguments))
    score = model.test()
    output.tell(model.notes)
    if arguments.json:
        output.print_json(output.scored(model, score))
    else:
        output.print_text(output.score_line(model, score))
