"""Draw one of the window's views as a figure or an animation. It needs no display."""

import argparse
import re
from pathlib import Path

from goodgame.api.figures import THEMES
from goodgame.api.model import load
from goodgame.cli import flags, output
from goodgame.files.sources import refuse_to_overwrite
from goodgame.session.figures.drawing import check_target
from goodgame.session.figures.views import MOVING, Look, View


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    flags.add_network(parser, "NETWORK")
    add("view", metavar="VIEW", help=", ".join(View))
    formats = f".svg, .pdf or .png; also .gif or .webp for {', '.join(MOVING)}"
    add("--out", type=flags.path, required=True, metavar="FILE", help=formats)
    add("--size", type=_size, metavar="WxH", help="in pixels (default: 1600x900, or 960x540 for an animation)")
    add("--theme", choices=THEMES, default=THEMES[0], help="(default: light)")
    add("--blue-and-orange", action="store_true", help="use these colours in place of green and red")
    add("--title", help="replace the figure's title")
    add("--part", choices=("test", "train"), help="the samples (default: test; train for data and step)")
    about = "counted from 1; repeat it for morph or run"
    add("--sample", type=_sample, action="append", default=[], metavar="N|PICTURE", help=about)
    add("--label", help="the sample's right class; for fool, the class to aim at; for fit, the answer column")
    add("--layer", type=int, metavar="N", help="for weights and map; 0 is the input")
    add("--moment", type=_index, metavar="N", help="for step: which of its pictures, counted from 1")
    add("--neighbours", action="store_true", help="for map: lay it out by neighbours (t-SNE), not by PCA")
    tip = "another network for curves, size, distort, damage or doubt; may be repeated"
    add("--beside", action="append", default=[], type=flags.path, metavar="NETWORK", help=tip)


def run(arguments: argparse.Namespace) -> None:
    view, paths = View.named(arguments.view), [arguments.file, *arguments.beside]
    pictures = [each for each in arguments.sample if isinstance(each, Path)]
    refuse_to_overwrite(arguments.out, [*paths, arguments.data, *pictures])
    check_target(view, Look(arguments.size), arguments.out)
    model = load(**flags.chosen_network(arguments))
    others = [load(path, **flags.chosen_data(arguments)) for path in arguments.beside]
    output.tell([*model.notes, *(note for other in others for note in other.notes if note not in model.notes)])
    are_distinct = len({path.stem for path in paths}) == len(paths)
    names = [path.stem if are_distinct else str(path) for path in paths]
    passed = ("size", "theme", "blue_and_orange", "title", "part", "label", "layer", "moment", "neighbours")
    model.figure(
        view,
        *arguments.sample,
        beside=dict(zip(names, (model, *others), strict=True)) if others else None,
        **{name: getattr(arguments, name) for name in passed},
    ).save(arguments.out)
    output.print_text(f"Saved {arguments.out}")


def _index(text: str) -> int:
    """The command line counts from 1, as the window does, and the API from 0."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"“{text}” is not a number from 1 up")
    return int(text) - 1


def _sample(text: str) -> int | Path:
    return _index(text) if text.removeprefix("-").isdecimal() else flags.path(text)


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d+)\s*[x×,]\s*(\d+)\s*", text, re.IGNORECASE)):
        raise argparse.ArgumentTypeError("give the width and the height in pixels, as in 1600x900")
    return int(match[1]), int(match[2])
