"""Following one sample through an ONNX graph, and collecting the dense layers that it passes.

Between two layers, exporters put reshaping, scaling and batch normalisation. All of that is an affine map of each
value, which is kept pending and folded into the nearest weights.
"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.activations import LEAK
from goodgame.engine.layout import Layout
from goodgame.formats.onnx.operators import OPERATORS
from goodgame.formats.partial import Arrangement, PartialNetwork, finite_floats, not_dense, stated_classes

Array = NDArray[Any]

_ACTIVATIONS = {operator: name for name, operator in OPERATORS.items()} | {"LogSoftmax": "softmax"}
_REARRANGING = {"Identity", "Dropout", "Cast", "CastLike", "Flatten", "Reshape", "Squeeze", "Unsqueeze", "Transpose"}
_NAMING_THE_WINNER = {"ArgMax", "ZipMap", "ArrayFeatureExtractor", "TopK"}


@dataclass
class _Layer:
    weights: Array
    biases: Array
    activation: str = "linear"


@dataclass
class _Walk:
    name: str
    signal: str
    """The tensor that the sample has reached."""
    source: Array
    """Shaped like that tensor: which output of the last layer each value comes from."""
    scale: Array = field(default_factory=lambda: np.ones(()))
    shift: Array = field(default_factory=lambda: np.zeros(()))
    layers: list[_Layer] = field(default_factory=list)
    after_softmax: bool = False
    """Whether a softmax followed the last layer's own activation, a common slip that changes no winner."""

    def refuse(self, what: str) -> GoodgameError:
        return GoodgameError(
            f"{self.name} uses {what}, which goodgame cannot run. "
            "It runs one chain of dense layers with ReLU, leaky ReLU, sigmoid or tanh."
        )

    def affine(self, scale: Array | float, shift: Array | float) -> None:
        shape = np.broadcast_shapes(self.source.shape, np.shape(scale), np.shape(shift))
        if math.prod(shape) != self.source.size:
            raise self.refuse("arithmetic that repeats its input")
        self.source = self.source.reshape(shape)
        self.scale, self.shift = self.scale * scale, self.shift * scale + shift

    def pending(self) -> list[Array]:
        return list(np.broadcast_arrays(self.source, self.scale, self.shift))

    def dense(self, weights: Array) -> None:
        source, scale, shift = (each.ravel() for each in self.pending())
        if weights.ndim != 2 or len(weights) != len(source):
            raise self.refuse("a matrix product over only a part of its input")
        if self.after_softmax:
            raise self.refuse("a softmax between layers")
        Layout.of((*(len(layer.weights) for layer in self.layers), *weights.shape))
        folded = np.empty(weights.shape, np.float32)
        folded[source] = weights * scale[:, None]
        self.layers.append(_Layer(folded, shift @ weights))
        self._restart((1, weights.shape[1]))

    def activate(self, activation: str) -> None:
        if not self.layers or self.layers[-1].activation != "linear":
            raise self.refuse("an activation that does not follow a dense layer")
        source, scale, shift = (each.ravel() for each in self.pending())
        last = self.layers.pop()
        self.layers.append(_Layer(last.weights[:, source] * scale, last.biases[source] * scale + shift, activation))
        self._restart(self.source.shape)

    def _restart(self, shape: tuple[int, ...]) -> None:
        self.source, self.scale, self.shift = np.arange(math.prod(shape)).reshape(shape), np.ones(()), np.zeros(())


def follow(name: str, graph: GraphProto) -> PartialNetwork:
    for node in graph.node:
        if "Conv" in node.op_type or "Pool" in node.op_type:
            raise not_dense(name, f"it has a {node.op_type} node")
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    walk = _start(name, graph, constants)
    passed: set[str] = set()
    classes, answered = None, False
    for node in graph.node:
        attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        classes = _class_names(node, attributes, constants) or classes
        if passed.isdisjoint(node.input) and walk.signal not in node.input:
            _fold_constant(node, attributes, constants)
        elif node.op_type in _NAMING_THE_WINNER or _is_complement(node, walk, constants):
            answered = True
        elif node.op_type != "Shape" and not answered:
            if not passed.isdisjoint(node.input) or list(node.input).count(walk.signal) > 1:
                raise walk.refuse(f"a branch or a skip connection (at a {node.op_type} node)")
            _step(walk, node, attributes, constants)
            passed.add(walk.signal)
            walk.signal = node.output[0]
        elif node.op_type in ("Gemm", "MatMul"):
            raise walk.refuse("a branch")
    return _partial(walk, classes)


