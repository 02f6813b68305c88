"""How well real handwriting is read, only resized and normalised, and what preparing a picture costs.

GOODGAME_CORPUS names a folder with pictures under digits/WRITER/DIGIT/.
"""

import argparse
import io
import os
import statistics
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.timing import interleaved, print_table
from goodgame.data.mnist import load_mnist
from goodgame.data.pictures.files import read_sample
from goodgame.data.pictures.handwriting import normalise, resize
from goodgame.engine.inputs import PictureInputs
from goodgame.engine.learner import Learner
from goodgame.engine.presets import PRESETS
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import score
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


def real_digits(normalised=True):
    """The corpus's digits, or None without a corpus."""
    if "GOODGAME_CORPUS" not in os.environ:
        print("GOODGAME_CORPUS is not set, so real handwriting is left out.\n")
        return None
    files = sorted(Path(os.environ["GOODGAME_CORPUS"], "digits").glob("*/*/*"))
    inputs = np.array([read_sample(file, PictureInputs(PICTURE), normalised) for file in files])
    return Samples(inputs, np.array([int(file.parent.name) for file in files]), DIGITS, PICTURE)


def accuracy(train, seeds):
    if (normalised := real_digits()) is None:
        return
    ways, rows = (real_digits(normalised=False), normalised), []
    for preset in ("default", "strong"):
        networks = [trained(preset, train, seed).network for seed in range(1, seeds + 1)]
        scores = [[score(network, samples).accuracy for network in networks] for samples in ways]
        rows.append([preset, *(f"{statistics.mean(each):.1%} ({min(each):.1%}–{max(each):.1%})" for each in scores)])
    print_table([f"{len(normalised)} pictures, {seeds} seeds", "Only resized", "Normalised"], rows)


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
    samples = load_mnist().train
    accuracy(samples, parser.parse_args().seeds)
    speed(samples)
