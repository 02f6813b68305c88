"""Following one sample through an ONNX graph, and collecting the layers that it passes."""

import math
from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto

from goodgame.engine.errors import GoodgameError
from goodgame.formats.chain import ChainBuilder
from goodgame.formats.inference.records import listed
from goodgame.formats.onnx.activations import MAX_FORMULA_NODES, recognise
from goodgame.formats.onnx.constants import REARRANGING, attributes_of, rearranged, simplified, work_out
from goodgame.formats.onnx.ends import LAYERS, layers_among, main_nodes, sample_shape, without_spare_inputs
from goodgame.formats.onnx.metadata import PRODUCER
from goodgame.formats.onnx.sliding import SLIDING, slide
from goodgame.formats.partial import PartialNetwork, with_class_names
from goodgame.formats.pending import Array

MAX_NODES = 10_000
_NAMING_THE_WINNER = {"ArgMax", "ZipMap", "ArrayFeatureExtractor", "TopK"}
_POST_TRANSFORMS = {b"NONE": "linear", b"SOFTMAX": "softmax", b"LOGISTIC": "sigmoid"}


def follow(name: str, graph: GraphProto, producer: str) -> PartialNetwork:
    if len(graph.node) > MAX_NODES:
        raise GoodgameError(f"{name} has {len(graph.node):,} nodes; the limit is {MAX_NODES:,}.")
    every_node, constants, others = simplified(graph)
    nodes, output = main_nodes(graph, every_node)
    nodes, main_input, spare_inputs = without_spare_inputs(name, graph, nodes, constants)
    signal, chain = main_input.name, ChainBuilder(name, sample_shape(main_input, nodes, constants))
    names = next(filter(None, (_class_names(node, constants) for node in every_node)), None)
    if spare_inputs:
        chain.notes.append(f"What it does with its input “{listed(spare_inputs)}” after the last layer is left out.")
    if len(layers_among(nodes)) < len(layers_among(every_node)):
        chain.notes.append(f"Its output “{listed([output])}” is used. The layers of its other outputs are left out.")
    passed, shapes, place, answered = set[str](), dict[str, tuple[int, ...]](), 0, False
    while place < len(nodes):
        node, count = nodes[place], 1
        shapes[signal] = chain.shape
        for each in node.input:
            work_out(each, constants, others, shapes)
        if answered or _only_presents_the_answer(nodes[place : place + 2], chain, constants, bool(names)):
            answered = True
            if node.op_type in LAYERS:
                raise chain.refusal("a branch")
        elif not passed.isdisjoint(node.input):
            raise chain.refusal(f"a branch or a skip connection (at a {node.op_type[:40]} node)")
        elif signal in node.input:
            if formula := recognise(nodes[place : place + MAX_FORMULA_NODES], signal, constants):
                chain.activate(formula.activation)
                count = formula.nodes
            else:
                (_own_step if producer == PRODUCER else _step)(chain, node, signal, constants)
            outputs = [each.output[each.op_type == "LinearClassifier"] for each in nodes[place : place + count]]
            passed.update([signal, *outputs[:-1]])
            signal = outputs[-1]
        place += count
    # scikit-learn's classifiers always name their classes, so its other models give plain numbers.
    return with_class_names(chain.finish(ends_in_numbers=producer in ("skl2onnx", PRODUCER) and not names), names)


def _only_presents_the_answer(
    upcoming: list[NodeProto], chain: ChainBuilder, constants: dict[str, Array], names_classes: bool
) -> bool:
    node = upcoming[0]
    if node.op_type == "Normalizer" or (node.op_type == "ReduceSum" and names_classes):
        return chain.last_activation in ("softmax", "sigmoid")  # scikit-learn makes its probabilities add up to 1
    if names_classes and [each.op_type for each in upcoming] == ["Mul", "Concat"] and math.prod(chain.shape) == 1:
        # It gives the second of two classes a score `s`, and the first `-s`.
        return np.array_equal(np.ravel(constants.get(node.input[1], 0)), [-1])
    if node.op_type == "Sub" and chain.last_activation == "sigmoid" and math.prod(chain.shape) == 1:
        # scikit-learn gives the second of two classes a sigmoid output `p`, and the first `1 - p`.
        return np.array_equal(np.ravel(constants.get(node.input[0], 0)), [1])
    return node.op_type in _NAMING_THE_WINNER