def _start(name: str, graph: GraphProto, constants: dict[str, Array]) -> _Walk:
    inputs = [each for each in graph.input if each.name not in constants]
    if len(inputs) != 1:
        raise GoodgameError(f"{name} has {len(inputs)} inputs, but a goodgame network has one. Is it cut short?")
    shape = [max(1, each.dim_value) for each in inputs[0].type.tensor_type.shape.dim]
    operands = (constants[each] for node in graph.node for each in node.input if each in constants)
    widths = next((matrix.shape for matrix in operands if matrix.ndim == 2 and matrix.dtype.kind == "f"), ())
    unbatched = math.prod(shape) in widths and math.prod(shape[1:]) not in widths
    if len(shape) > 1 and not unbatched:
        shape[0] = 1  # the batch that it was exported with
    Layout.of((math.prod(shape), 1))
    return _Walk(name, inputs[0].name, np.arange(math.prod(shape)).reshape(shape))


def _fold_constant(node: NodeProto, attributes: dict[str, Any], constants: dict[str, Array]) -> None:
    """What is not folded here, such as arithmetic on the batch size, stays unknown."""
    if node.op_type == "Constant":
        (value,) = attributes.values()
        constants[node.output[0]] = numpy_helper.to_array(value) if isinstance(value, TensorProto) else np.array(value)
    elif node.op_type in _REARRANGING and node.input[0] in constants:
        operand = constants.get(node.input[1]) if len(node.input) > 1 else None
        constants[node.output[0]] = _rearranged(constants[node.input[0]], node.op_type, attributes, operand)


def _rearranged(values: Array, operator: str, attributes: dict[str, Any], operand: Array | None) -> Array:
    axes = tuple(attributes.get("axes", () if operand is None else operand.ravel().tolist()))
    match operator:
        case "Transpose":
            return values.transpose(attributes.get("perm"))
        case "Squeeze":
            return values.squeeze(axes or None)
        case "Unsqueeze":
            return np.expand_dims(values, axes)
        case "Flatten" | "Reshape":
            sizes = [values.shape[axis] if size == 0 else size for axis, size in enumerate(axes)]
            # Reshaping keeps the values in order, so a shape that depends on the batch can be taken as one row.
            for shape in (sizes, [1, *sizes[1:]]):
                known = abs(math.prod(shape))
                if known == values.size or (-1 in shape and known and values.size % known == 0):
                    return values.reshape(shape)
            return values.reshape(1, -1)
    return values


