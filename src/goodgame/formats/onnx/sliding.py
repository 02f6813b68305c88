"""The ONNX operators that work on maps: convolution, pooling, padding and resizing."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from goodgame.engine.layers.pooling import AveragePooling, MaxPooling, Pooling
from goodgame.formats.chain import ChainBuilder, Padding
from goodgame.formats.pending import Array

SLIDING = {
    "Conv",
    "Pad",
    "Resize",
    "MaxPool",
    "AveragePool",
    "GlobalMaxPool",
    "GlobalAveragePool",
    "ReduceMax",
    "ReduceMean",
}


def slide(chain: ChainBuilder, operator: str, operands: Sequence[Array | None], attributes: dict[str, Any]) -> None:
    """`operands` are the node's inputs after the first. Older operator sets have some of them as attributes."""
    first, second, third = (*operands, None, None, None)[:3]
    kind = MaxPooling if "Max" in operator else AveragePooling
    strides, dilations = attributes.get("strides", (1, 1)), attributes.get("dilations", (1, 1))
    if operator == "Pad":
        if attributes.get("mode", b"constant") != b"constant" or np.any(attributes.get("value", second)):
            raise chain.refusal("padding that is not zero")
        margins = np.zeros((len(chain.shape), 2), int)
        margins[slice(None) if third is None else third] = np.array(attributes.get("pads", first)).reshape(2, -1).T
        chain.pad(margins.tolist())
    elif operator.startswith("Reduce"):
        _reduce(chain, kind, np.ravel(attributes.get("axes", () if first is None else first)), attributes)
    elif len(chain.shape) != 4:
        raise chain.refusal("convolution or pooling that is not two-dimensional")
    elif operator == "Resize":
        centres = attributes.get("coordinate_transformation_mode", b"half_pixel")
        if attributes.get("mode") != b"linear" or not centres.endswith(b"half_pixel") or third is None:
            raise chain.refusal("resizing that is not bilinear")
        chain.resize(third[-2:].tolist(), averages=bool(attributes.get("antialias")))
    elif operator.startswith("Global"):
        chain.pool_whole_maps(kind)
    elif operator == "Conv" and first is not None:
        window = [(size - 1) * step + 1 for size, step in zip(first.shape[2:], dilations, strict=True)]
        biases = None if second is None else second.astype(np.float32)
        chain.convolve(first.astype(np.float32), biases, strides, _padding(chain, window, attributes), dilations)
    elif set(dilations) != {1}:
        raise chain.refusal("dilated pooling")
    else:
        _pool(chain, kind, attributes["kernel_shape"], strides, attributes)


def _padding(chain: ChainBuilder, window: Sequence[int], attributes: dict[str, Any]) -> Padding:
    automatic = attributes.get("auto_pad")
    if automatic == b"SAME_UPPER":
        return "same"
    if automatic == b"SAME_LOWER":
        sides = zip(chain.shape[2:], window, attributes.get("strides", (1, 1)), strict=True)
        totals = [max(0, length - 1 - (size - 1) % stride) for size, length, stride in sides]
        return [(total - total // 2, total // 2) for total in totals]
    top, left, bottom, right = attributes.get("pads", (0, 0, 0, 0))
    return [(top, bottom), (left, right)]


def _pool(
    chain: ChainBuilder, kind: type[Pooling], window: Sequence[int], strides: Sequence[int], attributes: dict[str, Any]
) -> None:
    padding = _padding(chain, window, attributes)
    margins = chain.margins(kind(window=(window[0], window[1]), stride=strides[0]), padding)
    overhang = [(0, 0), (0, 0)]
    if attributes.get("ceil_mode"):  # one more window covers what is left over, unless it would start in the padding
        for axis, (size, (before, after)) in enumerate(zip(chain.shape[2:], margins, strict=True)):
            missing = (window[axis] - before - size - after) % strides[axis]
            overhang[axis] = (0, missing if after + missing < window[axis] else 0)
    if attributes.get("count_include_pad") and np.any(margins):
        chain.pad(margins)
        padding = overhang
    elif np.any(overhang):
        padding = np.add(margins, overhang).tolist()
    chain.pool(kind, window, strides, padding)


def _reduce(chain: ChainBuilder, kind: type[Pooling], axes: Array, attributes: dict[str, Any]) -> None:
    """Exporters write global pooling as a mean or a maximum over the height and the width."""
    reduced = sorted((axes % len(chain.shape)).tolist())
    if len(chain.shape) != 4 or reduced not in ([1, 2], [2, 3]):
        raise chain.refusal("layer normalisation, or another mean or maximum that is not pooling")
    shape = [1 if axis in reduced else size for axis, size in enumerate(chain.shape)]
    chain.transpose(0, 3 if 1 in reduced else 1, *reduced)
    chain.pool_whole_maps(kind)
    chain.reshape(*(shape if attributes.get("keepdims", 1) else (1, -1)))
