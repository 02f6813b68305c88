"""Choosing columns, regressions, the file of answers, and never losing an input or a run."""

import csv
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image

import goodgame


def rows_in(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture
def houses(tmp_path):
    random = np.random.default_rng(0)
    area, rooms = random.uniform(40, 200, 200).round(1), random.integers(1, 5, 200)
    rows = np.c_[1000 * area + 5000 * rooms + random.normal(0, 900, 200), area, random.random(200), rooms]
    np.savetxt(path := tmp_path / "houses.csv", rows, "%g", ",", header="price,area,luck,rooms", comments="")
    return path


def test_a_regression_through_every_command(run, result, houses, tmp_path):
    assert "--target" in run("train", "--data", houses)[2]
    data, file = ("--data", houses, "--target", "price", "--ignore", "3"), tmp_path / "net.safetensors"
    trained = result("train", *data, "--out", file, "--report", tmp_path / "report", "--epochs", 100)
    assert (trained["target"], trained["inputs"], trained["test_accuracy"]) == (["price"], ["area", "rooms"], None)
    assert trained["r2"] > 0.95 and 500 < trained["rmse"] < 10_000
    for scored in (result("test", file, "--data", houses), result("compare", file, file, *data)["networks"][0]):
        assert (scored["rmse"], scored["trained_samples"]) == (pytest.approx(trained["rmse"]), 0)
    for words in (("test", file), ("compare", file), ("sweep", "--vary", "seed", "1..2", "--epochs", 3)):
        _, out, err = run(*words, *data)
        assert "price" in out and "RMSE" in out and "nan" not in out, err
    answer = result("predict", file, "--values", "100,2")["predictions"][0]
    assert float(answer["label"]) == pytest.approx(answer["values"][0], rel=1e-5) == pytest.approx(110_000, rel=0.1)
    run("predict", file, "--data", houses, "--out", out := tmp_path / "answers.csv")
    written = [float(row["price"]) for row in rows_in(out)]
    assert np.corrcoef(written, np.loadtxt(houses, delimiter=",", skiprows=1)[:, 0])[0, 1] > 0.97
    last = rows_in(max((tmp_path / "report").iterdir()))[0]
    assert float(last["prediction"]) == pytest.approx(float(last["label"]), rel=0.3)
    assert "R²" in repr(goodgame.load(file, houses).grow())


def test_a_score_on_training_rows_says_so(run, result, tmp_path):
    assert result("train", "--data", "xor", "--out", file := tmp_path / "xor.safetensors")["trained_samples"] == 4
    for command in ("test", "compare"):
        assert "trained on 4 of these 4" in run(command, file, "--data", "xor")[1]


def test_a_blank_picture_does_not_cost_the_others_their_answers(run, result, trained, mnist, tmp_path):
    goodgame.Model.of(trained, mnist).save(file := tmp_path / "net.safetensors")
    (folder := tmp_path / "pictures").mkdir()
    Image.new("L", (50, 50), 255).save(folder / "a.png")
    goodgame.picture(mnist.train.inputs[1]).save(folder / "b.png")
    for source in ([folder], ["--data", folder]):
        blank, zero = result("predict", file, *source, "--out", out := tmp_path / "answers.csv")["predictions"]
        assert (blank["label"], zero["label"]) == (None, "0") and "blank" in blank["error"]
        rows = rows_in(out)
        assert [(row["label"], bool(row["error"])) for row in rows] == [("", True), ("0", False)]
    assert run("predict", file, folder / "a.png")[0] == 1


def test_no_command_writes_over_its_input(run, tmp_path):
    (folder := tmp_path / "set").mkdir()
    (data := tmp_path / "d.json").write_text('[{"Values": [0], "Targets": [1]}, {"Values": [1], "Targets": [0]}]')
    (table := folder / "train.csv").write_text("a,y\n0,1\n1,0\n")
    os.link(data, other_name := tmp_path / "e.json")
    run("train", "--data", table, "--out", file := tmp_path / "net.safetensors")
    before = [each.read_bytes() for each in (data, table, file)]
    for words in (
        ("train", "--data", data, "--out", other_name),
        ("convert", file, file),
        ("convert", file, data, "--data", data),
        ("predict", file, "--data", folder, "--out", table),
    ):
        assert "would destroy" in run(*words)[2]
    with pytest.raises(goodgame.GoodgameError, match="would destroy"):
        goodgame.Model(data=data).save(data)
    assert [each.read_bytes() for each in (data, table, file)] == before


def test_reports_of_two_networks_are_neither_mixed_nor_lost(run, tmp_path):
    for epochs in (3, 2):
        assert run("train", "--data", "xor", "--epochs", epochs, "--report", tmp_path)[0] == 0
    assert [len(list(each.glob("*.csv"))) for each in (tmp_path, tmp_path / "earlier")] == [2, 3]
    model = goodgame.Model(data="xor")
    for _ in range(2):
        model.train(2, report=tmp_path)
    assert len(list(tmp_path.glob("*.csv"))) == 4


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_run_that_is_told_to_end_saves_the_network(tmp_path, name):
    # A test run in the background or under nohup would otherwise pass its ignored signals on.
    start = "import signal, sys, goodgame.cli; signal.signal(signal.SIGHUP, signal.SIG_DFL); "
    start += "signal.signal(signal.SIGINT, signal.default_int_handler); sys.exit(goodgame.cli.main())"
    words = ["train", "--epochs", "1000", "--report", tmp_path, "--out", tmp_path / "net.safetensors"]
    with subprocess.Popen([sys.executable, "-c", start, *words], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not list(tmp_path.glob("epoch-*.csv")):
            time.sleep(0.02)
        process.send_signal(number := signal.Signals[name])
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 128 + number
    assert goodgame.load(tmp_path / "net.unfinished.safetensors").learner.progress.samples_seen >= 60_000


@pytest.mark.parametrize("flag", [[], ["--data"]])
def test_the_windows_command_takes_columns_too(run, houses, monkeypatch, flag):
    opened = []
    monkeypatch.setattr("goodgame.ui.launch.open_window", lambda file, **more: opened.append((file, more)))
    assert run(*flag, houses, "--target", "price")[0] == 0
    assert opened == [(None, {"data": houses, "target": ["price"], "ignore": None, "parcel": None})]
    assert run("--target", "price")[0] == 2
