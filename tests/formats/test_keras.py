"""Keras files, built here as each version of Keras lays them out, and checked against a plain forward pass."""

import io
import json
import zipfile
from collections import Counter
from contextlib import suppress

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import predict
from goodgame.files.hdf5 import Hdf5Content
from goodgame.formats import NetworkFile, looks_like_network
from goodgame.formats.keras import reading

_random = np.random.default_rng(0)
PICTURES = _random.random((3, 10, 10, 1), np.float32)
FOLDERS = {
    "Conv2D": "conv2d",
    "Dense": "dense",
    "BatchNormalization": "batch_normalization",
    "Functional": "functional",
}


def layer(kind, *weights, **config):
    return {"class_name": kind, "config": config, "weights": [np.float32(each) for each in weights]}


def convolution(maps, filters, side=3, **config):
    return layer("Conv2D", _random.normal(0, 0.4, (side, side, maps, filters)), _random.normal(size=filters), **config)


def dense(inputs, units, activation="linear"):
    return layer("Dense", _random.normal(0, 0.2, (inputs, units)), _random.normal(size=units), activation=activation)


def batch_norm(units):
    gain = np.linspace(-1, 1.5, units)
    return layer("BatchNormalization", gain, *_random.normal(size=(2, units)), _random.uniform(0.5, 2, units), axis=-1)


