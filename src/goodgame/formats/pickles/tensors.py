"""The arrays that a pickle's records describe: PyTorch's tensors and NumPy's arrays."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.formats.arrays.containers import from_bfloat16
from goodgame.formats.pickles.inert import PERSISTENT, Global, Instance

MAX_DIMENSIONS = 8
BFLOAT16, QUANTISED = "BFloat16Storage", "_rebuild_qtensor"
_TYPES = {
    "FloatStorage": "f4",
    "DoubleStorage": "f8",
    "HalfStorage": "f2",
    BFLOAT16: "u2",
    "LongStorage": "i8",
    "IntStorage": "i4",
    "ShortStorage": "i2",
    "CharStorage": "i1",
    "ByteStorage": "u1",
    "BoolStorage": "u1",
    "UntypedStorage": "u1",
    "QInt8Storage": "i1",
    "QUInt8Storage": "u1",
    "QInt32Storage": "i4",
    "ComplexFloatStorage": "c8",
    "ComplexDoubleStorage": "c16",
}


@dataclass(frozen=True)
class Storage:
    """A run of numbers in a PyTorch file. Each tensor is a view of one."""

    key: str
    kind: str

    @classmethod
    def of(cls, record: Any) -> Storage | None:
        match record:
            case Instance(maker, ("storage", Global(_, kind), str(key), *_)) if maker == PERSISTENT and kind in _TYPES:
                return cls(key, kind)
        return None

    @property
    def item_size(self) -> int:
        return np.dtype(_TYPES[self.kind]).itemsize


@dataclass(frozen=True)
class Tensors:
    contents: Mapping[str, bytes | memoryview] = field(default_factory=dict)
    """The bytes of each storage, by its key."""
    byte_order: str = "<"
    _numbers: dict[Any, NDArray[Any]] = field(default_factory=dict)
    """Many records may share the same numbers, which are converted only once."""

    def array(self, record: Instance) -> NDArray[Any] | None:
        """None if the record is no array of numbers. Raises ValueError if it does not fit what the file holds."""
        match record.maker.name, record.arguments, record.state:
            case "_rebuild_parameter" | "_rebuild_parameter_with_state", (Instance(maker, arguments), *_), _:
                return self._tensor(maker, arguments)
            case "_rebuild_from_type_v2" | "_rebuild_from_type", (Global() as maker, _, tuple(arguments), *_), _:
                return self._tensor(maker, arguments)
            case "_reconstruct", _, (_, tuple(shape), Instance() as kind, by_column, content):
                return self._from_numpy(content, kind, shape, bool(by_column))
            case "_frombuffer", (content, Instance() as kind, tuple(shape), "C" | "F" as order), _:
                return self._from_numpy(content, kind, shape, order == "F")
        return self._tensor(record.maker, record.arguments)

    def _tensor(self, maker: Global, arguments: tuple[Any, ...]) -> NDArray[Any] | None:
        if maker.name == "_rebuild_device_tensor_from_cpu_tensor" and isinstance(inner := arguments[0], Instance):
            maker, arguments = inner.maker, inner.arguments
        if maker.name not in ("_rebuild_tensor", "_rebuild_tensor_v2", QUANTISED):
            return None
        record, offset, shape, strides = arguments[:4]
        if not (storage := Storage.of(record)):
            raise ValueError("a tensor has no storage of a known type")
        if storage not in self._numbers:
            numbers = np.frombuffer(self.contents[storage.key], self.byte_order + _TYPES[storage.kind])
            self._numbers[storage] = from_bfloat16(numbers) if storage.kind == BFLOAT16 else numbers
        return _view(self._numbers[storage], offset, shape, strides)

    def _from_numpy(self, content: Any, kind: Instance, shape: tuple[Any, ...], by_column: bool) -> NDArray[Any] | None:
        match kind.arguments, kind.state:
            case (str(code), *_), (_, "<" | ">" | "|" as order, *_) if re.fullmatch(
                "f[248]|[iu][1248]|U[0-9]{1,3}", code
            ):
                _check_counts(shape)
                # Older protocols hold bytes as text, with one character for each.
                content = content.arguments[0] if isinstance(content, Instance) and content.arguments else content
                if not isinstance(content, str | bytes | bytearray):
                    return None
                if id(content) not in self._numbers:
                    raw = content.encode("latin-1") if isinstance(content, str) else content
                    self._numbers[id(content)] = np.frombuffer(raw, np.uint8)
                numbers: NDArray[Any] = self._numbers[id(content)].view(order + code)
                return numbers.reshape(shape, order="F" if by_column else "C")
        return None


def _view(numbers: NDArray[Any], offset: Any, shape: Any, strides: Any) -> NDArray[Any]:
    """Nothing is copied, and nothing is made until the view is known to lie within its storage."""
    for counts in ((offset,), shape, strides):
        _check_counts(counts)
    last = offset + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    if not math.prod(shape):
        return numbers[:0]
    if last >= len(numbers):
        raise ValueError("a tensor reaches beyond its storage")
    if math.prod(shape) > len(numbers):
        raise ValueError("a tensor claims more numbers than its storage holds")
    steps = [stride * numbers.itemsize for stride in strides]
    return np.ndarray(shape, numbers.dtype, numbers, offset * numbers.itemsize, steps)


def _check_counts(counts: Any) -> None:
    is_short = isinstance(counts, tuple) and len(counts) <= MAX_DIMENSIONS
    if not (is_short and all(type(each) is int and 0 <= each < 2**40 for each in counts)):
        raise ValueError("a tensor has an impossible size, stride or offset")
