"""Networks with filters against PyTorch: one epoch, scoring, and the time to an accuracy."""

import argparse
import statistics
import time
import tracemalloc
from functools import partial

from benchmarks.peers import ConvolutionalPeer
from benchmarks.presets import train
from benchmarks.timing import interleaved, print_table
from benchmarks.training import at_best_threads
from goodgame.data.mnist import load_mnist
from goodgame.engine.learner import Learner
from goodgame.engine.scoring import predict, score
from goodgame.engine.settings import Settings
from goodgame.engine.shapes import parse_shape
from goodgame.engine.speed.threads import helpers

STRIDED, POOLED, LARGE = "784-16c6s2-32c4s2-128-10", "784-8c5-p2-16c5-p2-64-10", "784-32c3-p2-64c3-p2-128-10"
# Each preset, with the epochs of the PyTorch recipe that it is to beat.
RECIPES = {"conv-fast": 2, "conv-strong": 10}


def same_work_rows(mnist, peer, rounds):
    plain = {"optimizer": "adam", "batch_size": 64, "biases": True}
    for text, target in [(STRIDED, "1.3×"), (POOLED, "1×")]:
        shape = parse_shape(text)
        ours = partial(train, mnist.train, "default", shape[1:-1], **plain)
        yield _row(f"One Adam epoch, batch 64, {text}", ours, partial(peer.adam_epoch, shape), rounds, target)
    network = Learner.fresh(parse_shape(LARGE), Settings(biases=True)).network
    ours = helpers()(partial(predict, network, mnist.test.inputs))
    tracemalloc.start()
    ours()
    work = f"Scoring the test set, {LARGE}, in {tracemalloc.get_traced_memory()[1] >> 20} MB"
    tracemalloc.stop()
    yield _row(work, ours, partial(peer.accuracy, peer.model(network.layout.shape), mnist.test), rounds, "1×")


def _row(work, ours, theirs, rounds, target):
    ours, theirs = interleaved({"goodgame": ours, "PyTorch": at_best_threads(theirs)}, rounds).values()
    return work, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.2f}×", target


def recipe_rows(mnist, peer, seeds):
    for name, epochs in RECIPES.items():
        ours, theirs = [], []
        for seed in range(1, seeds + 1):
            network, seconds = _timed(train, mnist.train, name, seed=seed)
            ours.append((score(network, mnist.test).accuracy, seconds))
            model, seconds = _timed(peer.recipe, parse_shape(STRIDED), epochs, seed)
            theirs.append((peer.accuracy(model, mnist.test), seconds))
        cells = [
            (statistics.mean(a for a, _ in each), statistics.median(s for _, s in each)) for each in (ours, theirs)
        ]
        yield (
            name,
            *(f"{accuracy:.2%} in {seconds:.1f} s" for accuracy, seconds in cells),
            f"{cells[1][1] / cells[0][1]:.2f}×",
            "2×",
        )


def _timed(work, *arguments, **keywords):
    start = time.perf_counter()
    return work(*arguments, **keywords), time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="how many timings, or seeds, each figure is taken over")
    parser.add_argument("--only", choices=["work", "recipes"])
    arguments, mnist = parser.parse_args(), load_mnist()
    ConvolutionalPeer(mnist.train.spread(1000)).recipe(parse_shape(STRIDED), 3, 0)  # PyTorch loads much at first
    peer = ConvolutionalPeer(mnist.train)
    if arguments.only != "recipes":
        print_table(["Work", "goodgame", "PyTorch", "Speed", "Target"], same_work_rows(mnist, peer, arguments.rounds))
    if arguments.only != "work":
        print_table(["Preset", "goodgame", "PyTorch", "Speed", "Target"], recipe_rows(mnist, peer, arguments.rounds))


if __name__ == "__main__":
    main()
