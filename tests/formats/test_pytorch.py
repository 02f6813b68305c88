"""PyTorch files and other pickles, which are read as data and never run."""

import pickle
import sys
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from torch_files import Call, Tensor, module, pickled, tensor, torch_bytes

from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import predict
from goodgame.formats import NetworkFile, looks_like_network, read_network

RANDOM = np.random.default_rng(0)
# Multiples of a quarter are exact in every precision.
STATE = {
    name: (RANDOM.integers(-8, 8, shape) / 4).astype(np.float32)
    for name, shape in {"fc1.weight": (4, 5), "fc1.bias": 4, "fc2.weight": (3, 4), "fc2.bias": 3}.items()
}
METADATA = {name: {} for name in ("", "fc1", "gelu", "fc2")}
FORMATS = pytest.mark.parametrize("older", [False, True], ids=["zip", "older"])


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    path = tmp_path_factory.mktemp("torch") / "net.bin"

    def opened(content):
        path.write_bytes(content)
        return NetworkFile(path).stated.network

    return opened


def assert_is_state(network):
    assert [each.T.tolist() for each in network.weights] == [STATE[f"fc{n}.weight"].tolist() for n in (1, 2)]
    assert [each.tolist() for each in network.biases] == [STATE[f"fc{n}.bias"].tolist() for n in (1, 2)]


def linear(name):
    return module("Linear", parameters={part: STATE[f"{name}.{part}"] for part in ("weight", "bias")})


SAVED = {
    "state dictionary": STATE,
    "parallel": {f"module.{key}": each for key, each in STATE.items()},
    "half": {key: each.astype(np.float16) for key, each in STATE.items()},
    "double": {key: each.astype(np.float64) for key, each in STATE.items()},
    "bfloat16": {key: (each.view(np.uint32) >> 16).astype(np.uint16) for key, each in STATE.items()},
    "view": STATE | {"fc1.weight": Tensor(np.r_[np.float32(9), STATE["fc1.weight"].T.ravel()], (4, 5), (1, 4), 1)},
    "checkpoint": {
        "args": Call("argparse Namespace", (), {"lr": 0.1}),
        "best": np.float64(0.9),
        "optimizer": {"state": {0: {"exp_avg": STATE["fc1.weight"]}}},
        "ema": {key: each * 2 for key, each in STATE.items()},
        "model": STATE,
    },
    "whole model": module("__main__ Net", {"fc1": linear("fc1"), "fc2": linear("fc2")}),
}


@FORMATS
@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_what_people_save(opened, tmp_path, saved, older):
    assert_is_state(opened(content := torch_bytes(saved, older)))
    (tmp_path / "model.tar").write_bytes(content)
    assert looks_like_network(tmp_path / "model.tar")


@pytest.mark.parametrize("protocol", range(6))
def test_a_pickle_of_numpy_arrays(opened, protocol):
    assert_is_state(opened(pickle.dumps({key: np.asfortranarray(each) for key, each in STATE.items()}, protocol)))


def test_a_whole_sequential_states_its_layers(opened):
    filters, weights = (RANDOM.normal(size=size).astype(np.float32) for size in [(2, 1, 1, 1), (3, 98)])
    layers = [
        module("Conv2d", parameters={"weight": filters, "bias": None}, stride=(2, 2), padding=(0, 0), dilation=(1, 1)),
        module("Tanh"),
        module("AvgPool2d", kernel_size=2, stride=2, padding=0, ceil_mode=False, count_include_pad=True),
        module("Flatten"),
        module("Linear", parameters={"weight": weights, "bias": None}),
    ]
    picture = RANDOM.random((28, 28), np.float32)
    sums = weights @ np.tanh(filters[:, 0] * picture[::2, ::2]).reshape(2, 7, 2, 7, 2).mean(axis=(2, 4)).ravel()
    outputs = predict(opened(torch_bytes(module("Sequential", layers))), picture.reshape(1, -1))
    assert np.allclose(outputs, np.exp(sums) / np.exp(sums).sum(), atol=1e-5)


@FORMATS
def test_nothing_that_a_file_names_is_imported_or_called(opened, tmp_path, monkeypatch, older):
    marker, imported = tmp_path / "called", tmp_path / "imported"
    (tmp_path / "named_by_a_file.py").write_text(f"open({str(imported)!r}, 'w').close()\nrun = int")
    monkeypatch.syspath_prepend(tmp_path)
    calls = [Call("os mkdir", (str(marker),)), Call("named_by_a_file run")]
    assert_is_state(opened(torch_bytes({"model": STATE, "extra": calls}, older)))
    assert not marker.exists() and not imported.exists()

    # Python's own reader does run these very calls.
    pickle.loads(b"\x80\x02" + pickled(calls, []) + b".")
    del sys.modules["named_by_a_file"]
    assert marker.exists() and imported.exists()