def windows(maps, side, stride, padding, fill):
    if padding == "same":
        total = max(0, (-(-maps.shape[1] // stride) - 1) * stride + side - maps.shape[1])
        maps = np.pad(maps, [(0, 0), *[(total // 2, total - total // 2)] * 2, (0, 0)], constant_values=fill)
    return sliding_window_view(maps, (side, side), (1, 2))[:, ::stride, ::stride]


def forward(layers, x):
    """As Keras's documentation describes each layer, with the channels last."""
    for each in layers:
        config, weights = each["config"], each["weights"]
        match each["class_name"]:
            case "Functional":
                x = forward(config["layers"], x)
            case "Conv2D":
                patches = windows(x, len(weights[0]), config.get("strides", 1), config.get("padding"), 0)
                x = np.einsum("nhwcij,ijcf->nhwf", patches, weights[0]) + weights[1]
            case "MaxPooling2D" | "AveragePooling2D" as kind:
                patches = windows(x, config["pool_size"], config["pool_size"], config.get("padding"), np.nan)
                x = (np.nanmax if "Max" in kind else np.nanmean)(patches, axis=(4, 5))
            case "GlobalAveragePooling2D":
                x = x.mean(axis=(1, 2))
            case "ZeroPadding2D":
                x = np.pad(x, [(0, 0), *config["padding"], (0, 0)])
            case "Dense":
                x = x @ weights[0] + weights[1]
            case "BatchNormalization":
                x = (x - weights[2]) / np.sqrt(weights[3] + 1e-3) * weights[0] + weights[1]
            case "Rescaling":
                x = x * config["scale"] + config["offset"]
            case "Normalization":
                x = (x - config["mean"]) / np.sqrt(config["variance"])
            case "LeakyReLU":
                x = np.maximum(x, x * config["alpha"])
            case "Flatten":
                x = x.reshape(len(x), -1)
        x = {"relu": np.maximum(x, 0), "tanh": np.tanh(x)}.get(config.get("activation"), x)
    return x


def functional(*layers):
    layers = [layer("InputLayer"), *layers]
    for place, each in enumerate(layers):
        each.update(name=f"inner{place}", inbound_nodes=[[[f"inner{place - 1}", 0, 0, {}]]] * bool(place))
    return layer("Functional", layers=layers)


def config_of(layers):
    for place, each in enumerate(layers):
        each["config"]["name"] = f"layer{place}"
    start = layer("InputLayer", batch_input_shape=[None, 10, 10, 1], name="input")
    return json.dumps(layer("Sequential", layers=[start, *layers]), default=lambda _: None)


def save_h5(path, layers):
    with h5py.File(path, "w") as file:
        file.attrs["model_config"] = config_of(layers)
        for each in layers:
            leaves = each["config"].get("layers", [each])
            arrays = [array for part in (slice(2), slice(2, 4)) for leaf in leaves for array in leaf["weights"][part]]
            group = file.create_group(f"model_weights/{each['config']['name']}")
            group.attrs["weight_names"] = [f"inner/array{9 - place}:0" for place in range(len(arrays))]
            group.update(zip(group.attrs["weight_names"], arrays, strict=True))
    return path


def counted_arrays(layers, prefix="layers/"):
    counts = Counter()
    for each in filter(lambda each: each["class_name"] in FOLDERS, layers):
        kind = FOLDERS[each["class_name"]]
        folder = prefix + kind + f"_{counts[kind]}" * bool(counts[kind])
        counts[kind] += 1
        yield from ((f"{folder}/vars/{place}", array) for place, array in enumerate(each["weights"]))
        yield from counted_arrays(each["config"].get("layers", []), f"{folder}/layers/")


def save_keras(path, layers, prefix="layers/"):
    with h5py.File(weights := io.BytesIO(), "w") as file:
        file.update(counted_arrays(layers, prefix))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("config.json", config_of(layers))
        archive.writestr("model.weights.h5", weights.getvalue())
    return path


def assert_agrees(path, layers):
    sums = np.exp(forward(layers, PICTURES))
    ours = predict(NetworkFile(path).stated.network, PICTURES.reshape(3, -1))
    assert np.allclose(ours, sums / sums.sum(axis=1, keepdims=True), atol=1e-5)


@pytest.fixture
def in_memory(monkeypatch, tmp_path):
    """Saves as `.keras`, but hands over the arrays directly, which spares each test a process."""

    def save(layers):
        monkeypatch.setattr(reading, "read_hdf5", lambda *_: Hdf5Content(dict(counted_arrays(layers)), {}))
        return save_keras(tmp_path / "net.keras", layers)

    return save


FLATTEN, POOL = layer("Flatten"), layer("MaxPooling2D", pool_size=2)
NESTED = [
    layer("RandomRotation"),
    functional(convolution(1, 3, activation="relu"), batch_norm(3), convolution(3, 3, padding="same"), batch_norm(3)),
    *[POOL, FLATTEN, layer("Dropout"), dense(48, 5, "tanh"), *(dense(5, 5, "relu") for _ in range(11))],
    dense(5, 3, "softmax"),
]
MODELS = {
    "a shift before padding": [
        *[layer("Rescaling", scale=2, offset=-1), convolution(1, 3, 4, strides=2, padding="same", activation="relu")],
        *[batch_norm(3), layer("MaxPooling2D", pool_size=2, padding="same"), FLATTEN, batch_norm(27), dense(27, 3)],
    ],
    "activations after pooling": [
        *[convolution(1, 2), POOL, layer("LeakyReLU", alpha=0.3), convolution(2, 3, 1)],
        *[layer("AveragePooling2D", pool_size=3, padding="same"), layer("Activation", activation="tanh")],
        *[FLATTEN, dense(12, 3)],
    ],
    "uneven padding and no dense layer": [
        *[layer("Normalization", mean=0.1, variance=0.3), layer("ZeroPadding2D", padding=[[0, 1], [2, 0]])],
        *[convolution(1, 3, activation="relu"), layer("GlobalAveragePooling2D")],
    ],
    "a dense layer on maps": [convolution(1, 2, 8), dense(2, 4, "relu"), FLATTEN, dense(36, 3)],
}


@pytest.mark.parametrize("layers", MODELS.values(), ids=MODELS)
def test_layers_do_what_keras_describes(in_memory, layers):
    assert_agrees(in_memory(layers), layers)


@pytest.mark.parametrize(
    "save", [save_h5, save_keras, lambda *given: save_keras(*given, prefix="_layer_checkpoint_dependencies\\")]
)
def test_each_layer_finds_its_weights(tmp_path, save):
    path = save(tmp_path / "told by content", NESTED)
    assert looks_like_network(path)
    assert_agrees(path, NESTED)


def test_weights_alone(tmp_path):
    layers = [FLATTEN, dense(100, 6, "relu"), dense(6, 3)]
    with h5py.File(tmp_path / "3.weights.h5", "w") as file:
        file.update([*counted_arrays(layers), ("optimizer/vars/0", np.ones(6))])
    with h5py.File(tmp_path / "2.h5", "w") as file:
        file.attrs["layer_names"] = [b"flatten", b"hidden", b"answer"]
        for name, each in zip(["hidden", "answer"], layers[1:], strict=True):
            file.create_group(name).attrs["weight_names"] = names = [f"{name}/kernel:0", f"{name}/bias:0"]
            file[name].update(zip(names, each["weights"], strict=True))
    for path in tmp_path.iterdir():
        assert_agrees(path, layers)


def skipping():
    inner = functional(convolution(1, 1), layer("Add"))
    inner["config"]["layers"][2]["inbound_nodes"][0].append(["inner0", 0, 0, {}])
    return inner


@pytest.mark.parametrize(
    ("first", "cause"),
    [
        (layer("Lambda", function="anything"), "Lambda layer"),
        ({**layer("Dense"), "module": "this"}, "custom class"),
        (layer("LSTM"), "“LSTM”"),
        (convolution(1, 1, activation="mish"), "the activation “mish”"),
        (convolution(1, 1, strides=[1, 2]), "different strides"),
        (convolution(1, 1, dilation_rate=10**9), "goodgame cannot run|does not fit"),
        (layer("ZeroPadding2D", padding=[10**6, 10**6]), "padding far wider"),
        (layer("Conv2D", np.full((1, 1, 1, 1), np.nan), [0]), "NaN"),
        (layer("Conv2D"), "damaged"),
        (skipping(), "skip connection"),
    ],
)
def test_what_cannot_be_run_is_named(in_memory, first, cause):
    with pytest.raises(GoodgameError, match=cause):
        NetworkFile(in_memory([first, FLATTEN, dense(100, 3)]))


def virtual(file, other):
    layout = h5py.VirtualLayout((3,), "f4")
    layout[:] = h5py.VirtualSource(other, "numbers", (3,))
    file.create_virtual_dataset("array", layout)


@pytest.mark.parametrize(
    ("add", "cause"),
    [
        (lambda file, other: file.update(array=h5py.ExternalLink(other, "numbers")), "other files"),
        (lambda file, other: file.create_dataset("array", (3,), "f4", external=[(other, 0, 12)]), "other files"),
        (virtual, "other files"),
        (lambda file, _: file.create_dataset("array", (10**6, 10**6), "f4"), "the limit is"),
        (lambda file, _: file.create_dataset("array", (9000, 9000), "f4"), "times its size"),
        (lambda file, _: file.create_dataset("array", (3,), "f4", compression=307, allow_unknown_filter=True), "plug"),
    ],
)
def test_nothing_beyond_the_file_is_read_or_made(tmp_path, add, cause):
    with h5py.File(other := str(tmp_path / "other.h5"), "w") as file:
        file["numbers"] = np.ones(3, np.float32)
    with h5py.File(path := save_h5(tmp_path / "net.h5", [FLATTEN, dense(100, 3)]), "a") as file:
        add(file, other)
    with pytest.raises(GoodgameError, match=cause):
        NetworkFile(path)


@pytest.mark.parametrize("save", [save_h5, save_keras])
def test_a_truncated_file(tmp_path, save):
    path = save(tmp_path / "net", NESTED)
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(GoodgameError, match="cut short"):
        NetworkFile(path)


def test_a_file_on_which_the_hdf5_library_hangs(tmp_path):
    """The first entry in its heap of texts becomes free space of no length, which the library never gets past."""
    content = bytearray((path := save_h5(tmp_path / "net.h5", [FLATTEN, dense(100, 3)])).read_bytes())
    entry = content.index(b"GCOL") + 16
    content[entry : entry + 16] = bytes(16)
    path.write_bytes(content)
    with pytest.raises(GoodgameError, match="damaged"):
        NetworkFile(path)


KEYS = ["strides", "padding", "pool_size", "axis", "activation", "dilation_rate", "data_format", "use_bias", "scale"]
SCALARS = st.sampled_from([None, True, -1, 0, 1, 2, 7, 10**12, 0.5, "same", "channels_first", "softmax", {}])


@given(st.sampled_from(list(MODELS)), st.integers(0, 7), st.sampled_from(KEYS), SCALARS | st.lists(SCALARS, max_size=3))
def test_any_configuration_gives_a_network_or_a_clear_error(memory_cap, in_memory, name, place, key, value):
    layers = list(MODELS[name])
    changed = layers[place % len(layers)]
    layers[place % len(layers)] = {**changed, "config": {**changed["config"], key: value}}
    with suppress(GoodgameError):
        assert np.isfinite(predict(NetworkFile(in_memory(layers)).stated.network, PICTURES.reshape(3, -1))).all()
