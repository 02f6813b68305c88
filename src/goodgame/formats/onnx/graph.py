"""Following one sample through an ONNX graph, and collecting the dense layers that it passes."""

import math
from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layout import Layout
from goodgame.formats.inference.records import Topic
from goodgame.formats.onnx.activations import MAX_FORMULA_NODES, recognise
from goodgame.formats.onnx.chain import ChainBuilder
from goodgame.formats.onnx.constants import REARRANGING, Array, attributes_of, rearranged, simplified
from goodgame.formats.partial import (
    Arrangement,
    PartialNetwork,
    finite_floats,
    imported_network,
    not_dense,
    with_class_names,
)

_NAMING_THE_WINNER = {"ArgMax", "ZipMap", "ArrayFeatureExtractor", "TopK"}
_POST_TRANSFORMS = {b"NONE": "linear", b"SOFTMAX": "softmax", b"LOGISTIC": "sigmoid"}


def follow(name: str, graph: GraphProto, ends_in_numbers: bool) -> PartialNetwork:
    """`ends_in_numbers` says that plain sums at the end are the answers themselves, and not the scores of classes."""
    for node in graph.node:
        if "Conv" in node.op_type or "Pool" in node.op_type:
            raise not_dense(name, f"it has a {node.op_type} node")
    nodes, constants = simplified(graph)
    signal, shape = _input(name, graph, constants)
    chain, passed = ChainBuilder(name, shape), set[str]()
    notes, place, answered = [], 0, False
    while place < len(nodes):
        node, count = nodes[place], 1
        if answered or _only_presents_the_answer(node, chain, constants):
            answered = True
            if node.op_type in ("Gemm", "MatMul"):
                raise chain.refusal("a branch")
        elif not passed.isdisjoint(node.input):
            raise chain.refusal(f"a branch or a skip connection (at a {node.op_type} node)")
        elif signal in node.input:
            if formula := recognise(nodes[place : place + MAX_FORMULA_NODES], signal, constants):
                chain.activate(formula.activation)
                count = formula.nodes
            elif node.op_type in ("Softmax", "LogSoftmax") and chain.last_activation in ("softmax", "sigmoid"):
                notes.append("A further softmax after the last activation changes no answer, and is left out.")
                answered = True
            else:
                _step(chain, node, signal, constants)
            outputs = [each.output[each.op_type == "LinearClassifier"] for each in nodes[place : place + count]]
            passed.update([signal, *outputs[:-1]])
            signal = outputs[-1]
        place += count
    names = next(filter(None, (_class_names(node, constants) for node in nodes)), None)
    return with_class_names(_partial(chain, ends_in_numbers and not names, tuple(notes)), names)


def _input(name: str, graph: GraphProto, constants: dict[str, Array]) -> tuple[str, list[int]]:
    """The name of the graph's input, and its shape for one sample."""
    inputs = [each for each in graph.input if each.name not in constants]
    if len(inputs) != 1:
        raise GoodgameError(f"{name} has {len(inputs)} inputs, but a goodgame network has one. Is it cut short?")
    shape = [max(1, each.dim_value) for each in inputs[0].type.tensor_type.shape.dim]
    operands = (constants[each] for node in graph.node for each in node.input if each in constants)
    widths = next((matrix.shape for matrix in operands if matrix.ndim == 2 and matrix.dtype.kind not in "iu"), ())
    unbatched = math.prod(shape) in widths and math.prod(shape[1:]) not in widths
    if len(shape) > 1 and not unbatched:
        shape[0] = 1  # it was the batch that the model was exported with
    Layout.of((math.prod(shape), 1))  # this checks the limits
    return inputs[0].name, shape


def _only_presents_the_answer(node: NodeProto, chain: ChainBuilder, constants: dict[str, Array]) -> bool:
    if node.op_type == "Normalizer":  # it makes scikit-learn's probabilities add up to 1
        return chain.last_activation in ("softmax", "sigmoid")
    if node.op_type == "Sub" and chain.last_activation == "sigmoid" and math.prod(chain.shape) == 1:
        # scikit-learn gives the second of two classes a sigmoid output `p`, and the first `1 - p`.
        return np.array_equal(np.ravel(constants.get(node.input[0], 0)), [1])
    return node.op_type in _NAMING_THE_WINNER


