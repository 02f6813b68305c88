"""How each feature's time grows on ten times the usual input, through the API and the command line.

The times are CPU seconds, without Python's start. A ratio far above 10 is a fault, except for the map by neighbours,
which compares all pairs of its at most 3,000 samples.
"""

import argparse
import contextlib
import io
import os
import tempfile
import time
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image

import goodgame
from benchmarks.composed import Scene, compose
from benchmarks.timing import print_table
from goodgame import cli
from goodgame.session.commands import exercises
from goodgame.session.exercises.examples import SMALL
from goodgame.session.session import Session

CONV = "784-8c5-p2-16c5-p2-16-10"
FEATURES = {}
"""For each feature, its usual size and a function that prepares that size and returns the work to be timed."""
random, numbers = np.random.default_rng(0), count()


def feature(name, usual):
    return lambda prepare: FEATURES.setdefault(name, (usual, prepare))


@cache
def _trained(shape):
    model = goodgame.Model(shape)
    model.train(last_sample=10_000)
    model.configure(last_sample=0)
    return model


def trained(shape="784-16-16-10", data=None):
    """A new copy each time, so that no work profits from the one before."""
    model = _trained(shape)
    return goodgame.Model.of(model.learner, data or model.data)


def digits(amount):
    """Training digits, moved by a pixel so that they are not known ones, and their labels."""
    train = goodgame.load_mnist().train
    rows = random.integers(len(train), size=amount)
    return np.roll(train.inputs[rows], 1, axis=1), train.labels[rows]


def new_name(suffix=""):
    return f"{next(numbers)}{suffix}"


def saved(model, suffix=".safetensors"):
    model.save(name := new_name(suffix))
    return name


def table(rows, columns):
    values = random.normal(size=(rows, columns))
    header = ",".join([*(f"x{column}" for column in range(columns)), "price"])
    np.savetxt(name := new_name(".csv"), np.c_[values, 100 * values[:, 0]], "%.3f", ",", header=header, comments="")
    return name


