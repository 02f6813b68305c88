"""Writing PyTorch's two formats without PyTorch."""

import io
import pickle
import struct
import zipfile
from dataclasses import dataclass

import numpy as np

STORAGES = {"float32": "Float", "float64": "Double", "float16": "Half", "uint16": "BFloat16", "int64": "Long"}


@dataclass
class Call:
    name: str
    arguments: tuple = ()
    state: object = None


@dataclass
class Tensor:
    numbers: np.ndarray
    shape: tuple
    strides: tuple
    offset: int = 0


def tensor(array):
    array = np.ascontiguousarray(array)
    return Tensor(array.ravel(), array.shape, tuple(step // array.itemsize for step in array.strides))


def module(kind, children=(), parameters=None, **attributes):
    modules = children if isinstance(children, dict) else {str(at): each for at, each in enumerate(children)}
    state = {"_parameters": parameters or {}, "_buffers": {}, "_modules": modules, **attributes}
    return Call(kind if " " in kind else f"torch.nn.modules.all {kind}", (), state)


def pickled(value, storages):
    def parts(values):
        return b"".join(pickled(each, storages) for each in values)

    def named(name):
        return b"c" + name.replace(" ", "\n").encode() + b"\n"

    match value:
        case np.ndarray():
            return pickled(tensor(value), storages)
        case Tensor(numbers, shape, strides, offset):
            storages.append(numbers)
            kind = named(f"torch {STORAGES[numbers.dtype.name]}Storage")
            storage = b"(" + parts(["storage"]) + kind + parts([str(len(storages)), "cuda:0", len(numbers)]) + b"tQ"
            return named("torch._utils _rebuild_tensor_v2") + b"(" + storage + parts([offset, shape, strides]) + b"tR"
        case Call(name, arguments, state):
            return named(name) + parts([arguments]) + b"R" + (b"" if state is None else parts([state]) + b"b")
        case dict():
            return b"}(" + parts(part for pair in value.items() for part in pair) + b"u"
        case tuple() | list():
            return b"(" + parts(value) + (b"t" if isinstance(value, tuple) else b"l")
    return pickle.dumps(value, 2)[2:-1]


def torch_bytes(value, older=False):
    storages = []
    content = b"\x80\x02" + pickled(value, storages) + b"."
    keys = [str(at + 1) for at in range(len(storages))]
    if older:
        start = b"".join(pickle.dumps(each, 2) for each in (0x1950A86A20F9469CFC6C, 1001, {"little_endian": True}))
        return (
            start
            + content
            + pickle.dumps(keys, 2)
            + b"".join(struct.pack("<q", len(s)) + s.tobytes() for s in storages)
        )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("net/data.pkl"), content)
        for key, numbers in zip(keys, storages, strict=True):
            archive.writestr(zipfile.ZipInfo(f"net/data/{key}"), numbers.tobytes())
    return file.getvalue()
