"""Write a network file in the format that OUT's suffix names."""

import argparse
from pathlib import Path

from goodgame import formats
from goodgame.api.model import load
from goodgame.cli import output
from goodgame.cli.data_flags import add_assumptions, add_data, chosen_data
from goodgame.files.sources import refuse_to_overwrite
from goodgame.session.commands import files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="IN", help="a network file of any kind that goodgame reads")
    parser.add_argument("out", type=Path, metavar="OUT", help=f"a name ending in {', '.join(formats.WRITABLE)}")
    add_data(parser)
    add_assumptions(parser)


def run(arguments: argparse.Namespace) -> None:
    refuse_to_overwrite(arguments.out, [arguments.source, arguments.data])
    files.check_output(arguments.out)
    model = load(arguments.source, **chosen_data(arguments), assume=dict(arguments.assume))
    output.tell((*model.notes, *model.save(arguments.out)))
    output.print_text(f"Wrote {model.shape} to {arguments.out}")
