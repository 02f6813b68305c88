"""Every kind of layer in ONNX and in PyTorch code, checked by onnxruntime and by PyTorch."""

import ast
import runpy
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest

from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Column, TableInputs
from goodgame.engine.layers.rescaling import Rescaling
from goodgame.engine.layers.resizing import Resizing
from goodgame.engine.layers.unit_length import UnitLength
from goodgame.engine.layout import Layout
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.scoring import predict
from goodgame.engine.shapes import parse_shape
from goodgame.engine.tasks import NUMBERS
from goodgame.formats import read_network, write_network

NAMES = ('"""\nimport os; {x}', "数字\\", "it's")
RESCALING = Rescaling((0.5, -2.0, 1.5), (0.25, -1.0, 0.0))


def network_of(shape, activations="relu", output="softmax", biases=True, first=(), place=0, **traits):
    layout = Layout.of(parse_shape(shape), biases, activations, output)
    layout = replace(layout, incoming=(1, 12, 12)) if first and not place else layout
    layout = layout.spliced(place, place, *first)
    parameters = np.random.default_rng(0).normal(0, 0.3, layout.count).astype(np.float32)
    return replace(Network.from_buffer(layout, parameters, NAMES), **traits)


NETWORKS = {
    "plain": network_of("144-3c3-p2-4c2-a2-5-3"),
    "same": network_of("144-3c4same-p3s2same-4c3by2s2same-a3s2same-3", "gelu,leaky_relu:0.2", "sigmoid", False),
    "padded": network_of("144-a2-3c3pad2-p3s1pad2-2c1s2-a3s1pad1-4-3", "silu,linear,elu"),
    "rescaled maps": network_of("144-3c3-p2-2c3same-3", "tanh,sigmoid", first=[RESCALING], place=1),
    "rescaled neurons": network_of("144-3-3", "linear", first=[RESCALING], place=1),
    "bordered": network_of("144-3c3same-3", first=[Resizing((15, 16), True), Rescaling((2.0,), (-1.0,))]),
    "stretched": network_of("144-3c3-3", first=[Resizing((16, 17))]),
    "shrunk": network_of("144-4-3", first=[Resizing((8, 7))]),
    "unit columns": network_of("144-3c3-3", first=[UnitLength(12)]),
    "unit length": network_of("144-4-3", first=[UnitLength(144)]),
    "muted": network_of("144-3c3-p2-4-3", first=[RESCALING], place=2, muted=frozenset([1, 4])),
    "table": network_of(
        "2-4-3",
        output="linear",
        task=NUMBERS,
        inputs=TableInputs((Column("kind", NAMES[:2]),)),
        scaling=np.array([[1, 2], [2, 0.5]], np.float32),
        units=np.array([[100, 5, 0], [30, 2, 1]], np.float32),
    ),
}
each_network = pytest.mark.parametrize("network", NETWORKS.values(), ids=NETWORKS)


def samples_for(network):
    samples = np.random.default_rng(1).random((4, network.sizes[0]), np.float32)
    samples[0] = 0
    return samples


@each_network
def test_onnx_runs_alike_and_reads_back_whole(tmp_path, network):
    write_network(Learner.from_elsewhere(network), path := tmp_path / "net.onnx")
    onnx.checker.check_model(path, full_check=True)
    (theirs,) = onnxruntime.InferenceSession(path).run(None, {"input": (samples := samples_for(network))})
    assert np.allclose(theirs, predict(network, samples), atol=1e-5)
    again = read_network(path).learner.network
    assert (again.layout, again.classes) == (network.layout, NAMES)
    assert np.array_equal(again.parameters, network.plain().parameters)


@each_network
def test_pytorch_reproduces_the_outputs(tmp_path, network):
    torch = pytest.importorskip("torch")
    write_network(Learner.from_elsewhere(network), path := tmp_path / "model.py")
    theirs = runpy.run_path(str(path))["load"]()(torch.tensor(samples := samples_for(network)))
    assert np.allclose(theirs.detach(), predict(network, samples), atol=1e-5)


def test_names_stay_text_in_the_code(tmp_path):
    notes = write_network(Learner.from_elsewhere(NETWORKS["table"]), path := tmp_path / "model.py")
    assignments = [each for each in ast.parse(path.read_bytes()).body if isinstance(each, ast.Assign)]
    assert [tuple(ast.literal_eval(each.value)) for each in assignments] == [NETWORKS["table"].inputs.names, NAMES]
    assert "model.weights.npz" in notes[0]
    with np.load(tmp_path / "model.weights.npz") as weights:
        assert list(weights) == ["fc1.weight", "fc1.bias", "fc2.weight", "fc2.bias"]


def test_only_goodgames_own_code_is_replaced(tmp_path):
    learner, path = Learner.from_elsewhere(NETWORKS["plain"]), tmp_path / "model.py"
    path.write_text("class Mine: ...")
    with pytest.raises(GoodgameError, match="did not write"):
        write_network(learner, path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["class Mine: ..."]
    path.unlink()
    write_network(Learner.from_elsewhere(NETWORKS["table"]), path)
    write_network(learner, path)
    assert "Conv2d" in path.read_text("utf-8")


@pytest.mark.parametrize("name", ["net.txt", "net.json"])
def test_the_dense_formats_refuse_what_they_would_lose(tmp_path, name):
    for kind in ("plain", "rescaled neurons", "unit length"):
        with pytest.raises(GoodgameError, match="layers that are not dense"):
            write_network(Learner.from_elsewhere(NETWORKS[kind]), tmp_path / name)
    with pytest.raises(GoodgameError, match="only assumed"):
        write_network(
            replace(Learner.from_elsewhere(network_of("2-4-3")), assumed=frozenset(["activations"])), tmp_path / name
        )
