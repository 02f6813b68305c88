import csv
import errno
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import goodgame
from goodgame.engine.settings import SPECS
from goodgame.formats import native
from goodgame.ui import launch, system_libraries


@pytest.fixture
def saved(trained, tmp_path):
    (path := tmp_path / "net.safetensors").write_bytes(native.to_bytes(trained))
    return path


def digits_csv(path, mnist, count=200, labels=True):
    rows = [
        [label] * labels + row.tolist()
        for label, row in zip(mnist.train.labels[:count], mnist.train.inputs, strict=False)
    ]
    path.write_text("\n".join(",".join(map(str, row)) for row in rows))
    return path


def test_train_and_test_agree(result, tmp_path):
    trained = result(
        "train", "--layers", "784x12x10", "--seed", 3, "--batch-size", 64, "--out", tmp_path / "a.safetensors"
    )
    tested = result("test", tmp_path / "a.safetensors")
    assert trained["test_accuracy"] == tested["test_accuracy"] > 0.9
    assert (tested["samples"], tested["layers"]) == (10_000, [784, 12, 10])
    assert trained["train_seconds"] > 0


def test_every_setting_has_a_flag_that_reaches_the_file(run, tmp_path):
    assert all(f"--{name.replace('_', '-')}" in run("train", "--help")[1] for name in SPECS)
    flags = "--optimizer Adam --dropout 0,1 --biases --no-shuffle --left-out 8,9 --last-sample 300"
    assert run("train", *flags.split(), "--out", tmp_path / "a.safetensors")[0] == 0
    settings = goodgame.load(tmp_path / "a.safetensors").settings
    assert (settings.optimizer, settings.dropout, settings.biases, settings.shuffle) == ("adam", 0.1, True, False)
    assert settings.left_out == ("8", "9")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["train", "--layers", "784-999999999-10"], "limit"),
        (["train", "--layers", "100-10"], "100 inputs"),
        (["train", "--layers", "784-11"], "10 classes"),
        (["train", "--layers", "big"], "not a shape"),
        (["train", "--preset", "nope"], "default"),
        (["train", "--epochs", "0"], "at least 1"),
        (["train", "--epochs", "two"], "--epochs"),
        (["train", "--learning-rate", "nan"], "--learning-rate: “nan” is not a number"),
        (["train", "--left-out", "x"], "no class"),
        (
            ["train", "--activation", "linear", "--learning-rate", "10", "--clip", "0", "--weight-decay", "0"],
            "Lower the",
        ),
        (["train", "--epochs", "1000", "--out", "/no/such/folder/a.safetensors"], "Cannot write"),
        (["train", "--epochs", "0", "--biases", "--out", "a.txt"], "bias"),
        (["test", "missing.safetensors"], "missing.safetensors"),
        (["trian"], "train"),
        (["train", "--learning_rate", "0.1"], "Did you mean --learning-rate?"),
        (["train", "--data", ""], "--data: the name is empty"),
        (["train", "."], "put --data before it"),
        (["predict", "a.safetensors", "1,0"], "--values"),
        (["figure", "a.safetensors", "stage", "--out", "a.png", "--sample", "0"], "from 1"),
    ],
)
def test_errors_are_one_line_that_names_the_cause(run, words, cause):
    code, out, err = run(*words)
    assert code != 0
    assert (out, len(err.splitlines())) == ("", 1)
    assert cause in err


def test_predict_keeps_the_order_given(result, saved, mnist, tmp_path):
    paths = [tmp_path / f"{name}.png" for name in "cab"]
    for path, row in zip(paths, (1, 3, 5), strict=True):
        Image.fromarray(255 - mnist.train.inputs[row].reshape(28, 28)).resize(
            (300, 300), Image.Resampling.BICUBIC
        ).save(path)
    predictions = result("predict", saved, *paths)["predictions"]
    assert [(each["input"], each["label"]) for each in predictions] == list(zip(map(str, paths), "012", strict=True))
    assert np.allclose([sum(each["probabilities"]) for each in predictions], 1)


def test_xor_is_learnt_predicted_and_converted(run, result, tmp_path):
    assert result("train", "--data", "xor", "--out", tmp_path / "xor.safetensors")["test_accuracy"] == 1
    assert run("convert", tmp_path / "xor.safetensors", tmp_path / "xor.json")[0] == 0
    for name in ("xor.safetensors", "xor.json"):
        one, zero = result("predict", tmp_path / name, "--values", "1,0", "--values", "1,1")["predictions"]
        assert (one["label"], zero["label"]) == ("1", "0")
        assert one["probabilities"][0] > 0.9
    assert "2 inputs" in run("test", tmp_path / "xor.safetensors")[2]