def _own_step(chain: ChainBuilder, node: NodeProto, signal: str, constants: dict[str, Array]) -> None:
    """In goodgame's own files, nothing is folded away: each layer comes back as it was."""
    if node.op_type == "Pad":
        chain.resize((constants[node.input[1]].reshape(2, 4).sum(axis=0) + chain.shape)[2:].tolist(), padded=True)
        return
    _step(chain, node, signal, constants)
    if node.op_type == "BatchNormalization":
        chain.keep_scaling()
    elif node.op_type == "Reshape" and len(chain.shape) == 4:
        chain.as_maps()


def _step(chain: ChainBuilder, node: NodeProto, signal: str, constants: dict[str, Array]) -> None:
    operator, attributes, is_first = node.op_type, attributes_of(node), node.input[0] == signal
    if operator in REARRANGING and is_first:
        chain.rearrange(lambda values: rearranged(values, node, constants))
        return
    others = [name for name in node.input if name and name != signal]
    if operator in ("Cast", "QuantizeLinear", "DynamicQuantizeLinear"):
        raise chain.refusal("whole-number (quantised) arithmetic")
    if not set(others) <= constants.keys():
        raise chain.refusal(f"a {operator[:40]} node with computed or quantised weights")
    operands = [constants[name].astype(np.float32) for name in others]
    if attributes.get("broadcast") and "axis" in attributes:  # before operator set 7, this aligned the operand
        later_axes = len(chain.shape[attributes["axis"] :]) - operands[0].ndim
        operands[0] = operands[0].reshape(*operands[0].shape, *[1] * later_axes)
    match operator:
        case _ if operator in SLIDING and is_first:
            slide(chain, operator, [constants.get(name) for name in node.input[1:]], attributes)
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
            chain.normalise(gain, shift, mean, variance + attributes.get("epsilon", 1e-5))
        case "LpNormalization" if attributes.get("p", 2) == 2:
            chain.scale_to_unit_length(attributes.get("axis", -1))
        case "Normalizer" if attributes.get("norm") == b"L2":
            chain.scale_to_unit_length(-1)
        case "Softmax" | "LogSoftmax":
            chain.activate("softmax")
        case "Log" if chain.last_activation == "softmax":
            pass  # log-probabilities are shown as probabilities
        case "LayerNormalization":
            raise chain.refusal("layer normalisation")
        case _:
            raise chain.refusal(f"the operator {operator[:40]}" + " with these parameters" * bool(attributes or others))


def _multiply(chain: ChainBuilder, operands: list[Array], attributes: dict[str, Any], is_first: bool) -> None:
    turned = attributes.get("transB", 0) if is_first else not attributes.get("transA", 0)
    weights = operands[0][:, None] if is_first and operands[0].ndim == 1 else operands[0]
    is_flat = len(chain.shape) == 1
    biases = operands[1] * attributes.get("beta", 1.0) if len(operands) > 1 else None
    if not is_first:
        chain.reshape(-1)
    chain.multiply((weights.T if turned else weights) * attributes.get("alpha", 1.0), biases)
    if is_flat or not is_first:
        chain.reshape(*((-1,) if is_flat else (-1, 1)))


def _class_names(node: NodeProto, constants: dict[str, Array]) -> list[str] | None:
    attributes = attributes_of(node)
    names = next((value for key, value in attributes.items() if key.startswith("classlabels_") and value), None)
    if node.op_type == "ArrayFeatureExtractor" and node.input[0] in constants:
        names = constants[node.input[0]].ravel().tolist()
    return names and [name.decode() if isinstance(name, bytes) else str(name) for name in names]
