"""Write a network file in the format that OUT's suffix names."""

import argparse

from goodgame import formats
from goodgame.api.model import load
from goodgame.cli import flags, output
from goodgame.files.sources import refuse_to_overwrite
from goodgame.session.commands import files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_network(parser, "IN")
    parser.add_argument("out", type=flags.path, metavar="OUT", help=f"a name ending in {', '.join(formats.WRITABLE)}")


def run(arguments: argparse.Namespace) -> None:
    refuse_to_overwrite(arguments.out, [arguments.file, arguments.data])
    files.check_output(arguments.out)
    model = load(**flags.chosen_network(arguments))
    output.tell((*model.notes, *model.save(arguments.out)))
    output.print_text(f"Wrote {model.shape} to {arguments.out}")
