"""Test accuracy of the presets, and of the default settings on the shapes that were published in 2020."""

import argparse
import statistics
import time

from benchmarks.timing import print_table
from goodgame.data.generated import generated_for
from goodgame.data.mnist import load_mnist
from goodgame.engine.learner import Learner
from goodgame.engine.presets import PRESETS
from goodgame.engine.scoring import score
from goodgame.engine.speed.threads import helpers
from goodgame.engine.training.trainer import Trainer

# Hidden layers, and the test accuracy of the network published with them.
SHAPES_2020 = {
    (1,): 19.69,
    (2,): 42.61,
    (3,): 70.35,
    (4,): 81.06,
    (5,): 86.04,
    (6,): 89.40,
    (7,): 91.86,
    (200, 100): 98.38,
    (*range(56, 20, -2), 21): 95.70,
}
# Each row is a preset, the changes to it, and the accuracy to reach.
CASES = {
    "default": [("default", {}, 94.8), ("default", {"epochs": 20}, 96.3)],
    "classic": [("classic", {}, 93.29)],
    "textbook": [("textbook", {}, 95.0)],
    "fast": [("fast", {}, 98.0)],
    "strong": [("strong", {}, 99.0)],
    "best": [("best", {}, 99.4)],
    "conv": [("conv", {}, 98.3)],
    "conv-fast": [("conv-fast", {}, 99.1)],
    "conv-strong": [("conv-strong", {}, 99.5)],
    "conv-best": [("conv-best", {}, 99.7)],
    "reader": [("reader", {}, 99.4)],
    "shapes": [("default", {"hidden": hidden, "epochs": 20}, target) for hidden, target in SHAPES_2020.items()],
}


def train(samples, name, hidden=None, **changes):
    """The network that a preset gives, from a fresh start."""
    preset = PRESETS[name]
    sizes = preset.sizes_for(samples)
    sizes = (sizes[0], *hidden, sizes[-1]) if hidden else sizes
    learner = Learner.fresh_for(samples, sizes, preset.settings.changed(**changes))
    with helpers():
        trainer = Trainer(learner, samples, generated=generated_for(load_mnist(), learner.settings))
        sum(trainer.run())
    return trainer.network


def measure(training, scored, seeds, name, changes, target):
    percents, seconds = [], []
    first = PRESETS[name].settings.seed
    for seed in range(first, first + (1 if name == "classic" else seeds)):  # the classic figure belongs to one seed
        start = time.perf_counter()
        network = train(training, name, seed=seed, **changes)
        seconds.append(time.perf_counter() - start)
        percents.append(100 * score(network, scored).accuracy)
    return (
        name,
        network.layout if len(network.sizes) < 8 else f"{len(network.sizes) - 2} hidden layers",
        changes.get("epochs", PRESETS[name].settings.epochs),
        f"{target:.2f}%",
        f"{statistics.mean(percents):.2f}%",
        ", ".join(f"{percent:.2f}" for percent in percents),
        f"{statistics.median(seconds):.2f} s",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases",
        nargs="*",
        metavar="CASE",
        help=f"of {', '.join(CASES)}; best, conv-best and shapes take minutes, and run only if named",
    )
    parser.add_argument("--seeds", type=int, default=5, help="how many seeds to run")
    parser.add_argument("--split", action="store_true", help="for tuning: hold out the last 10,000 training samples")
    arguments = parser.parse_args()
    if not CASES.keys() >= set(arguments.cases) or arguments.seeds < 1:
        parser.error(f"choose from {', '.join(CASES)}, and at least one seed")
    mnist = load_mnist()
    training, scored = mnist.train, mnist.test
    if arguments.split:
        training, scored = mnist.train.select(slice(50_000)), mnist.train.select(slice(50_000, None))
    cases = arguments.cases or [name for name in CASES if name not in ("best", "conv-best", "shapes")]
    print_table(
        ["Preset", "Shape", "Epochs", "Target", "Mean", "Each seed", "Time"],
        (measure(training, scored, arguments.seeds, *row) for case in cases for row in CASES[case]),
    )


if __name__ == "__main__":
    main()
