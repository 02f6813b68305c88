"""Draw one of the window's views as a figure or an animation. It needs no display."""

import argparse
import re
from pathlib import Path

from goodgame.api.figures import PARTS, THEMES
from goodgame.api.inputs import Input
from goodgame.api.model import load
from goodgame.cli import output
from goodgame.cli.data_flags import add_assumptions, add_data, chosen_data
from goodgame.files.sources import refuse_to_overwrite
from goodgame.session.figures.drawing import check_target
from goodgame.session.figures.views import MOVING, Look, View


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="NETWORK", help="a network file of any kind that goodgame reads")
    add("view", metavar="VIEW", help=", ".join(View))
    add(
        "--out", type=Path, required=True, metavar="FILE", help=f".svg, .pdf, .png; .gif, .webp for {', '.join(MOVING)}"
    )
    add_data(parser)
    add_assumptions(parser)
    add("--size", type=_size, metavar="WxH", help="in pixels (default: 1600x900, or 960x540 for an animation)")
    add("--theme", choices=THEMES, default=THEMES[0], help="(default: light)")
    add("--blue-and-orange", action="store_true", help="use these colours in place of green and red")
    add("--title", help="replace the figure's title")
    add(
        "--part",
        choices=list(map(str, PARTS[:2])),
        help="the samples (default: test; train for data and step)",
    )
    add("--sample", action="append", default=[], metavar="N|PICTURE", help="counted from 1; repeat it for morph or run")
    add("--label", help="the sample's right class; for fool, the class to aim at; for fit, the answer column")
    add("--layer", type=int, metavar="N", help="for weights and map; 0 is the input")
    add("--moment", type=int, metavar="N", help="for step: which of its pictures, counted from 1")
    add("--neighbours", action="store_true", help="for map: lay it out by neighbours (t-SNE), not by PCA")
    tip = "another network for curves, size, distort, damage or doubt; may be repeated"
    add("--beside", action="append", default=[], type=Path, metavar="NETWORK", help=tip)


def run(arguments: argparse.Namespace) -> None:
    view, paths = View.named(arguments.view), [arguments.file, *arguments.beside]
    samples: list[int | Input] = [int(each) - 1 if each.isdecimal() else Path(each) for each in arguments.sample]
    pictures = [each for each in samples if isinstance(each, Path)]
    refuse_to_overwrite(arguments.out, [*paths, arguments.data, *pictures])
    check_target(view, Look(arguments.size), arguments.out)
    model = load(arguments.file, **chosen_data(arguments), assume=dict(arguments.assume))
    others = [load(path, **chosen_data(arguments)) for path in arguments.beside]
    output.tell([*model.notes, *(note for other in others for note in other.notes if note not in model.notes)])
    are_distinct = len({path.stem for path in paths}) == len(paths)
    names = [path.stem if are_distinct else str(path) for path in paths]
    passed = ("size", "theme", "blue_and_orange", "title", "part", "label", "layer", "neighbours")
    model.figure(
        view,
        *samples,
        moment=None if arguments.moment is None else arguments.moment - 1,
        beside=dict(zip(names, (model, *others), strict=True)) if others else None,
        **{name: getattr(arguments, name) for name in passed},
    ).save(arguments.out)
    output.print_text(f"Saved {arguments.out}")


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d+)\s*[x×,]\s*(\d+)\s*", text, re.IGNORECASE)):
        raise argparse.ArgumentTypeError("give the width and the height in pixels, as in 1600x900")
    return int(match[1]), int(match[2])
