"""Every reader of networks, under a memory cap, on files with wrong bytes and on well-formed files that lie.

Each format has a sound description of a small file, as nested lists and dictionaries, and a function that writes one.
"""

import copy
import io
import json
import os
import pickle
import random
import struct
import zipfile
import zlib
from dataclasses import is_dataclass
from pathlib import Path

import h5py
import numpy as np
import onnx
import pytest
import safetensors.numpy
from google.protobuf import json_format
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from torch_files import module, tensor, torch_bytes

from goodgame import formats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.scoring import predict
from goodgame.engine.settings import Settings
from goodgame.engine.shapes import parse_shape
from goodgame.files import hdf5
from goodgame.formats import native
from goodgame.formats import onnx as onnx_files
from goodgame.formats.keras import reading as keras_reading

pytestmark = pytest.mark.usefixtures("memory_cap")
EXAMPLES = 2000 if os.environ.get("GOODGAME_LONG") else 15


def ones(*shape):
    return np.ones(shape, np.float32)


NORM = {"weight": ones(2), "bias": ones(2), "running_mean": ones(2), "running_var": ones(2)}
DENSE = {"fc1.weight": ones(2, 5), "fc1.bias": ones(2), "fc2.weight": ones(3, 2), "fc2.bias": ones(3)}
DENSE |= {f"bn1.{key}": each for key, each in NORM.items()}
FILTERS = DENSE | {"conv1.weight": ones(2, 1, 5, 5), "conv1.bias": ones(2), "fc1.weight": ones(2, 288)}
LEARNER = Learner.fresh(parse_shape("784-2c5-p4-4-3"), Settings(activation="gelu", biases=True, optimizer="adam"))


def pytorch_checkpoint():
    return {"epoch": 1, "classes": ["a", "b", "c"], "model": {key: tensor(each) for key, each in DENSE.items()}}


def pytorch_model(kind):
    window = {"kernel_size": (5, 5), "stride": (1, 1), "padding": (0, 0), "dilation": (1, 1), "out_channels": 2}
    layers = [
        module("Conv2d", parameters={"weight": ones(2, 1, 5, 5), "bias": ones(2)}, **window),
        module("BatchNorm2d", parameters=NORM, eps=1e-5),
        module("PReLU", parameters={"weight": ones(1) / 4}),
        module("AvgPool2d", kernel_size=2, stride=2, padding=0, ceil_mode=False, count_include_pad=True),
        module("AdaptiveAvgPool2d", output_size=2),
        module("Linear", parameters={"weight": tensor(ones(3, 8))}),
    ]
    return module(kind, layers)


def keras_model(version):
    layers = {
        "InputLayer": ({"batch_input_shape": [None, 8, 8, 1]}, []),
        "Resizing": ({"height": 10, "width": 10, "interpolation": "bilinear"}, []),
        "ZeroPadding2D": ({"padding": [[1, 1], [1, 1]]}, []),
        "Conv2D": (
            {"strides": [1, 1], "dilation_rate": [1, 1], "padding": "valid", "activation": "relu"},
            [ones(3, 3, 1, 2), ones(2)],
        ),
        "BatchNormalization": ({"axis": [3], "epsilon": 1e-3}, list(NORM.values())),
        "MaxPooling2D": ({"pool_size": [2, 2], "strides": [2, 2], "padding": "same"}, []),
        "Reshape": ({"target_shape": [50]}, []),
        "Dense": ({"activation": "softmax", "use_bias": True}, [ones(50, 3), ones(3)]),
    }
    listed = [{"class_name": kind, "config": {"name": kind, **options}} for kind, (options, _) in layers.items()]
    arrays, names = {}, {}
    for kind, (_, weights) in layers.items():
        folder = f"model_weights/{kind}" if version == 2 else f"layers/{kind.lower()}/vars"
        arrays |= {f"{folder}/{place}": each for place, each in enumerate(weights)}
        names |= {folder: list(map(str, range(len(weights))))} if weights and version == 2 else {}
    return {"config": {"class_name": "Sequential", "config": {"layers": listed}}, "arrays": arrays, "names": names}


def hdf5_bytes(arrays, names=None, config=None):
    with h5py.File(content := io.BytesIO(), "w") as file:
        file.update(arrays)
        for folder, listed in (names or {}).items():
            file.require_group(folder).attrs["weight_names"] = listed
        file.attrs.update({"model_config": json.dumps(config)} if config else {})
    return content.getvalue()


def keras_3_bytes(model):
    return zipped({"config.json": json.dumps(model["config"]), "model.weights.h5": hdf5_bytes(model["arrays"])})


