"""Train each shape with each combination of the varied settings, and compare the results."""

import argparse

from goodgame.api.sweeping import sweep
from goodgame.cli import compare, flags, recipe
from goodgame.engine.errors import GoodgameError
from goodgame.session.sweeps import parse_values


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--layers",
        nargs="+",
        action="extend",
        metavar="L",
        help="shapes such as 784-10, 784-1..7-10 (seven shapes) or 784-8-10 then 784-32-10 (grown midway)",
    )
    parser.add_argument(
        "--vary",
        nargs="+",
        action="append",
        default=[],
        metavar=("SETTING", "VALUE"),
        help="a setting and its values, such as learning-rate 0.001 0.01 or seed 1..5; may be repeated",
    )
    flags.add_data(parser)
    parser.add_argument("--out", type=flags.path, metavar="DIR", help="save each network in this folder as it finishes")
    flags.add_json(parser)
    recipe.add_flags(parser)


def run(arguments: argparse.Namespace) -> None:
    settings = recipe.chosen_settings(arguments)
    for words in arguments.vary:
        setting, _, values = " ".join(words).replace("=", " ").partition(" ")
        name = setting.lower().replace("-", "_")
        if name in settings:
            raise GoodgameError(f"{setting} is given twice. Put all its values after one --vary.")
        settings[name] = parse_values(name, values)
    layers = arguments.layers and ";".join(arguments.layers).replace(";then;", " then ")
    standings = sweep(layers, preset=arguments.preset, out=arguments.out, **flags.chosen_data(arguments), **settings)
    compare.report(standings, arguments.json)