@FORMATS
@pytest.mark.parametrize(
    ("shape", "strides", "offset", "cause"),
    [
        ((4, 5), (5, 1), 1, "beyond its storage"),
        ((4, 5), (6, 1), 0, "beyond its storage"),
        ((10**6, 10**6), (0, 0), 0, "more numbers than its storage"),
        ((4, 5), (-5, 1), 15, "impossible"),
        ((4, 5), (5, 1), -1, "impossible"),
    ],
)
def test_a_tensor_must_lie_within_its_storage(opened, shape, strides, offset, cause, older):
    with pytest.raises(GoodgameError, match=cause):
        opened(torch_bytes(STATE | {"fc1.weight": Tensor(np.ones(20, np.float32), shape, strides, offset)}, older))


def test_a_frozen_first_layer_is_not_taken_for_an_unused_one(opened):
    frozen = np.linspace(-1, 1, 45, dtype=np.float32).reshape(5, 9) / np.float32(3.001)
    assert opened(torch_bytes({"fc0.weight": frozen, **STATE})).sizes == (9, 5, 4, 3)


@pytest.mark.parametrize(
    ("saved", "activation"),
    [
        (STATE | {"act.weight": np.float32([0.3])}, "leaky_relu:0.3"),
        (module("__main__ Net", {"fc1": linear("fc1"), "fc2": linear("fc2"), "act": module("SiLU")}), "silu"),
        (module("__main__ Net", {"fc1": linear("fc1"), "fc2": linear("fc2"), "end": module("Sigmoid")}), "relu"),
        (Call("collections OrderedDict", (list(STATE.items()),), {"_metadata": METADATA}), "gelu"),
    ],
    ids=["PReLU", "a module's class", "a sigmoid for the outputs", "a module's name"],
)
def test_the_file_points_to_its_activation(opened, saved, activation):
    assert opened(torch_bytes(saved)).activations == (activation,)


def test_a_module_without_weights_that_cannot_be_run_is_refused(opened):
    with pytest.raises(GoodgameError, match="uses ReLU6"):
        opened(
            torch_bytes(module("__main__ Net", {"fc1": linear("fc1"), "act": module("ReLU6"), "fc2": linear("fc2")}))
        )


def test_weights_that_pytorch_would_compute_are_refused(opened):
    pruned = {key.replace("fc1.weight", "fc1.weight_orig"): each for key, each in STATE.items()}
    with pytest.raises(GoodgameError, match="pruning"):
        opened(torch_bytes(pruned | {"fc1.weight_mask": np.ones((4, 5), np.float32)}))


def test_a_pickle_without_weights_is_refused(tmp_path):
    endless = []
    endless += [endless, {"loss": [0.5]}]
    (path := tmp_path / "history.pkl").write_bytes(pickle.dumps(endless))
    with pytest.raises(GoodgameError, match="holds no weights"):
        read_network(path)


NAMES = ["torch._utils _rebuild_tensor_v2", "torch._utils _rebuild_parameter", "numpy _reconstruct", "x OrderedDict"]
KINDS = ["Sequential", "Conv2d", "Linear", "MaxPool2d", "BatchNorm2d", "PReLU", "AdaptiveAvgPool2d", "__main__ Net"]
KEYS = st.sampled_from(["a.weight", "a.bias", "b.weight", "weight", "b.running_mean", "_modules", "classes", "stride"])
SHAPES = st.lists(st.integers(0, 3), max_size=5).map(lambda shape: tensor(np.ones(shape, np.float32)))
RECORDS = st.recursive(
    st.none() | st.integers() | st.text(max_size=2) | SHAPES,
    lambda inner: (
        st.dictionaries(KEYS, inner)
        | st.builds(Call, st.sampled_from(NAMES), st.lists(inner, max_size=5).map(tuple), inner)
        | st.builds(module, st.sampled_from(KINDS), st.lists(inner, max_size=3), st.dictionaries(KEYS, SHAPES))
    ),
    max_leaves=12,
)


@given(RECORDS, st.booleans())
def test_any_records_open_or_are_refused(memory_cap, opened, value, older):
    with suppress(GoodgameError):
        assert np.isfinite(opened(torch_bytes(value, older)).parameters).all()