def onnx_model(producer):
    model = onnx.load_model_from_string(onnx_files.to_bytes(LEARNER))
    model.producer_name = producer or model.producer_name
    arrays = {each.name: onnx.numpy_helper.to_array(each) for each in model.graph.initializer}
    small = {name: each.tolist() for name, each in arrays.items() if each.dtype.kind == "i"}
    return {"model": json_format.MessageToDict(model), "whole numbers": small}


def onnx_bytes(described):
    model = json_format.ParseDict(described["model"], onnx.ModelProto())
    for each in model.graph.initializer:
        if each.name in described["whole numbers"]:
            each.CopyFrom(onnx.numpy_helper.from_array(np.int64(described["whole numbers"][each.name]), each.name))
    return model.SerializeToString()


def with_headers(arrays):
    return {name: {"shape": list(each.shape), "type": "<f4", "numbers": each} for name, each in arrays.items()}


def npy_files(arrays):
    files = {}
    for name, each in arrays.items():
        header = {"descr": each["type"], "fortran_order": False, "shape": tuple(each["shape"])}
        np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
        files[f"{name}.npy"] = file.getvalue() + each["numbers"].tobytes()
    return files


def safetensors_bytes(arrays):
    header, numbers = {}, b""
    for name, each in arrays.items():
        start, numbers = len(numbers), numbers + each["numbers"].tobytes()
        kind = {"<f4": "F32"}.get(each["type"], each["type"])
        header[name] = {"dtype": kind, "shape": each["shape"], "data_offsets": [start, len(numbers)]}
    return struct.pack("<Q", len(text := json.dumps(header).encode())) + text + numbers


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return file.getvalue()


def native_file(content):
    header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    tensors = dict(sorted(safetensors.numpy.load(content).items()))
    return {"about": json.loads(header["__metadata__"]["goodgame"]), "tensors": tensors}


def native_bytes(described):
    """Its checksum is right, so that the reader goes on to the lies."""
    text, tensors = json.dumps(described["about"]), described["tensors"]
    checksum = zlib.crc32(text.encode() + b"".join(tensors[name].tobytes() for name in sorted(tensors)))
    return safetensors.numpy.save(tensors, {"goodgame": text, "crc32": f"{checksum:08x}"})


FORMAT_1 = Path(__file__).parents[1] / "fixtures/home-1-tables/bars.safetensors"
FORMATS = {
    "PyTorch zip": (pytorch_checkpoint(), torch_bytes),
    "PyTorch older": (pytorch_checkpoint(), lambda saved: torch_bytes(saved, older=True)),
    "PyTorch sequential": (pytorch_model("Sequential"), torch_bytes),
    "PyTorch class": (pytorch_model("__main__ Net"), lambda saved: torch_bytes(saved, older=True)),
    "pickle": (DENSE, pickle.dumps),
    "Keras 2": (keras_model(2), lambda model: hdf5_bytes(**model)),
    "Keras 3": (keras_model(3), keras_3_bytes),
    "Keras weights": ({"layers/dense/vars/0": ones(5, 2), "layers/dense_1/vars/0": ones(2, 3)}, hdf5_bytes),
    "ONNX": (onnx_model("pytorch"), onnx_bytes),
    "ONNX from goodgame": (onnx_model(None), onnx_bytes),
    "safetensors": (with_headers(DENSE), safetensors_bytes),
    "npz": (with_headers(DENSE), lambda arrays: zipped(npy_files(arrays))),
    "npz with filters": (FILTERS, lambda arrays: zipped(npy_files(with_headers(arrays)))),
    "npy files": (with_headers(DENSE), npy_files),
    "format 1": (native_file(FORMAT_1.read_bytes()), native_bytes),
    "format 2": (native_file(native.to_bytes(LEARNER)), native_bytes),
}
NUMBERS = [-(2**40), -2, -1, 0, 1, 2, 3, 7, 99, 999, 5000, 60_000, 2**24, 2**31, 2**62]
ODDITIES = [None, True, 0.5, 1e38, float("nan"), "", "same", "²\n", "9" * 5000, [], {}, [[]], [1, 1, 1]]


def lie(value, chance, words):
    """Something else in the place of this value, and mostly of the same kind."""
    if isinstance(value, np.ndarray):
        shape = [chance.choice([size, size, size, 0, 1, size + 1, 2 * size]) for size in value.shape]
        shape = chance.choice([shape, shape, shape[::-1], shape[1:], [*shape, 1], [1, 1, *shape]])
        with np.errstate(all="ignore"):
            numbers = np.full(shape, chance.choice([1, 1, 1, 0, -1, 1e30, 1e-30, np.nan]))
            return numbers.astype(chance.choice([value.dtype] * 4 + ["f2", "f8", "i8", "u1"]))
    if chance.random() < 0.2:
        return copy.deepcopy(chance.choice(ODDITIES))
    if isinstance(value, int | float) or (isinstance(value, str) and value.isdecimal()):
        return type(value)(chance.choice(NUMBERS))
    if isinstance(value, list | tuple):
        return chance.choice([value[1:], value[::-1], value * 2, value * 300, value[:1] + value])
    return chance.choice(words)


