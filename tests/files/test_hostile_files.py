"""Both readers, on files that are not what they seem, claim too much, or have been mangled."""

import gzip
import io
import json
import pickle
import struct
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from goodgame.data.reading import read_dataset
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.settings import Settings
from goodgame.formats import looks_like_network, native, neuron_json, onnx, read_network, text2020


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=6) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def npz(**arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


@pytest.mark.parametrize("read", [read_dataset, read_network])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "Git LFS pointer"),
        (b"\n<!DOCTYPE html><html>", "web page"),
        *((pickle.dumps({"w": [1.0]}, protocol), "pickle") for protocol in (0, 2, 4)),
        (gzip.compress(pickle.dumps((np.zeros(2), 1))), "pickle"),
        (zipped({"model/data.pkl": b"."}), "pickle"),
        (npz(weights=np.array([[1], None], object)), "pickle"),
        (zipped({"[Content_Types].xml": b"<"}), "Save the sheet as CSV"),
        (zipped({"digits/1.png": b""}), "Unpack it"),
        (gzip.compress(bytes(range(256)) * 9)[:-30], "cut short"),
        (npz(x=np.zeros((9, 9)))[:-40], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(tmp_path, read, content, cause):
    (path := tmp_path / "file").write_bytes(content)
    with pytest.raises(GoodgameError, match=cause):
        read(path)


@pytest.mark.parametrize("read", [read_dataset, read_network])
def test_a_missing_file_is_named(tmp_path, read):
    with pytest.raises(GoodgameError, match="absent: No such file"):
        read(tmp_path / "absent")


UNDER_A_CAP = """
import resource, sys
from pathlib import Path
from goodgame.data.reading import read_dataset
from goodgame.engine.errors import GoodgameError
from goodgame.formats import read_network
import onnx
used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 200 * 2**20,) * 2)
for path in map(Path, sys.argv[1:]):
    try:
        print((read_network if path.name.startswith("net") else read_dataset)(path))
    except GoodgameError as error:
        print("GoodgameError:", error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
def test_limits_hold_under_a_memory_cap(tmp_path):
    def idx_header(*shape):
        return struct.pack(">HBB3I", 0, 8, 3, *shape)

    np.lib.format.write_array_header_1_0(
        claim := io.BytesIO(), {"descr": "<f4", "fortran_order": False, "shape": (30_000, 30_000)}
    )
    endless = gzip.compress(bytes(2**24)) * 300
    tensor = json.dumps({"w": {"dtype": "F32", "shape": [30_000, 30_000], "data_offsets": [0, 3_600_000_000]}})
    model = pytest.importorskip("onnx").load_model_from_string(SEEDS["net.onnx"])
    model.graph.initializer[0].dims[:] = [784, 999_999_999]
    cases = {
        "huge.idx": (idx_header(2**32 - 1, 28, 28), "the limit is"),
        "hollow.idx": (idx_header(1_000_000, 28, 28), "header claims"),
        "endless.idx": (gzip.compress(idx_header(1_000_000, 28, 28)) + endless, "times its size"),
        "endless.csv.gz": (gzip.compress(b"0,1\n" * 2**22) * 300, "times its size"),
        "lines.csv.gz": (gzip.compress(b"\n" * 2**23), "lines, which is the limit"),
        "wide.csv.gz": (gzip.compress(b"1," * 2**22), "the limit is"),
        "hollow.npz": (zipped({"x.npy": claim.getvalue()}), "claims more"),
        "hollow.npy": (claim.getvalue(), "claims more"),
        "endless.npz": (zipped({"x.npy": bytes(2**26 + 1)}), "times its size"),
        "deep.json": (b"[" * 100_000, "nests too deeply"),
        "net.txt": (b"784,999999999,10\n0.5\n", "the limit is"),
        "net-hollow.txt": (b"784,60000,10\n0.5\n", "the file holds 1"),
        "net.json": (b'{"sizes": [784, 999999999, 10], "weights": [], "biases": []}', "the limit is"),
        "net.safetensors": (struct.pack("<Q", len(tensor)) + tensor.encode(), "cut short"),
        "net.onnx": (model.SerializeToString(), "the limit is"),
    }
    paths = [tmp_path / str(number) / name for number, name in enumerate(cases)]
    for path, (content, _) in zip(paths, cases.values(), strict=True):
        path.parent.mkdir()
        path.write_bytes(content)
    result = subprocess.run([sys.executable, "-c", UNDER_A_CAP, *paths], capture_output=True, text=True, check=True)
    for line, (_, cause) in zip(result.stdout.splitlines(), cases.values(), strict=True):
        assert line.startswith("GoodgameError") and cause in line


RELU = Learner.fresh((2, 3, 2), Settings())
SIGMOID = Learner.fresh((2, 2, 1), Settings(activation="sigmoid", output="sigmoid", biases=True))
LAYERS = {"w1": np.ones((3, 2)), "b1": np.ones(3), "w2": np.ones((2, 3)), "b2": np.ones(2)}
SEEDS = {
    "table.csv": b'Title\n\nid,a,b,class\n1,0.5,"1,5",x\n2,0,1,y\n3,1,0,x\n4,1,1,y\n',
    "pictures.csv": b"".join(b"%d," % label + b",".join([b"0", b"200"] * 32) + b"\n" for label in range(3)),
    "table.json": b'[{"Values": [0, 1], "Targets": [1]}, {"Values": [1, 1], "Targets": [0]}]',
    "images.idx": struct.pack(">HBB3I", 0, 8, 3, 2, 2, 2) + bytes(range(8)),
    "data.npz": npz(x_train=np.ones((2, 3, 3)), y_train=np.arange(2)),
    "net.txt": text2020.to_bytes(RELU),
    "net.json": neuron_json.to_bytes(SIGMOID),
    "nielsen.json": b'{"sizes": [2, 1], "weights": [[[0.5, -1]]], "biases": [[[0.1]]]}',
    "net.onnx": onnx.to_bytes(SIGMOID),
    "net.npz": npz(**LAYERS),
    "foreign.safetensors": safetensors.numpy.save(LAYERS),
    "net.safetensors": native.to_bytes(RELU),
}
PIECES = [*(bytes([byte]) for byte in b',;\t \n\r"#[]{}-.09\0\xff'), b"", b"1e99", b"null", b"nan", b"true", b"[]"]


def result_or_clear_error(path):
    assert looks_like_network(path) in (True, False)
    for read in (lambda: read_dataset(path).train.inputs, lambda: read_network(path).learner.network.parameters):
        try:
            assert np.isfinite(read()).all()
        except GoodgameError as error:
            assert "\n" not in str(error)


@pytest.mark.parametrize("name", SEEDS)
@given(data=st.data())
def test_a_mangled_file_gives_a_result_or_a_clear_error(memory_cap, tmp_path, name, data):
    content = bytearray(SEEDS[name])
    pieces = st.sampled_from(PIECES) | st.binary(min_size=1, max_size=2)
    for start, length, piece in data.draw(
        st.lists(st.tuples(st.integers(0, len(content)), st.sampled_from([0, 1, 1, 1, 3, 9, 999]), pieces), max_size=4)
    ):
        content[start : start + length] = piece
    (path := tmp_path / name).write_bytes(content)
    result_or_clear_error(path)


CELLS = st.sampled_from(
    ["0", "1", "2", "0.5", "1,5", "1,234", "-3", "", " ", "a", "b", "label", "id", "y", "yes", "#", '"']
)


@given(st.lists(st.lists(CELLS, max_size=5), max_size=7), st.sampled_from(",;\t "))
def test_any_cells_give_a_result_or_a_clear_error(memory_cap, tmp_path, rows, separator):
    (path := tmp_path / "cells.csv").write_text("\n".join(map(separator.join, rows)))
    result_or_clear_error(path)


NAMES = st.from_regex(r"[xy](_test)?|[wb][12]|arr_[01]|classes|mean|std|bn[.](running_mean|weight)", fullmatch=True)
ARRAYS = st.builds(
    lambda shape, kind, value: np.full(shape, value).astype(kind),
    st.lists(st.sampled_from([0, 1, 2, 3, 3, 3]), max_size=4),
    st.sampled_from(["f4", "f4", "f8", "f2", "u1", "i8", "?", "U2", "S2", "c8"]),
    st.sampled_from([0, 1, 2.5, 200]),
)


@given(st.dictionaries(NAMES, ARRAYS, max_size=4))
def test_any_arrays_give_a_result_or_a_clear_error(memory_cap, tmp_path, arrays):
    (path := tmp_path / "arrays.npz").write_bytes(npz(**arrays))
    result_or_clear_error(path)


KEYS = st.from_regex("Values|Targets|sizes|weights|biases|InputLayer|OutputLayer|Synapses|Id|Bias", fullmatch=True)
JSON = st.recursive(
    st.none() | st.integers(-2, 3) | st.floats() | st.sampled_from(["1", "x", 10**400]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


@given(JSON)
def test_any_json_gives_a_result_or_a_clear_error(memory_cap, tmp_path, content):
    (path := tmp_path / "any.json").write_text(json.dumps(content))
    result_or_clear_error(path)