def test_data_without_a_test_part_is_split_for_training_and_scored_whole(run, result, saved, mnist, tmp_path):
    path = digits_csv(tmp_path / "digits.csv", mnist)
    trained = result("train", "--data", path)
    assert 35 <= trained["samples"] <= 45
    assert any("split" in note for note in trained["notes"])
    assert result("test", saved, "--data", path)["samples"] == 200


def test_unlabelled_data_is_predicted_but_not_scored(run, result, saved, mnist, tmp_path):
    path = digits_csv(tmp_path / "digits.csv", mnist, count=4, labels=False)
    assert [each["label"] for each in result("predict", saved, "--data", path)["predictions"]][1:] == ["0", "4", "1"]
    assert "no labels" in run("test", saved, "--data", path)[2]


def test_the_report_has_each_epochs_results(result, tmp_path):
    trained = result("train", "--epochs", 2, "--last-sample", 2000, "--report", tmp_path / "report")
    first, last = sorted((tmp_path / "report").iterdir())
    rows = list(csv.DictReader(last.read_text(encoding="utf-8-sig").splitlines()))
    assert (first.name, len(rows), rows[0]["sample"], rows[0]["label"]) == ("epoch-01.csv", 10_000, "1", "7")
    assert np.mean([row["label"] == row["prediction"] for row in rows]) == trained["test_accuracy"]
    assert sum(float(rows[0][f"output {digit}"]) for digit in range(10)) == pytest.approx(1, abs=1e-5)


def test_a_disk_that_fills_up_during_training_costs_neither_network(run, saved, monkeypatch):
    old, fsync, failures = saved.read_bytes(), os.fsync, [OSError(errno.ENOSPC, "No space left on device")]

    def failing_once(descriptor):
        if failures:
            raise failures.pop()
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", failing_once)
    code, _, err = run("train", "--last-sample", 100, "--out", saved)
    assert (code, saved.read_bytes()) == (1, old)
    assert goodgame.load(err.split("safe in ")[1].strip().rstrip(".")).learner.progress.samples_seen == 100


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")
@pytest.mark.parametrize("display", [None, "unix:/nonexistent/socket"])
def test_without_a_display_there_is_a_plain_message(tmp_path, display):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    environment |= {"GOODGAME_HOME": str(tmp_path)} | ({"DISPLAY": display} if display else {})
    ended = subprocess.run(
        [sys.executable, "-m", "goodgame"], env=environment, capture_output=True, text=True, timeout=60
    )
    assert (ended.returncode, ended.stderr) == (1, f"goodgame: {launch.NO_DISPLAY}\n")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Qt brings its own libraries")
def test_a_missing_library_is_named_with_its_cure(run, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(system_libraries, "FOR_X11", {"libxcb-cursor-that-is-absent.so.0": "libxcb-cursor0"})
    code, _, err = run()
    assert code == 1
    assert "sudo apt-get install libxcb-cursor0" in err


@pytest.mark.skipif(sys.platform != "linux", reason="it caps the address space")
@pytest.mark.parametrize(
    ("layers", "code"), [("784-999999999-10", 1), ("784-99999-99999-10", 1), ("784-3000-2600-10", 0)]
)
def test_under_a_memory_cap_ten_million_parameters_work_and_too_many_are_refused(layers, code):
    cap = "import resource, runpy; resource.setrlimit(resource.RLIMIT_AS, (2**30,) * 2)"
    program = f"{cap}; runpy.run_module('goodgame', run_name='__main__')"
    command = [sys.executable, "-c", program, "train", "--layers", layers, "--last-sample", "64"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (ended.returncode, "limit" in ended.stderr) == (code, bool(code)), ended.stderr


def test_a_network_with_filters_is_trained_saved_and_scored(result, tmp_path):
    shape, path = "784-4c5s2-p2-10", tmp_path / "filters.safetensors"
    trained = result("train", "--layers", shape, "--last-sample", 5000, "--out", path)
    assert (trained["shape"], trained["layers"], trained["parameters"]) == (shape, [784, 4, 10], 100 + 1440)
    assert result("test", path)["test_accuracy"] == trained["test_accuracy"] > 0.8


def test_a_harder_test(run, result, trained, mnist, tmp_path):
    model = goodgame.Model.of(trained, mnist)
    model.save(path := tmp_path / "digits.safetensors")
    found = result("test", path, "--rotate", -20, "--shift", 1, "--noise", "0,2")
    assert found["stress"] == {"shift": 1, "rotate": -20, "noise": 0.2}
    assert found["test_accuracy"] == model.test(**found["stress"]).accuracy < result("test", path)["test_accuracy"]
    assert run("test", path, "--prune", 0.5)[1].endswith("with smallest weights cut 50%\n")
    code, _, err = run("test", path, "--noise", "much")
    assert code == 2 and "--noise: “much” is not a number" in err