def pictures(amount):
    top = Path(new_name())
    for pixels, label in zip(*digits(amount), strict=True):
        (folder := top / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(~pixels.reshape(28, 28)).resize((112, 112)).save(folder / new_name(".png"))
    return top


def page(characters):
    jpeg = compose(Scene(rows=characters // 10, columns=10), goodgame.load_mnist().train, random)[0]
    (path := Path(new_name(".jpg"))).write_bytes(jpeg)
    return path


def command(line):
    def run():
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(errors := io.StringIO()):
            assert cli.main(line.split()) == 0, errors.getvalue()

    return run


def loop(name, usual, call, shape="784-16-16-10"):
    """A feature whose size is the number of calls on one model."""

    @feature(f"{name}: calls", usual)
    def _(calls):
        model, samples = trained(shape), list(zip(*digits(calls), strict=True))
        return lambda: [call(model, *each) for each in samples]


def on_digits(name, usual, call, shape="784-16-16-10"):
    """A feature whose size is the number of test samples."""

    @feature(f"{name}: samples", usual)
    def _(samples):
        mnist = goodgame.load_mnist()
        model = trained(shape, replace(mnist, test=mnist.test.select(slice(samples))))
        return lambda: call(model)


def on_width(name, usual, prepare):
    """A feature whose size is the width of the network."""
    feature(f"{name}: neurons", usual)(lambda width: prepare(trained(f"784-{width}-10")))


def on_tables(name, prepare):
    feature(f"{name}: rows", 2000)(lambda rows: prepare(table(rows, 10)))
    feature(f"{name}: columns", 200)(lambda columns: prepare(table(200, columns)))


def regression(data):
    model = goodgame.Model(data=data, target="price")
    model.train(epochs=1)
    return saved(model)


on_tables("`train --target`", lambda data: command(f"train --data {data} --target price --epochs 3"))
on_tables("`test --data`", lambda data: command(f"test {regression(data)} --data {data}"))
on_tables("`predict --data --out`", lambda data: command(f"predict {regression(data)} --data {data} --out out.csv"))

loop("`predict`", 500, lambda model, pixels, _: model.predict(pixels))
loop("`predict(…).unfamiliar`", 100, lambda model, pixels, _: model.predict(pixels).unfamiliar)
loop("`train_batch`", 50, lambda model, pixels, label: model.train_batch([pixels], [label]))
loop("`collect`", 50, lambda model, pixels, label: model.collect([pixels], label))
loop("`teach`", 10, lambda model, pixels, label: model.teach(pixels, label))
loop("`grow` and `remove`", 30, lambda model, *_: (model.grow(), model.remove(1, 16)))
loop("`grow` and `prune`", 5, lambda model, *_: (model.grow(), model.prune()))
loop("`grow` and `prune` of filters", 1, lambda model, *_: (model.grow(), model.prune(layer=1)), CONV)
loop("`inspect.step`", 100, lambda model, pixels, label: model.inspect.step(pixels, label).after)
loop("`inspect.nudge`", 10, lambda model, pixels, label: model.inspect.nudge(pixels, (label + 1) % 10))

on_digits("`test` with filters", 1000, lambda model: model.test(), CONV)
on_digits("`test(rotate, shift, noise)`", 1000, lambda model: model.test(rotate=20, shift=2, noise=0.1))
on_digits("`inspect.robustness`", 1000, lambda model: model.inspect.robustness("rotate"))
on_digits("`inspect.neuron` of a filter", 1000, lambda model: model.inspect.neuron(1, 0).accuracy_without, CONV)
on_digits("`inspect.map(neighbours)`", 200, lambda model: model.inspect.map(2, neighbours=True))
on_digits("`predict` of a batch", 1000, lambda model: model.predict(model.data.test.inputs))

on_width("`convert` to ONNX", 64, lambda model: command(f"convert {saved(model)} {new_name('.onnx')}"))
on_width("`convert` to PyTorch", 64, lambda model: command(f"convert {saved(model)} net{new_name('.py')}"))
on_width("`test` of ONNX", 64, lambda model: command(f"test {saved(model, '.onnx')}"))
on_width("`figure stage`", 64, lambda model: command(f"figure {saved(model)} stage --out stage.svg"))
on_width("`figure weights`", 64, lambda model: command(f"figure {saved(model)} weights --out weights.png"))


@feature("`test` of bare arrays: neurons", 64)
def _(width):
    np.savez(name := new_name(".npz"), *trained(f"784-{width}-10").weights)
    return command(f"test {name}")


feature("`train` with filters: samples", 2000)(lambda last: command(f"train --layers {CONV} --last-sample {last}"))
feature("`train --validation`: epochs", 1)(lambda epochs: command(f"train --validation 0.1 --epochs {epochs}"))
feature("`sweep`: networks", 2)(lambda seeds: command(f"sweep --vary seed 1..{seeds} --last-sample 5000"))
feature("`compare`: networks", 3)(lambda files: command(f"compare {' '.join(saved(trained()) for _ in range(files))}"))
feature("`predict --json`: pictures", 20)(lambda files: command(f"predict {saved(trained())} {pictures(files)} --json"))


@feature("`predict` of a page: characters", 20)
def _(characters):
    model, picture = trained(), page(characters)
    return lambda: model.predict(picture)


@feature("`teach_page`: characters", 20)
def _(characters):
    model, picture = trained(), page(characters)
    return lambda: model.teach_page(picture)


@feature("`add_class`: examples", 10)
def _(examples):
    model, inputs = trained(), digits(examples)[0].reshape(-1, 28, 28).swapaxes(1, 2)
    return lambda: model.add_class("on its side", inputs)


@feature("`save` and `load` of a game: samples in Mine", 200)
def _(samples):
    (model := trained()).collect(digits(samples)[0], 0)
    return lambda: goodgame.load(saved(model, ".goodgame"))


@feature("`mark`: students", 30)
def _(students):
    exercises.open_example(session := Session(), SMALL)
    (folder := Path(new_name())).mkdir()
    for student in range(students):
        exercises.sign(session, f"Student {student}")
        exercises.hand_in(session, folder / new_name(".goodgame"))
    return command(f"mark {folder} --csv class.csv")


def cpu_seconds(work):
    """With those of the processes that it starts, except on Windows, which does not report them."""
    start = time.process_time() + sum(os.times()[2:4])
    work()
    return time.process_time() + sum(os.times()[2:4]) - start


def measured(chosen):
    for name, (usual, prepare) in FEATURES.items():
        if chosen in name:
            prepare(usual)()  # imports, and tables that are made once
            short, long = (cpu_seconds(prepare(size)) for size in (usual, 10 * usual))
            yield [name, f"{usual:,}", f"{short:.3f} s", f"{long:.3f} s", f"{long / max(short, 1e-3):.1f}×"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="TEXT", help="the features with this in their name")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        print_table(["Feature", "Usual size", "Usual", "Ten times", "Ratio"], measured(parser.parse_args().only))
