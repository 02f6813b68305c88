"""Recognising activations in an ONNX graph.

Exporters spell GELU, SiLU and others as formulas of several nodes, each in its own way. So a formula is not matched
by its form: it is evaluated on a range of numbers, and compared with the engine's activations.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto

from goodgame.engine.arrays import Floats
from goodgame.engine.layers.activations import ACTIVATIONS, STEEPEST_LEAK, activation_named, spelt_activation

OPERATORS = {"relu": "Relu", "sigmoid": "Sigmoid", "tanh": "Tanh", "elu": "Elu", "selu": "Selu", "softmax": "Softmax"}
MAX_FORMULA_NODES = 24
TOLERANCE = 1e-3
"""Wide enough for GELU's approximation by tanh, which differs from it by 0.0005."""

_LONE = {"Relu": "relu", "Sigmoid": "sigmoid", "Tanh": "tanh", "Gelu": "gelu"}
"""The operators that are an activation whatever their attributes are."""
_LINEAR = {"Add", "Sub", "Mul", "Div", "Neg"}
_ELEMENTWISE = {
    *_LONE, *_LINEAR,
    *("LeakyRelu", "PRelu", "Elu", "Selu", "Swish", "Max", "Min", "Clip", "Greater", "Less", "Where"),
    *("Erf", "Exp", "Pow", "Reciprocal"),
}  # fmt: skip
_PROBE = np.array([-1, -500, 500, *np.linspace(-8, 8, 65)], np.float32)


@dataclass(frozen=True)
class Formula:
    activation: str
    nodes: int
    """How many nodes in a row compute it."""


def recognise(nodes: Sequence[NodeProto], signal: str, constants: Mapping[str, NDArray[Any]]) -> Formula | None:
    """The longest run at the start of `nodes` that applies one of the engine's activations to the tensor `signal`."""
    values = {signal: _PROBE}
    run = list(_elementwise(nodes, values, constants))
    if all(node.op_type in _LINEAR for node in run):
        return None
    found = None
    for count, node in enumerate(run, start=1):
        try:
            outputs = _evaluated(node, values)
        except RuntimeError, TypeError, AssertionError:  # an operator in a form that this onnx package lacks
            break
        values[node.output[0]] = outputs
        if name := _matching(outputs.astype(np.float32)):
            found = Formula(name, count)
    return found


def _evaluated(node: NodeProto, values: dict[str, Floats]) -> Floats:
    if node.op_type in _LONE:
        return activation_named(_LONE[node.op_type]).apply(values[node.input[0]])
    from onnx.reference import ReferenceEvaluator  # it is slow to import, and most files never need it

    (outputs,) = ReferenceEvaluator(node).run(None, {name: values.get(name) for name in node.input})
    return np.asarray(outputs)


def _elementwise(
    nodes: Sequence[NodeProto], values: dict[str, Floats], constants: Mapping[str, NDArray[Any]]
) -> Iterator[NodeProto]:
    """The leading nodes that treat every value alike. The numbers that they use are added to `values`."""
    computed = {"", *values}
    for node in nodes:
        numbers = {name: constants.get(name) for name in node.input if name not in computed}
        if node.op_type not in _ELEMENTWISE or node.domain or len(node.output) != 1:
            return
        for name, array in numbers.items():
            if array is None or not array.size or (array != array.flat[0]).any():
                return
            values[name] = np.array(array.flat[0], np.float32)
        computed.add(node.output[0])
        yield node


def _matching(outputs: Floats) -> str | None:
    if outputs.shape != _PROBE.shape:
        return None
    leak = -float(outputs[0])
    names = [name for name in ACTIVATIONS if name not in ("linear", "leaky_relu")]
    if abs(leak) <= STEEPEST_LEAK and leak != 1:
        names.append(spelt_activation(f"leaky_relu:{leak}"))
    return next(
        (name for name in names if np.allclose(outputs, activation_named(name).apply(_PROBE), atol=TOLERANCE)), None
    )
