"""Test a bundle by using it: train in it, read the files that need a library, draw a figure, and open its window."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np
import onnx
from PIL import Image

import goodgame

PATIENCE = 300
LEAST_ACCURACY = 0.94


def try_out(programs):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
        environment |= {"GOODGAME_HOME": str(folder / "home"), "QT_QPA_PLATFORM": "offscreen"}

        def run(*words, program="goodgame-cli"):
            return subprocess.check_output([programs / program, *words], cwd=folder, env=environment, timeout=PATIENCE)

        def accuracy_from(*words, **options):
            return json.loads(run(*words, "--json", **options))["test_accuracy"]

        accuracy = accuracy_from("train", "--out", "net.onnx")
        check(accuracy > LEAST_ACCURACY, f"one epoch gives {accuracy:.2%}")
        spell_out_relu(folder / "net.onnx")
        check(abs(accuracy_from("test", "net.onnx") - accuracy) < 0.001, "its ONNX file scores the same")
        digits = goodgame.load_mnist().train
        write_keras(folder / "net.h5", digits)
        check(accuracy_from("test", "net.h5", program="goodgame") > 0.7, "a Keras file opens without a console")
        Image.fromarray(digits.inputs[1].reshape(28, 28)).save(folder / "zero.png")
        check(b"zero.png" in run("predict", "net.onnx", "*.png"), "it reads a picture")
        run("figure", "net.onnx", "stage", "--out", "stage.svg", program="goodgame")
        check(b"<svg" in (folder / "stage.svg").read_bytes(), "it draws a figure")
        open_window([programs / "goodgame", folder / "net.onnx"], environment, folder / "home")


def check(holds, claim):
    if not holds:
        sys.exit(f"The bundle failed this check: {claim}.")
    print(f"Checked: {claim}.", flush=True)


def spell_out_relu(path):
    """Some exporters write an activation as arithmetic, and reading that needs more of the onnx package."""
    model = onnx.load(path)
    model.producer_name = "another program"
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(0), "zero"))
    relu = next(node for node in model.graph.node if node.op_type == "Relu")
    relu.op_type = "Max"
    relu.input.append("zero")
    onnx.save(model, path)


def write_keras(path, digits):
    """One layer that compares a digit with the mean of each class."""
    means = np.stack([digits.inputs[digits.labels == digit].mean(axis=0) / 255 for digit in range(10)], axis=1)
    dense = {"name": "dense", "activation": "softmax", "batch_input_shape": [None, 784]}
    model = {"class_name": "Sequential", "config": {"layers": [{"class_name": "Dense", "config": dense}]}}
    with h5py.File(path, "w") as file:
        file.attrs["model_config"] = json.dumps(model)
        layer = file.create_group("model_weights/dense")
        layer.attrs["weight_names"] = ["kernel", "bias"]
        layer["kernel"], layer["bias"] = np.float32(means), np.float32(-(means**2).sum(axis=0) / 2)


def open_window(command, environment, home):
    """The window hands the file to its worker, which notes the name in the log that it saves."""

    def has_saved():
        with suppress(OSError):  # the worker removes its older files
            return any(b"net.onnx" in path.read_bytes() for path in home.glob("window-1/**/autosave-*.safetensors"))

    with subprocess.Popen(command, env=environment) as window:
        end = time.monotonic() + PATIENCE
        while window.poll() is None and time.monotonic() < end and not has_saved():
            time.sleep(0.5)
        is_open = window.poll() is None
        window.terminate()
    errors = [path.read_text(encoding="utf-8") for path in home.glob("errors.log")]
    print(*errors, end="", file=sys.stderr)
    check(is_open and has_saved() and not errors, "the window opens a network, and its worker saves it")
