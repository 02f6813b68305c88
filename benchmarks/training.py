"""Training speed on MNIST against PyTorch and scikit-learn, each at the thread count that suits it best."""

import argparse
import os
import subprocess
import sys
from functools import partial
from itertools import chain

from benchmarks.peers import Peers, torch_accuracy
from benchmarks.presets import train
from benchmarks.timing import interleaved, print_table
from goodgame.data.mnist import load_mnist
from goodgame.engine.scoring import score

# Shape, batch size, and how many times as fast as the faster peer goodgame aims to be.
ADAM_EPOCHS = [((784, 16, 16, 10), 32, 5), ((784, 128, 10), 128, 2), ((784, 512, 256, 10), 128, 1.5)]


def at_best_threads(work):
    """`work` with one thread or with all, whichever is quicker."""
    seconds = interleaved({threads: partial(work, threads) for threads in (os.cpu_count(), 1)}, rounds=1)
    return partial(work, min(seconds, key=seconds.get))


def adam_rows(samples, peers, rounds):
    for sizes, batch_size, target in ADAM_EPOCHS:
        contenders = {
            "goodgame": partial(train, samples, "default", sizes[1:-1], optimizer="adam", batch_size=batch_size),
            "PyTorch": at_best_threads(partial(peers.torch_adam, sizes, batch_size)),
            "scikit-learn": at_best_threads(partial(peers.sklearn_adam, sizes, batch_size)),
        }
        if sizes == ADAM_EPOCHS[0][0]:
            contenders["classic"] = partial(train, samples, "classic")
        seconds = interleaved(contenders, rounds)
        ours, torch, sklearn = seconds["goodgame"], seconds["PyTorch"], seconds["scikit-learn"]
        work = f"Adam, {'-'.join(map(str, sizes))}, batch {batch_size}"
        yield (
            work,
            f"{ours:.3f} s",
            f"{torch:.2f} s",
            f"{sklearn:.2f} s",
            f"{min(torch, sklearn) / ours:.2f}×",
            f"{target}×",
        )
        if classic := seconds.get("classic"):
            yield (
                "The classic rule, against that",
                f"{classic:.3f} s",
                "",
                f"{sklearn:.2f} s",
                f"{sklearn / classic:.2f}×",
                "1.5×",
            )


def busy_rows(samples, peers, rounds):
    """The largest network, while another program keeps one core busy."""
    sizes, batch_size, _ = ADAM_EPOCHS[-1]
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        try:
            contenders = {
                "goodgame": partial(train, samples, "default", sizes[1:-1], optimizer="adam", batch_size=batch_size),
                "PyTorch": at_best_threads(partial(peers.torch_adam, sizes, batch_size)),
            }
            ours, torch = interleaved(contenders, rounds).values()
        finally:
            other.kill()
    yield "The same beside a busy program", f"{ours:.3f} s", f"{torch:.2f} s", "", f"{torch / ours:.2f}×", ""


def recipe_rows(mnist, peers, rounds):
    recipe, results = "PyTorch's tuned recipe", {}
    works = {name: partial(train, mnist.train, name) for name in ("fast", "strong")}
    works[recipe] = at_best_threads(peers.torch_recipe)

    def keep(name):
        results[name] = works[name]()

    seconds = interleaved({name: partial(keep, name) for name in works}, rounds)
    yield recipe, f"{torch_accuracy(results[recipe], mnist.test):.2%}", f"{seconds[recipe]:.2f} s", "1×", ""
    for name, target in [("fast", "3×"), ("strong", "0.33×")]:
        accuracy, speed = score(results[name], mnist.test).accuracy, seconds[recipe] / seconds[name]
        yield f"Preset `{name}`", f"{accuracy:.2%}", f"{seconds[name]:.2f} s", f"{speed:.2f}×", target


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="how many timings each median is taken over")
    rounds = parser.parse_args().rounds
    mnist = load_mnist()
    Peers(mnist.train.spread(1000)).torch_recipe(threads=1)  # PyTorch loads much of itself at the first step
    peers = Peers(mnist.train)
    epochs = chain(adam_rows(mnist.train, peers, rounds), busy_rows(mnist.train, peers, rounds))
    print_table(["One epoch", "goodgame", "PyTorch", "scikit-learn", "Speed", "Target"], epochs)
    print_table(["Recipe", "Test accuracy, one seed", "Time", "Speed", "Target"], recipe_rows(mnist, peers, rounds))


if __name__ == "__main__":
    main()