def _step(walk: _Walk, node: NodeProto, attributes: dict[str, Any], constants: dict[str, Array]) -> None:
    operator, first = node.op_type, node.input[0] == walk.signal
    others = [constants.get(each) for each in node.input if each and each != walk.signal]
    if operator in _REARRANGING:
        if operator == "Cast" and helper.tensor_dtype_to_np_dtype(attributes["to"]).kind in "biu":
            raise walk.refuse("whole-number (quantised) arithmetic")
        operand = others[0] if others else None
        walk.source, walk.scale, walk.shift = (
            _rearranged(each, operator, attributes, operand) for each in walk.pending()
        )
        return
    operands = [each.astype(np.float32) for each in others if each is not None]
    if len(operands) < len(others):
        raise walk.refuse(f"a {operator} node with computed or quantised weights")
    match operator:
        case "Gemm" | "MatMul":
            turned = attributes.get("transB", 0) if first else not attributes.get("transA", 0)
            weights = operands[0].reshape(len(operands[0]), -1) if first and operands[0].ndim == 1 else operands[0]
            flat = walk.source.ndim == 1
            walk.dense((weights.T if turned else weights) * attributes.get("alpha", 1.0))
            if len(operands) > 1:
                walk.affine(1.0, operands[1].ravel() * attributes.get("beta", 1.0))
            if flat or not first:
                shape = (-1,) if flat else (-1, 1)
                walk.source, walk.scale, walk.shift = (each.reshape(shape) for each in walk.pending())
        case "Add":
            walk.affine(1.0, operands[0])
        case "Sub":
            walk.affine(*((1.0, -operands[0]) if first else (-1.0, operands[0])))
        case "Mul":
            walk.affine(operands[0], 0.0)
        case "Div" if first:
            walk.affine(1 / operands[0], 0.0)
        case "Scaler":
            scale = np.array(attributes.get("scale", 1.0))
            walk.affine(scale, -np.array(attributes.get("offset", 0.0)) * scale)
        case "BatchNormalization":
            gain, shift, mean, variance = (each.reshape(-1, *[1] * (walk.source.ndim - 2)) for each in operands)
            scale = gain / np.sqrt(variance + attributes.get("epsilon", 1e-5))
            walk.affine(scale, shift - mean * scale)
        case "Log" if walk.layers and walk.layers[-1].activation == "softmax":
            pass  # log-probabilities are shown as probabilities
        case "Softmax" | "LogSoftmax" if walk.layers and walk.layers[-1].activation in ("softmax", "relu", "sigmoid"):
            walk.after_softmax = True
        case "LeakyRelu" if not math.isclose(slope := attributes.get("alpha", 0.01), LEAK, rel_tol=1e-4):
            raise walk.refuse(f"a leaky ReLU of slope {slope:.3g} (goodgame's is {LEAK:.3g})")
        case _ if operator in _ACTIVATIONS:
            walk.activate(_ACTIVATIONS[operator])
        case _:
            raise walk.refuse(f"the operator {operator[:40]}")


def _is_complement(node: NodeProto, walk: _Walk, constants: dict[str, Array]) -> bool:
    """scikit-learn gives the second of two classes one sigmoid output `p`, and the first `1 - p`."""
    lone_sigmoid = bool(walk.layers) and walk.layers[-1].activation == "sigmoid" and walk.source.size == 1
    return lone_sigmoid and node.op_type == "Sub" and np.array_equal(np.ravel(constants.get(node.input[0], 0)), [1])


def _class_names(node: NodeProto, attributes: dict[str, Any], constants: dict[str, Array]) -> list[str] | None:
    names = attributes.get("classlabels_strings") or attributes.get("classlabels_int64s")
    if node.op_type == "ArrayFeatureExtractor" and node.input[0] in constants:
        names = constants[node.input[0]].ravel().tolist()
    return names and [name.decode() if isinstance(name, bytes) else str(name) for name in names]


def _partial(walk: _Walk, classes: list[str] | None) -> PartialNetwork:
    if not walk.layers:
        raise GoodgameError(f"{walk.name} holds no dense layer.")
    if walk.layers[-1].activation == "linear":
        walk.activate("linear")
    *hidden, last = walk.layers
    if any(layer.activation == "softmax" for layer in hidden):
        raise walk.refuse("a softmax between layers")
    if (walk.scale != 1).any() or walk.shift.any() or (np.diff(walk.source.ravel()) != 1).any():
        raise walk.refuse("arithmetic after its last activation")
    output, notes = last.activation, []
    if output not in ("softmax", "sigmoid"):
        output = "softmax" if len(last.biases) > 1 else "sigmoid"
        ending = "raw scores" if last.activation == "linear" else OPERATORS[last.activation]
        notes.append(f"The file ends in {ending}; goodgame shows the {output} of the last layer's sums.")
    if walk.after_softmax:
        notes.append("A further softmax after the last activation is left out.")
    if classes and len(classes) == 2 and len(last.biases) == 1 and classes != ["0", "1"]:
        # The sigmoid of a sum is the softmax of 0 and that sum.
        last, output = _Layer(np.pad(last.weights, ((0, 0), (1, 0))), np.pad(last.biases, (1, 0))), "softmax"
    weights = [finite_floats(walk.name, layer.weights) for layer in (*hidden, last)]
    biases = [finite_floats(walk.name, layer.biases) for layer in (*hidden, last)]
    chain = Arrangement(weights, biases if any(row.any() for row in biases) else ())
    activations = [layer.activation for layer in hidden]
    return PartialNetwork([chain], activations, output, stated_classes(classes, chain.ends[1]), notes=tuple(notes))
