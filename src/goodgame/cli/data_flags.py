"""The flags that choose the data. They are apart from the others so that the window can start without NumPy."""

import argparse
from pathlib import Path
from typing import Any


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data", type=Path, metavar="PATH", help="a data file or folder, xor or parity (default: MNIST)"
    )
    for flag, text in (("--target", "a table's answer columns"), ("--ignore", "a table's columns to leave out")):
        parser.add_argument(flag, action="append", metavar="COLUMN[,COLUMN]", help=f"{text}, by title or number from 1")


def add_assumptions(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--assume",
        action="append",
        default=[],
        type=lambda text: text.partition("=")[::2],
        metavar="TOPIC=CHOICE",
        help="correct what is inferred: layers, activations, scaling, picture, batch_norm or flattening",
    )


def chosen_data(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords `data`, `target` and `ignore` for the API."""
    return {name: getattr(arguments, name) for name in ("data", "target", "ignore")}
