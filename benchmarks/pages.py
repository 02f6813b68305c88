"""How well single characters and whole pages are read, by source, and what a page of one's own hand teaches.

GOODGAME_CORPUS names a folder with pictures under hands/SOURCE/DIGIT/ and digits/WRITER/DIGIT/.
"""

import argparse
import io
import os
import time
from pathlib import Path

import numpy as np
from PIL import Image

import goodgame
from benchmarks.composed import SCENES, compose
from benchmarks.timing import print_table
from goodgame.data.pictures.morphology import bounds


def mistakes(wanted, found):
    """The fewest characters to change, add or drop."""
    costs = list(range(len(found) + 1))
    for row, one in enumerate(wanted, 1):
        diagonal, costs[0] = costs[0], row
        for at, other in enumerate(found, 1):
            diagonal, costs[at] = costs[at], min(costs[at] + 1, costs[at - 1] + 1, diagonal + (one != other))
    return costs[-1]


def read(model, picture):
    try:
        return model.predict(picture).label
    except goodgame.GoodgameError:
        return ""


def spread(shares):
    return f"{np.mean(shares):.1%}" + f" ({min(shares):.1%}–{max(shares):.1%})" * (len(shares) > 1)


def single_sources(train, random):
    chosen = random.integers(len(train), size=300)
    digits = [Image.fromarray(~train.inputs[row].reshape(28, 28)).resize((56, 56)) for row in chosen]
    tight = [Image.fromarray(each[bounds(each < 160)]) for each in map(np.asarray, digits)]
    labels = [str(label) for label in train.labels[chosen]]
    sources = {"MNIST, enlarged": (digits, labels), "the same, cropped tightly": (tight, labels)}
    if corpus := os.environ.get("GOODGAME_CORPUS"):
        for folder in (*sorted(Path(corpus, "hands").iterdir()), Path(corpus, "digits")):
            files = sorted(file for file in folder.rglob("*") if file.is_file())
            sources[folder.name] = files, [file.parent.name for file in files]
    return sources


def singles(models, sources):
    rows = []
    for name, (pictures, labels) in sources.items():
        answers = np.array([[read(model, picture) for picture in pictures] for model in models])
        lengths = np.char.str_len(answers)
        faults = (f"{each.mean():.1%}" for each in (lengths > 1, lengths == 0))
        rows.append([name, str(len(labels)), spread((answers == labels).mean(axis=1)), *faults])
    print_table(["Single characters", "Pictures", "Right", "Split", "Called blank"], rows)


def pages(models, train, random, characters):
    rows = []
    for name, scene in SCENES.items():
        count = min(20, -(-characters // (scene.rows * scene.columns)))
        made = [compose(scene, train, random)[:2] for _ in range(count)]
        began = time.process_time()
        answers = [[read(model, Image.open(io.BytesIO(photo))) for photo, _ in made] for model in models]
        seconds = (time.process_time() - began) / count / len(models)
        wanted = ["".join(text.split()) for _, text in made]
        total = sum(map(len, wanted))
        right = [
            1 - sum(map(mistakes, wanted, ("".join(text.split()) for text in each), strict=True)) / total
            for each in answers
        ]
        rows.append([name, str(total), spread(right), f"{seconds:.2f} s"])
    print_table(["Composed pages", "Characters", "Right", "CPU time of a page"], rows)


def lessons(models, sources, random):
    """Each source stands for one hand: a page of nine of each digit is taught."""
    rows = []
    for name, (pictures, labels) in list(sources.items())[2:]:
        chosen = [random.permutation(np.flatnonzero(np.array(labels) == str(digit)))[:9] for digit in range(10)]
        digits = [str(digit) for digit, row in enumerate(chosen) if len(row)]
        sheet = Image.new("L", (900, 1000))
        for row, indices in enumerate(chosen):
            for column, index in enumerate(indices):
                sample = Image.fromarray(models[0].inputs_of(pictures[index]).reshape(28, 28))
                sheet.paste(sample.resize((70, 70)), (100 * column + 15, 100 * row + 15))
        results = []
        for model in models:
            lesson = model.teach_page(sheet, rows=digits)
            results.append([lesson.own_before, lesson.own_after, lesson.before, lesson.after])
            model.undo()
        rows.append([name, *(f"{share:.1%}" for share in np.mean(results, axis=0))])
    print_table(["A page is taught", "Held out, before", "after", "MNIST, before", "after"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", help="network files (default: train the preset with each seed)")
    parser.add_argument("--preset", default="reader")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--characters", type=int, default=200, help="about how many for each kind of page")
    arguments = parser.parse_args()
    if not (networks := [goodgame.load(file) for file in arguments.networks]):
        networks = [goodgame.Model(preset=arguments.preset, seed=seed + 1) for seed in range(arguments.seeds)]
        for network in networks:
            network.train()
    samples, generator = goodgame.load_mnist().train, np.random.default_rng(2027)
    found = single_sources(samples, generator)
    singles(networks, found)
    pages(networks, samples, generator, arguments.characters)
    lessons(networks, found, generator)
