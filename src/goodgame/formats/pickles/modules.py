"""Whole saved models. Each module states its settings, but only an `nn.Sequential` states the order of its calls."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from goodgame.data.mnist import PICTURE
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.activations import spelt_activation
from goodgame.engine.layers.convolution import Convolution
from goodgame.engine.layers.pooling import AveragePooling, MaxPooling, Pooling
from goodgame.engine.layers.sliding import Sliding
from goodgame.files.npz import Arrays
from goodgame.formats.arrays.outline import Outline
from goodgame.formats.chain import ChainBuilder
from goodgame.formats.partial import PartialNetwork
from goodgame.formats.pickles.contents import Contents, Module

_ACTIVATIONS = {"ReLU": "relu", "Sigmoid": "sigmoid", "Tanh": "tanh", "GELU": "gelu", "SiLU": "silu", "ELU": "elu"}
_ACTIVATIONS |= {"SELU": "selu", "Softmax": "softmax", "LogSoftmax": "softmax"}
_POOLINGS: dict[str, type[Pooling]] = {"MaxPool2d": MaxPooling, "AvgPool2d": AveragePooling}
_GLOBAL_POOLINGS: dict[str, type[Pooling]] = {"AdaptiveMaxPool2d": MaxPooling, "AdaptiveAvgPool2d": AveragePooling}
_IDLE = ("Sequential", "DataParallel", "Identity", "Flatten", "Unflatten", "Dropout", "Dropout1d", "Dropout2d")
_UNSUPPORTED = {
    *("CELU", "Mish", "ReLU6", "RReLU", "Softplus", "Softsign", "Hardswish", "Hardsigmoid", "Hardtanh"),
    *("LayerNorm", "GroupNorm", "InstanceNorm1d", "InstanceNorm2d", "LocalResponseNorm"),
}
"""They may have no weights, and would then go unnoticed in a model with a class of its own."""
LARGER_SIDES = (32, 64)


def read_sequential(name: str, contents: Contents) -> PartialNetwork | None:
    """None unless the model is made of PyTorch's own modules alone, so that it has no code of its own."""
    modules = contents.modules
    if not modules or modules[0].kind not in _IDLE or any(each.kind.startswith(".") for each in modules):
        return None
    first = next((each for each in contents.arrays.values() if each.ndim > 1), np.empty((0, 0)))
    if first.ndim != 4:
        return _built(ChainBuilder(name, (1, first.shape[1])), modules, contents.arrays)
    # The size of the picture is not stated, but few sizes fit the dense layers.
    for side in (PICTURE[0], *LARGER_SIDES):
        with suppress(_MisfitError):
            return _built(ChainBuilder(name, (1, first.shape[1], side, side)), modules, contents.arrays)
    return None


def outline_of(name: str, contents: Contents) -> Outline:
    if unsupported := [each.kind for each in contents.modules if each.kind in _UNSUPPORTED]:
        raise GoodgameError(f"{name} uses {unsupported[0]}, which goodgame cannot run.")
    owners = {key.rpartition(".")[0]: None for key in contents.arrays}
    names = [each.name if each.name in owners else f"{each.name} {each.kind}" for each in contents.modules]
    listed = contents.layer_names if owners.keys() <= set(contents.layer_names) else list(owners)
    # A sigmoid or a softmax may be meant for the outputs, and so tells nothing of the hidden layers.
    activations = [_activation(each, contents.arrays.get(f"{each.name}.weight")) for each in contents.modules]
    hidden = [each for each in activations if each and each not in ("sigmoid", "softmax")]
    return Outline(names or listed, dict(_sliding(name, contents.modules)), hidden)


class _MisfitError(ValueError):
    pass


def _built(chain: ChainBuilder, modules: Sequence[Module], arrays: Arrays) -> PartialNetwork:
    for module in modules:
        parts = ("weight", "bias", "running_mean", "running_var")
        found = (arrays.get(f"{module.name}.{part}") for part in parts)
        _add(chain, module, *(None if each is None else each.astype(np.float32) for each in found))
    return chain.finish()


