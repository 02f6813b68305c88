"""What lessons and new classes cost on the MNIST test set, and whether a grown network catches up."""

import argparse
import time

import numpy as np

from benchmarks.handwriting import real_digits, run, trained
from benchmarks.timing import print_table
from goodgame.data.mnist import load_mnist
from goodgame.engine import edits
from goodgame.engine.learner import Learner
from goodgame.engine.samples import as_floats
from goodgame.engine.scoring import score
from goodgame.engine.settings import Settings
from goodgame.engine.training.teaching import learn_class, teach

LESSONS = 20


def points(learner, samples):
    return 100 * score(learner.network, samples).accuracy


def lessons(mnist, seeds):
    if (drawings := real_digits()) is None:
        return
    learners, rows = [trained("default", mnist.train, seed) for seed in seeds], []
    for label, rehearse, misread_first in [
        ("Rehearsed, chosen at random", True, False),
        ("Rehearsed, misread ones first", True, True),
        ("Raw, chosen at random", False, False),
    ]:
        costs, times, learnt = [], [], 0
        for seed, start in zip(seeds, learners, strict=True):
            order = np.random.default_rng(seed).permutation(len(drawings))
            if misread_first:
                order = order[np.argsort(score(start.network, drawings).correct[order], kind="stable")]
            learner = edits.configure(start, rehearse=rehearse)
            for row in order[:LESSONS]:
                began = time.perf_counter()
                lesson = teach(learner, drawings.select(slice(row, row + 1)), mnist.train, max_steps=100)
                times.append(time.perf_counter() - began)
                learner, learnt = lesson.learner, learnt + lesson.learnt
            costs.append(points(start, mnist.test) - points(learner, mnist.test))
        median = f"{1000 * np.median(times):.0f} ms"
        rows.append([label, f"{learnt} of {len(times)}", f"{np.mean(costs):.2f}", f"{max(costs):.2f}", median])
    print_table([f"{LESSONS} real drawings", "Learnt", "Points lost, mean", "Worst seed", "A lesson"], rows)


def new_classes(mnist):
    rows = []
    for preset, hidden, count in [("fast", (256,), 10), ("default", None, 10), ("default", None, 3)]:
        results = []
        for digit, name in enumerate(mnist.train.classes):
            old = mnist.train.select(np.flatnonzero(mnist.train.labels != digit))
            others = [each for each in old.classes if each != name]
            start = trained(preset, old, seed=digit, classes=others, hidden=hidden)
            chosen = np.random.default_rng(digit).choice(np.flatnonzero(mnist.train.labels == digit), count, False)
            began = time.perf_counter()
            taught = learn_class(edits.add_class(start, name), mnist.train.select(chosen), old)
            seconds, after = time.perf_counter() - began, score(taught.network, mnist.test)
            lost = points(start, mnist.test) - 100 * after.accuracy_on(others)
            results.append((after.class_accuracy[name], lost, seconds))
        recall, lost, seconds = np.mean(results, axis=0)
        rows.append([taught.network.layout, count, f"{recall:.1%}", f"{lost:.2f}", f"{seconds:.1f} s"])
    print_table(["An unseen digit, mean of ten", "Examples", "Recalled", "Points lost on the rest", "Time"], rows)


def growth(mnist, seeds):
    probe, rows = as_floats(mnist.train.spread(256).inputs), []
    for epochs in (1, 4):
        results = []
        for seed in seeds:
            small = run(Learner.fresh((784, 4, 10), Settings(seed=seed)), mnist.train)
            starts = edits.grow(small, 1, 28, probe=probe), Learner.fresh((784, 32, 10), Settings(seed=seed))
            finished = [run(edits.configure(start, epochs=epochs), mnist.train) for start in starts]
            results.append([points(each, mnist.test) for each in (small, *finished)])
        rows.append([epochs, *(f"{mean:.2f}%" for mean in np.mean(results, axis=0))])
    print_table(["Epochs as 784-32-10", "784-4-10 before growing", "Grown", "Born that size"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    chosen_seeds, data = range(1, parser.parse_args().seeds + 1), load_mnist()
    lessons(data, chosen_seeds)
    new_classes(data)
    growth(data, chosen_seeds)