def _step(chain: ChainBuilder, node: NodeProto, signal: str, constants: dict[str, Array]) -> None:
    operator, attributes, is_first = node.op_type, attributes_of(node), node.input[0] == signal
    if operator in REARRANGING:
        chain.rearrange(lambda values: rearranged(values, node, constants))
        return
    others = [name for name in node.input if name and name != signal]
    if operator in ("Cast", "QuantizeLinear", "DynamicQuantizeLinear"):
        raise chain.refusal("whole-number (quantised) arithmetic")
    if not set(others) <= constants.keys():
        raise chain.refusal(f"a {operator[:40]} node with computed or quantised weights")
    operands = [constants[name].astype(np.float32) for name in others]
    match operator:
        case "Gemm" | "MatMul" if operands:
            _multiply(chain, operands, attributes, is_first)
        case "LinearClassifier" | "LinearRegressor" if attributes.get("post_transform", b"NONE") in _POST_TRANSFORMS:
            chain.multiply(np.reshape(attributes["coefficients"], (-1, math.prod(chain.shape))).T)
            chain.scale_and_shift(1.0, np.array(attributes.get("intercepts", 0.0)))
            chain.activate(_POST_TRANSFORMS[attributes.get("post_transform", b"NONE")])
        case "Add" if operands:
            chain.scale_and_shift(1.0, operands[0])
        case "Sub" if operands:
            chain.scale_and_shift(*((1.0, -operands[0]) if is_first else (-1.0, operands[0])))
        case "Mul" if operands:
            chain.scale_and_shift(operands[0], 0.0)
        case "Div" if operands and is_first:
            chain.scale_and_shift(1 / operands[0], 0.0)
        case "Scaler":
            scale = np.array(attributes.get("scale", 1.0))
            chain.scale_and_shift(scale, -np.array(attributes.get("offset", 0.0)) * scale)
        case "BatchNormalization":
            gain, shift, mean, variance = (each.reshape(-1, *[1] * (len(chain.shape) - 2)) for each in operands)
            scale = gain / np.sqrt(variance + attributes.get("epsilon", 1e-5))
            chain.scale_and_shift(scale, shift - mean * scale)
        case "Softmax" | "LogSoftmax":
            chain.activate("softmax")
        case "Log" if chain.last_activation == "softmax":
            pass  # log-probabilities are shown as probabilities
        case "LayerNormalization" | "ReduceMean":
            raise chain.refusal(f"layer normalisation or another average (a {operator} node)")
        case _:
            raise chain.refusal(f"the operator {operator[:40]}" + " with these parameters" * bool(attributes or others))


def _multiply(chain: ChainBuilder, operands: list[Array], attributes: dict[str, Any], is_first: bool) -> None:
    turned = attributes.get("transB", 0) if is_first else not attributes.get("transA", 0)
    weights = operands[0][:, None] if is_first and operands[0].ndim == 1 else operands[0]
    is_flat = len(chain.shape) == 1
    chain.multiply((weights.T if turned else weights) * attributes.get("alpha", 1.0))
    if len(operands) > 1:
        chain.scale_and_shift(1.0, operands[1].ravel() * attributes.get("beta", 1.0))
    if is_flat or not is_first:
        chain.rearrange(lambda values: values.reshape((-1,) if is_flat else (-1, 1)))


def _class_names(node: NodeProto, constants: dict[str, Array]) -> list[str] | None:
    attributes = attributes_of(node)
    names = next((value for key, value in attributes.items() if key.startswith("classlabels_") and value), None)
    if node.op_type == "ArrayFeatureExtractor" and node.input[0] in constants:
        names = constants[node.input[0]].ravel().tolist()
    return names and [name.decode() if isinstance(name, bytes) else str(name) for name in names]


def _partial(chain: ChainBuilder, ends_in_numbers: bool, notes: tuple[str, ...]) -> PartialNetwork:
    chain.finish()
    weights = [finite_floats(chain.name, layer.weights) for layer in chain.layers]
    biases = [finite_floats(chain.name, layer.biases) for layer in chain.layers]
    *activations, output = (layer.activation for layer in chain.layers)
    is_open = output == "linear" and not ends_in_numbers
    has_biases = any(row.any() for row in biases)
    network = imported_network(weights, biases if has_biases else (), activations, None if is_open else output)
    unstated = frozenset({Topic.SCALING, Topic.CLASSES, *[Topic.OUTPUT] * is_open})
    return PartialNetwork([Arrangement(network)], unstated, notes)
