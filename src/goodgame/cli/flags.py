"""Reading the command line, and the flags that several commands have. The window's start needs no NumPy for it."""

import argparse
import glob
import os
import re
from pathlib import Path
from typing import Any, NoReturn

from goodgame.engine.errors import GoodgameError


class UsageError(GoodgameError):
    """The words on the command line make no sense."""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")

    def parse_command(self, words: list[str]) -> argparse.Namespace:
        """Flags and files may come in any order. The error for a stray word says what may have been meant."""
        self._negative_number_matcher = re.compile(r"-\.?[0-9]")  # or `--values -1,1` would pass for two flags
        arguments, strays = self.parse_known_intermixed_args(words)
        if strays:
            self.error(f"unrecognized arguments: {' '.join(strays)}{self._advice(strays[0])}")
        return arguments

    def _advice(self, stray: str) -> str:
        from difflib import get_close_matches  # only a mistake needs it

        if stray.startswith("--"):
            near = get_close_matches(stray.partition("=")[0], self._option_string_actions, n=1, cutoff=0.8)
            return f". Did you mean {near[0]}?" if near else ""
        return ". If it is a data set, put --data before it" if os.path.lexists(stray) else ""


def path(text: str) -> Path:
    """Not every shell expands `~`. An empty name, as from a variable that is not set, would mean the whole folder."""
    if not text:
        raise argparse.ArgumentTypeError("the name is empty")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser fails on a name such as ~draft.csv)


class Files(argparse.Action):
    """File names, in which `*` and `?` are expanded, since the shells of Windows leave that to each program."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, names: Any, *_: Any) -> None:
        setattr(namespace, self.dest, [type(name)(match) for name in names for match in _matches(str(name))])


def _matches(name: str) -> list[str]:
    """A name that matches nothing is kept, so that the error can quote it."""
    if not set(name) & set("*?") or os.path.lexists(name):
        return [name]
    return sorted(glob.glob(name.replace("[", "[[]"))) or [name]  # noqa: PTH207 (Path.glob takes no absolute pattern)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_data(parser: argparse.ArgumentParser) -> None:
    about = "a data file or folder, xor or parity (default: MNIST)"
    parser.add_argument("--data", type=path, metavar="PATH", help=about)
    for flag, text in (("--target", "a table's answer columns"), ("--ignore", "a table's columns to leave out")):
        parser.add_argument(flag, action="append", metavar="COLUMN[,COLUMN]", help=f"{text}, by title or number from 1")


def add_network(parser: argparse.ArgumentParser, name: str = "FILE") -> None:
    """A network file, its data, and corrections of what is inferred about it."""
    parser.add_argument("file", type=path, metavar=name, help="a network file of any kind that goodgame reads")
    add_data(parser)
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


def chosen_network(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `goodgame.load`."""
    return {"path": arguments.file, "assume": dict(arguments.assume), **chosen_data(arguments)}