def _add(chain: ChainBuilder, module: Module, *arrays: Any) -> None:
    kind, given, (weights, biases, mean, variance) = module.kind, module.attributes, arrays
    if kind == "Linear":
        if weights.shape[1] != math.prod(chain.shape):
            raise _MisfitError("its layers do not fit each other")
        chain.multiply(weights.T, biases)
    elif kind == "Conv2d" and given.get("padding_mode", "zeros") == "zeros":
        padding = "same" if given["padding"] == "same" else [(each, each) for each in _pair(given["padding"])]
        if isinstance(padding, list) and min(np.add(chain.shape[2:], np.sum(padding, axis=1)) - weights.shape[2:]) < 0:
            raise _MisfitError("its layers do not fit each other")
        chain.convolve(weights, biases, _pair(given["stride"]), padding, _pair(given["dilation"]))  # type: ignore[arg-type]
    elif kind in ("BatchNorm1d", "BatchNorm2d") and mean is not None:
        parts = (1 if weights is None else weights, 0 if biases is None else biases, mean, variance + given["eps"])
        if len(mean) != chain.shape[1]:
            chain.reshape(1, -1)
        chain.normalise(*(np.reshape(each, (-1, *[1] * (len(chain.shape) - 2))) for each in parts))
    elif kind in _POOLINGS and _pair(given.get("dilation", 1)) == (1, 1):
        _pool(chain, module)
    elif kind in _GLOBAL_POOLINGS:
        sides = np.array(_pair(given["output_size"]))
        strides = chain.shape[2:] // sides
        if np.any((chain.shape[2:] % sides) > 1) or not strides.all():
            raise chain.refusal("adaptive pooling with windows of different sizes")
        chain.pool(_GLOBAL_POOLINGS[kind], (chain.shape[2:] - (sides - 1) * strides).tolist(), strides.tolist())
    elif activation := _activation(module, weights):
        chain.activate(activation)
    elif kind not in _IDLE:
        raise chain.refusal(f"this kind of {kind}" if kind in ("Conv2d", "ELU", *_POOLINGS) else kind)


def _activation(module: Module, weights: Any) -> str | None:
    if module.kind == "LeakyReLU":
        return spelt_activation(f"leaky_relu:{float(module.attributes['negative_slope'])}")
    if module.kind == "PReLU" and weights.size == 1:
        return spelt_activation(f"leaky_relu:{weights.item()}")
    return _ACTIVATIONS.get(module.kind) if module.attributes.get("alpha", 1) == 1 else None


def _pool(chain: ChainBuilder, module: Module) -> None:
    given, kind = module.attributes, _POOLINGS[module.kind]
    window, padding = _pair(given["kernel_size"]), _pair(given["padding"])
    strides = _pair(given["stride"] or window)
    sides = zip(chain.shape[2:], window, strides, padding, strict=True)
    # With `ceil_mode`, a last window may hang over the edge.
    margins = [(pad, pad + bool(given["ceil_mode"]) * (-(size + 2 * pad - k) % step)) for size, k, step, pad in sides]
    if kind is AveragePooling and any(padding) and given["count_include_pad"]:
        chain.pad(margins)
        margins = [(0, 0), (0, 0)]
    chain.pool(kind, window, strides, margins)


def _sliding(name: str, modules: Sequence[Module]) -> Iterator[tuple[str, Sliding]]:
    for module in modules:
        if module.kind != "Conv2d" and module.kind not in _POOLINGS:
            continue
        given = module.attributes
        window = _pair(given["kernel_size"])
        stride, across = _pair(given["stride"] or window)
        padding, beside = ("same", "same") if given["padding"] == "same" else _pair(given["padding"])
        if (stride, padding) != (across, beside) or _pair(given.get("dilation", 1)) != (1, 1) or stride < 1:
            raise GoodgameError(f"{name} has dilated or uneven windows. Export it to ONNX, which states their order.")
        settings: dict[str, Any] = {"window": window, "stride": stride, "padding": padding}
        if module.kind in _POOLINGS:
            yield module.name, _POOLINGS[module.kind](**settings)
        else:
            yield module.name, Convolution(int(given["out_channels"]), **settings)


def _pair(value: Any) -> tuple[int, int]:
    """A setting for the rows and the columns, which may be given once for both."""
    down, across = value if isinstance(value, tuple | list) else (0, 0) if value == "valid" else (value, value)
    if not all(type(each) is int and 0 <= each < 10_000 for each in (down, across)):
        raise ValueError("a layer has an impossible window, stride or padding")
    return down, across
