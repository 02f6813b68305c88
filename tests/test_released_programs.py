"""Programs that follow the manual of release 1.0 keep working. These are the promises that no other test holds."""

import json
from pathlib import Path

import pytest

import goodgame
from goodgame.cli import main

SCORE_KEYS = {"test_accuracy", "samples", "layers", "parameters", "loss", "class_accuracy", "notes"}
NETWORK_KEYS = {"name", "test_accuracy", "parameters", "layers", "samples_seen", "class_accuracy", "weakest_class"}
SETTINGS = {
    "optimizer": "sgd",
    "learning_rate": 0.07,
    "momentum": 0.9,
    "schedule": "linear",
    "epochs": 1,
    "batch_size": 32,
    "dropout": 0,
    "weight_decay": 0.002,
    "centring": 0.95,
    "clip": 1.5,
    "skip_within": 0,
    "warp": 0,
    "shuffle": True,
    "first_sample": 1,
    "last_sample": 0,
    "left_out": (),
    "boosted": (),
    "mine_share": 0,
    "until_error": 0,
    "rehearse": True,
    "activation": "relu",
    "output": "softmax",
    "biases": False,
    "init": "glorot",
    "seed": 1,
}


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a line in an empty folder, and gives its JSON."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        assert main([*line.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_the_json_keeps_its_keys(command):
    trained = command("train --last-sample 500 --out net.safetensors --report results")
    assert trained.keys() >= SCORE_KEYS | {"epochs", "train_seconds"}
    assert Path("results/epoch-01.csv").read_text("utf-8-sig").startswith("sample,label,prediction,output 0,")
    assert command("test net.safetensors").keys() >= SCORE_KEYS

    goodgame.picture(goodgame.load_mnist().train.inputs[0]).save("five.png")
    predicted = command("predict net.safetensors five.png")
    assert predicted["classes"] == list("0123456789")
    assert predicted["predictions"][0].keys() >= {"input", "label", "probabilities"}

    swept = command("sweep --layers 784-10 --vary seed 1..2 --last-sample 500 --out networks")
    for table in (swept, command("compare networks/*.safetensors")):
        assert [each.keys() >= NETWORK_KEYS | {"best_for_size"} for each in table["networks"]] == [True, True]
        assert table["best_two"].keys() >= {"names", "only_right", "p_value", "verdict"}


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("train --no-such-flag", 2),
        ("train --learning-rate fast", 2),
        ("train --epochs 1.5", 2),
        ("test", 2),
        ("train --epochs -1", 1),
        ("train --optimizer none", 1),
        ("test missing.safetensors", 1),
    ],
)
def test_the_exit_codes_stay(line, code):
    assert main(line.split()) == code


def test_the_settings_keep_their_names_and_defaults():
    settings = goodgame.Model().settings
    assert {name: getattr(settings, name) for name in SETTINGS} == SETTINGS


def test_one_undo_takes_back_a_run_with_its_settings():
    model = goodgame.Model()
    before = model.learner
    model.train(last_sample=500, learning_rate=0.01)
    assert (model.history, model.settings.learning_rate) == (("Training run",), 0.01)
    model.undo()
    assert model.learner is before
