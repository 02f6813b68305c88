"""How well real handwriting is read, how many letters are noticed, and what preparing a picture costs.

GOODGAME_CORPUS names a folder with pictures under digits/WRITER/DIGIT/ and hands/SOURCE/DIGIT/.
"""

import argparse
import io
import os
import statistics
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

import goodgame
from benchmarks.non_digits import non_digits
from benchmarks.timing import interleaved, print_table
from goodgame.data.mnist import load_mnist
from goodgame.data.pictures.files import BlankPictureError, read_sample
from goodgame.data.pictures.handwriting import normalise, resize
from goodgame.engine.inputs import PictureInputs
from goodgame.engine.learner import Learner
from goodgame.engine.presets import PRESETS
from goodgame.engine.samples import Samples
from goodgame.engine.training.trainer import Trainer

PICTURE = (28, 28)
DIGITS = tuple("0123456789")


def run(learner, samples):
    trainer = Trainer(learner, samples)
    sum(trainer.run())
    return trainer.learner()


def trained(preset, samples, seed, classes=DIGITS, hidden=None):
    recipe = PRESETS[preset]
    sizes = (784, *(hidden or recipe.hidden), len(classes))
    return run(Learner.fresh(sizes, recipe.settings.changed(seed=seed), classes), samples)


def real_digits():
    """The corpus's digits, or None without a corpus."""
    if "GOODGAME_CORPUS" not in os.environ:
        print("GOODGAME_CORPUS is not set, so real handwriting is left out.\n")
        return None
    files = sorted(Path(os.environ["GOODGAME_CORPUS"], "digits").glob("*/*/*"))
    inputs = np.array([read_sample(file, PictureInputs(PICTURE)) for file in files])
    return Samples(inputs, np.array([int(file.parent.name) for file in files]), DIGITS, PICTURE)


def by_source():
    """The corpus's digits as {source: (inputs, labels)}. A picture that is called blank stays in, as a mistake."""
    corpus = Path(os.environ["GOODGAME_CORPUS"])
    files = {"digits": corpus.glob("digits/*/*/*"), **{each.name: each.glob("*/*") for each in corpus.glob("hands/*")}}
    sources = {}
    for name, paths in sorted(files.items()):
        inputs, labels = zip(*map(_labelled, sorted(paths)), strict=True)
        sources[name] = np.array(inputs), np.array(labels)
    return sources


def _labelled(file):
    try:
        return read_sample(file, PictureInputs(PICTURE)), file.parent.name
    except BlankPictureError:
        return np.zeros(784, np.uint8), "blank"


def accuracy(presets, seeds):
    """Half A is every other file of each source. The generated forms were developed with it, and half B kept unseen."""
    test = load_mnist().test
    sets = {"MNIST's test set": (test.inputs, test.labels.astype(str))}
    if "GOODGAME_CORPUS" in os.environ:
        sources = by_source()
        for half, first in (("A", 0), ("B", 1)):
            halves = {f"{name}, half {half}": [each[first::2] for each in pair] for name, pair in sources.items()}
            sets |= halves | {f"All of half {half}": [*map(np.concatenate, zip(*halves.values(), strict=True))]}
    others = non_digits(each=20)
    sets |= {kind.capitalize(): (inputs, None) for kind, inputs in others.items()}
    for preset in presets:
        right, flagged, seconds = defaultdict(list), defaultdict(list), []
        for seed in range(1, seeds + 1):
            model, start = goodgame.Model(preset=preset, seed=seed), time.process_time()
            model.train(progress=False)
            seconds.append(time.process_time() - start)
            for name, (inputs, labels) in sets.items():
                answers = model.answer_rows(inputs)
                right[name] += [] if labels is None else [np.mean(answers.labels == labels)]
                flagged[name].append(np.mean([each.unfamiliar for each in answers]))
        rows = [[name, f"{len(sets[name][0]):,}", _spread(right[name]), _spread(flagged[name])] for name in sets]
        title = f"{preset}: {seeds} seeds, {statistics.median(seconds):.0f} s of CPU each"
        print_table([title, "Pictures", "Right", "Flagged as unfamiliar"], rows)


def _spread(shares):
    return f"{statistics.mean(shares):.2%} ({min(shares):.2%}–{max(shares):.2%})" if shares else ""


def speed(train):
    canvas = resize(train.inputs[0].reshape(PICTURE), (112, 112))
    jobs = {"Normalising the canvas": lambda: normalise(canvas)}
    for width, height in [(28, 28), (280, 280), (4000, 3000), (8000, 6000)]:
        file = io.BytesIO()
        Image.fromarray(220 - canvas // 2).resize((width, height)).convert("RGB").save(file, "JPEG")
        photo = file.getvalue()
        jobs[f"Reading a {width}×{height} JPEG"] = lambda photo=photo: read_sample(photo, PictureInputs(PICTURE))
    jobs["Pillow alone decoding the largest"] = lambda: Image.open(io.BytesIO(photo)).load()
    print_table(["Job", "Time"], [[name, f"{1000 * time:.1f} ms"] for name, time in interleaved(jobs).items()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--presets", nargs="+", default=["default", "strong", "reader"])
    arguments = parser.parse_args()
    accuracy(arguments.presets, arguments.seeds)
    speed(load_mnist().train)
