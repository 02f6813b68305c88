import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Column, TableInputs, TrainingData
from goodgame.engine.learner import Learner
from goodgame.engine.scoring import predict
from goodgame.engine.settings import Settings
from goodgame.engine.tasks import NUMBERS, SWITCHES
from goodgame.formats import check_output, looks_like_network, read_network, write_network

INPUTS = np.random.default_rng(0).random((5, 3), np.float32)
NAMES = ("=1+1", "数字")


def learner_of(classes=None, **settings):
    learner = Learner.fresh((3, 4, 4, 2), Settings(**settings), classes)
    parameters = np.random.default_rng(1).normal(size=learner.network.layout.count).astype(np.float32)
    return replace(learner, network=replace(learner.network, parameters=parameters))


SIGMOID = learner_of(NAMES, activation="sigmoid", output="sigmoid", biases=True, learning_rate=0.4)


@pytest.mark.parametrize(
    ("suffix", "learner"),
    [
        (".safetensors", SIGMOID),
        (".onnx", SIGMOID),
        (".json", SIGMOID),
        (".TXT", learner_of()),
        (".onnx", learner_of()),
    ],
)
def test_round_trips_are_exact(tmp_path, suffix, learner):
    notes = write_network(learner, path := tmp_path / f"net{suffix}")
    assert bool(notes) == (suffix != ".safetensors")
    path = path.rename(tmp_path / "told by content")
    assert looks_like_network(path)
    loaded = read_network(path)
    before, after = learner.network, loaded.learner.network
    assert np.array_equal(before.parameters, after.parameters)
    assert (before.activations, before.output, before.classes) == (after.activations, after.output, after.classes)
    assert loaded.notes == ()


@pytest.mark.parametrize("suffix", [".onnx", ".json"])
def test_muting_and_scaling_are_folded_in_and_told(tmp_path, suffix):
    network = replace(SIGMOID.network, muted=frozenset([1]), scaling=np.array([[1, 2, 3], [2, 1, 0.5]], np.float32))
    notes = " ".join(write_network(replace(SIGMOID, network=network), path := tmp_path / f"net{suffix}"))
    assert "Muted" in notes and "scaling" in notes
    assert np.allclose(predict(read_network(path).learner.network, INPUTS), predict(network, INPUTS), atol=1e-6)


@pytest.mark.parametrize(
    "activation",
    ["relu", "leaky_relu", "sigmoid", "tanh", "linear", "gelu", "silu", "elu", "selu", "leaky_relu:0.2", "silu,gelu"],
)
@pytest.mark.parametrize(("output", "biases"), [("softmax", False), ("sigmoid", True), ("linear", True)])
def test_onnxruntime_agrees(tmp_path, activation, output, biases):
    import onnx
    import onnxruntime

    learner = learner_of(activation=activation, output=output, biases=biases)
    write_network(learner, path := tmp_path / "net.onnx")
    onnx.checker.check_model(path, full_check=True)
    (theirs,) = onnxruntime.InferenceSession(path).run(None, {"input": INPUTS})
    assert np.allclose(theirs, predict(learner.network, INPUTS), atol=1e-5)
    assert read_network(path).learner.network.layout == learner.network.layout


def test_onnx_keeps_what_the_network_knows_of_its_data(tmp_path):
    learner = learner_of(("price", "tax"), output="linear", biases=True)
    table = TableInputs((Column("area", fill=2.5), Column("kind", ("flat", "house"))))
    network = replace(learner.network, task=NUMBERS, inputs=table, units=np.array([[100, 5], [30, 2]], np.float32))
    data = TrainingData("homes.csv", ("price", "tax"), np.array([3, 2**63], np.uint64))
    write_network(replace(learner, network=network, trained_on=data), path := tmp_path / "net.onnx")
    after = read_network(path).learner
    assert (after.network.task, after.network.inputs, after.network.classes) == (NUMBERS, table, network.classes)
    assert (after.trained_on.name, after.trained_on.target) == (data.name, data.target)
    assert np.array_equal(after.trained_on.fingerprints, data.fingerprints)
    assert np.allclose(predict(after.network, INPUTS), predict(network, INPUTS), rtol=1e-4)


def test_onnx_from_the_first_release_keeps_its_origin(tmp_path):
    import onnx

    write_network(SIGMOID, path := tmp_path / "net.onnx")
    names = ["age", "sex: f", "sex: m"]
    origin = {
        "name": "t.csv",
        "picture": None,
        "manner": "photos",
        "box": 0.7,
        "input_names": names,
        "has_classes": False,
    }
    onnx.helper.set_model_props(model := onnx.load(path), {"classes": json.dumps(NAMES), "origin": json.dumps(origin)})
    onnx.save(model, path)
    loaded = read_network(path)
    network = loaded.learner.network
    assert (network.classes, network.task, loaded.learner.trained_on.name) == (NAMES, SWITCHES, "t.csv")
    assert network.inputs == TableInputs((Column("age"), Column("sex", ("f", "m"))))
    assert loaded.notes == ()


def test_neuron_json_computes_the_same_neuron_by_neuron(tmp_path):
    write_network(SIGMOID, path := tmp_path / "net.json")
    content = json.loads(path.read_text())
    values = {neuron["Id"]: value for neuron, value in zip(content["InputLayer"], INPUTS[0], strict=True)}
    for layer in [*content["HiddenLayers"], content["OutputLayer"]]:
        for neuron in layer:
            incoming = [each for each in content["Synapses"] if each["OutputNeuronId"] == neuron["Id"]]
            total = neuron["Bias"] + sum(each["Weight"] * values[each["InputNeuronId"]] for each in incoming)
            values[neuron["Id"]] = 1 / (1 + np.exp(-total))
    assert np.allclose([values[each["Id"]] for each in content["OutputLayer"]], predict(SIGMOID.network, INPUTS)[0])
    assert read_network(path).learner.settings.learning_rate == 0.4


@pytest.mark.parametrize(
    ("name", "learner", "cause"),
    [
        ("net.txt", learner_of(biases=True), "cannot hold biases"),
        ("net.txt", learner_of(activation="tanh"), "other than ReLU"),
        ("net.txt", learner_of(NAMES), "class names"),
        ("net.json", learner_of(activation="sigmoid"), "softmax"),
        ("net.pt", SIGMOID, "End it in one of"),
        ("absent/net.onnx", SIGMOID, "Cannot write"),
    ],
)
def test_refusals_say_why_and_write_nothing(tmp_path, name, learner, cause):
    with pytest.raises(GoodgameError, match=cause):
        check_output(tmp_path / name, learner)
    with pytest.raises(GoodgameError, match=cause):
        write_network(learner, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_documented_lines_load_a_file_into_pytorch(tmp_path, monkeypatch, trained, mnist):
    torch = pytest.importorskip("torch")
    page = (Path(__file__).parents[2] / "docs/networks.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    for learner, inputs in [
        (trained, mnist.train.inputs[:5] / np.float32(255)),
        (SIGMOID, INPUTS),
        (learner_of(activation="gelu,leaky_relu:0.2"), INPUTS),
    ]:
        write_network(learner, Path("net.safetensors"))
        exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {})
        assert np.allclose(names["model"](torch.tensor(inputs)).detach(), predict(learner.network, inputs), atol=1e-5)
