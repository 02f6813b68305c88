"""Write a network file in the format that OUT's suffix names."""

import argparse
from pathlib import Path

from goodgame import formats
from goodgame.api.model import load
from goodgame.cli import flags, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="IN", help="a network file of any kind that goodgame reads")
    parser.add_argument("target", type=Path, metavar="OUT", help=f"a name ending in {', '.join(formats.WRITABLE)}")
    flags.add_data(parser)


def run(arguments: argparse.Namespace) -> None:
    formats.check_output(arguments.target)
    model = load(arguments.source, arguments.data)
    output.tell((*model.notes, *model.save(arguments.target)))
    output.print_text(f"Wrote {model.learner.network.layout} to {arguments.target}")
