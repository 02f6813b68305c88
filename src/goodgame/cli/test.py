"""Score a network file on a test set. Data without a test part is scored whole, unless it was trained on."""

import argparse

from goodgame.api.model import load
from goodgame.cli import flags, output, recipe
from goodgame.engine.analysis.breaking.stress import STRESSORS, Stress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_network(parser)
    flags.add_json(parser)
    group = parser.add_argument_group("a harder test", "These can be combined. The file is not changed.")
    for name, each in STRESSORS.items():
        flag = f"--{name.replace('_', '-')}"
        group.add_argument(flag, type=recipe.number, default=each.usual, metavar=each.unit, help=each.help)


def run(arguments: argparse.Namespace) -> None:
    amounts = {name: getattr(arguments, name) for name in STRESSORS}
    stress = Stress(**amounts)
    model = load(**flags.chosen_network(arguments))
    score = model.test(**amounts)
    output.tell(model.notes)
    if arguments.json:
        output.print_json(output.scored(model, score) | {"stress": stress.amounts})
    else:
        output.print_text(output.score_line(model, score) + f" with {stress}" * bool(stress.amounts))