def parts_of(value):
    if is_dataclass(value):
        return vars(value)
    return dict(enumerate(value)) if isinstance(value, list | tuple) else value if isinstance(value, dict) else {}


def places_in(value, way=()):
    for key, part in parts_of(value).items():
        yield (*way, key), part
        yield from places_in(part, (*way, key))


def with_lie_at(way, value, chance, words):
    """A copy in which the part at the end of this way is changed, renamed or left out."""
    (key, *rest), parts = way, dict(parts_of(value))
    if rest or is_dataclass(value) or chance.random() < 0.75:
        parts[key] = with_lie_at(rest, parts[key], chance, words) if rest else lie(parts[key], chance, words)
    elif (part := parts.pop(key)) is not None and chance.random() < 0.5:
        parts[chance.choice(words)] = part
    if is_dataclass(value):
        return type(value)(**parts)
    return parts if isinstance(value, dict) else type(value)(parts.values())


def with_wrong_bytes(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        # Most of the bytes of some formats are padding, in which a change would test nothing.
        at = chance.choice([at for at, byte in enumerate(content) if byte] or [0]) + chance.randrange(2)
        new = chance.choice([chance.randbytes(1), chance.randbytes(1), b"\0", b"9", b"\xff\xff\xff\x7f"])
        content[at : at + chance.choice([len(new)] * 8 + [0, 999])] = new
    return bytes(content)


def saved(folder, files):
    """One file, or a folder of them."""
    for old in folder.iterdir():
        old.unlink()
    for name, content in files.items() if isinstance(files, dict) else [("net", files)]:
        (folder / name).write_bytes(content)
    return folder if isinstance(files, dict) else folder / "net"


def assert_usable_or_refused(path):
    """A network that opens must also run, and the autosave must be able to keep it."""
    assert formats.looks_like_network(path) in (True, False)
    try:
        file = formats.NetworkFile(path)
        network = file.stated.network
        assert file.summary and np.isfinite(network.parameters).all()
        with np.errstate(all="ignore"):  # huge weights may overflow
            assert predict(network, ones(1, network.sizes[0])).shape == (1, len(network.classes))
        assert native.to_bytes(file.load(None).learner)
    except GoodgameError as error:
        assert "\n" not in str(error)


@pytest.fixture
def hdf5_in_this_process(monkeypatch):
    """The HDF5 library is safe on files that it wrote itself, and a process for each would be slow."""

    def read(path, content, attributes):
        with h5py.File(io.BytesIO(content)) as file:
            return hdf5._read(path, file, len(content), attributes)

    monkeypatch.setattr(keras_reading, "read_hdf5", read)


@pytest.mark.parametrize("name", FORMATS)
def test_the_sound_file_opens(tmp_path, hdf5_in_this_process, name):
    description, write = FORMATS[name]
    assert formats.NetworkFile(saved(tmp_path, write(description))).stated.network.sizes[-1] in (2, 3)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=EXAMPLES)
@given(seed=st.integers())
def test_shapes_sizes_and_names_that_lie(tmp_path, hdf5_in_this_process, name, seed):
    (description, write), chance = FORMATS[name], random.Random(seed)
    words = [each for way, part in places_in(description) for each in (way[-1], part) if isinstance(each, str)]
    for _ in range(chance.randint(1, 2)):
        description = with_lie_at(chance.choice(list(places_in(description)))[0], description, chance, words)
    try:
        path = saved(tmp_path, write(description))
    except Exception:  # the format cannot even express this lie
        reject()
    assert_usable_or_refused(path)


@pytest.mark.parametrize("name", FORMATS)
def test_wrong_bytes(tmp_path, name):
    description, write = FORMATS[name]
    files = write(description)

    @settings(max_examples=EXAMPLES // 15 if "Keras" in name else EXAMPLES)  # each HDF5 file needs a process
    @given(st.integers().map(random.Random))
    def check(chance):
        if isinstance(files, dict):
            part = chance.choice(list(files))
            assert_usable_or_refused(saved(tmp_path, files | {part: with_wrong_bytes(files[part], chance)}))
        else:
            assert_usable_or_refused(saved(tmp_path, with_wrong_bytes(files, chance)))

    check()
