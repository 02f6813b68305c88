"""How long the real commands take, from starting Python to its exit, and as multiples of importing NumPy."""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import goodgame
from benchmarks.timing import interleaved, print_table

FASHION = Path("/usr/share/datasets/fashion-mnist")
"""Where Debian's dataset-fashion-mnist puts it."""
BASELINE = 'python -c "import numpy"'
COMMANDS = [
    "--version",
    "train",
    "train --data xor",
    *(f"test net.{suffix}" for suffix in ("safetensors", "onnx", "txt", "npz")),
    "test textbook.json",
    "predict net.safetensors 1000-pictures/5/0.png",
    "predict net.safetensors 1000-pictures",
    "train --data 1000-pictures",
    *[f"train --data {FASHION}"] * FASHION.is_dir(),
    "train --layers 784-2048-2048-10 --batch-size 256 --last-sample 5000 --out large.safetensors",
    "test large.safetensors",
]


def prepare(folder):
    model = goodgame.Model()
    model.train()
    for suffix in ("safetensors", "onnx", "txt"):
        model.save(folder / f"net.{suffix}")
    np.savez(folder / "net.npz", *model.weights)
    textbook = goodgame.Model(preset="textbook")
    textbook.train(epochs=1)
    textbook.save(folder / "textbook.json")
    for index, pixels in enumerate(model.data.train.inputs[:1000]):  # as a drawing program saves them
        (pictures := folder / "1000-pictures" / str(model.data.train.labels[index])).mkdir(parents=True, exist_ok=True)
        Image.fromarray(255 - pixels.reshape(28, 28)).resize((280, 280)).save(pictures / f"{index}.png")


def main(rounds):
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(folder))
        environment = os.environ | {"GOODGAME_HOME": folder}
        run = partial(subprocess.run, cwd=folder, env=environment, check=True, capture_output=True)
        jobs = {BASELINE: partial(run, [sys.executable, "-c", "import numpy"])}
        jobs |= {
            f"goodgame {each}": partial(run, [sys.executable, "-m", "goodgame", *each.split()]) for each in COMMANDS
        }
        jobs["goodgame train"]()  # the very first start unpacks MNIST
        times = interleaved(jobs, rounds)
    rows = [[f"`{name}`", f"{seconds:.2f} s", f"{seconds / times[BASELINE]:.1f}×"] for name, seconds in times.items()]
    print_table(["Command", "Time", "÷ importing NumPy"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    main(parser.parse_args().rounds)
