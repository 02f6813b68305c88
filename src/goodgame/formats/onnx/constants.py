"""Setting aside the nodes of an ONNX graph that compute constants or pass their input on unchanged."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

from goodgame.formats.pending import Array

REARRANGING = {"Flatten", "Reshape", "Squeeze", "Unsqueeze", "Transpose"}
MAX_WORKED_OUT = 1024
"""Shapes and paddings are a few numbers. Arithmetic on more than this many is not done."""
_ARITHMETIC = {"Gather", "Concat", "Slice", "Cast", "Add", "Sub", "Mul", "Div", "Neg", "Reciprocal", "ReduceProd"}


def simplified(graph: GraphProto) -> tuple[list[NodeProto], dict[str, Array], dict[str, NodeProto]]:
    """The nodes that do something to the input, the constants by name, and the other nodes by their outputs.

    Those others compute shapes and paddings, which may depend on the input's shape. `work_out` gives their values.
    """
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    from_input = {each.name for each in graph.input if each.name not in constants}
    nodes, aliases, others = [], dict[str, str](), {}
    for node in graph.node:
        node.input[:] = [aliases.get(name, name) for name in node.input]
        attributes = attributes_of(node)
        if _changes_nothing(node, attributes):
            aliases[node.output[0]] = node.input[0]
        elif not from_input.isdisjoint(node.input) and node.op_type != "Shape":
            from_input.update(node.output)
            nodes.append(node)
        elif node.op_type == "Constant":
            (value,) = attributes.values()
            constants[node.output[0]] = (
                numpy_helper.to_array(value) if isinstance(value, TensorProto) else np.array(value)
            )
        elif node.op_type in REARRANGING and constants.keys() >= set(node.input):
            constants[node.output[0]] = rearranged(constants[node.input[0]], node, constants)
        elif node.op_type == "Sqrt" and node.input[0] in constants:
            constants[node.output[0]] = np.sqrt(constants[node.input[0]])
        else:
            others[node.output[0]] = node
    for output in graph.output:
        output.name = aliases.get(output.name, output.name)
    return nodes, constants, others


def work_out(
    name: str, constants: dict[str, Array], others: dict[str, NodeProto], shapes: Mapping[str, tuple[int, ...]]
) -> None:
    """Add a tensor to the constants, if it follows from them and from the shapes that the sample has had so far."""
    if (node := others.pop(name, None)) is None:
        return
    for each in node.input:
        work_out(each, constants, others, shapes)
    operands, attributes = {each: constants[each] for each in node.input if each in constants}, attributes_of(node)
    if node.op_type == "Shape" and node.input[0] in shapes:
        constants[name] = np.array(shapes[node.input[0]][attributes.get("start") : attributes.get("end")])
    elif not operands.keys() >= set(node.input) - {""}:
        return
    elif node.op_type in REARRANGING:
        constants[name] = rearranged(operands[node.input[0]], node, constants)
    elif node.op_type == "ConstantOfShape" and math.prod(shape := operands[node.input[0]].tolist()) <= MAX_WORKED_OUT:
        constants[name] = np.full(shape, numpy_helper.to_array(attributes["value"]) if attributes else 0.0)
    elif node.op_type == "Slice" and "starts" in attributes:  # as it was written before operator set 10
        constants[name] = operands[node.input[0]][attributes["starts"][0] : attributes["ends"][0]]
    elif node.op_type in _ARITHMETIC and sum(operands[each].size for each in node.input if each) <= MAX_WORKED_OUT:
        from onnx.reference import ReferenceEvaluator  # it is slow to import, and most files never need it

        with suppress(RuntimeError, AssertionError):  # an operator in a form that this onnx package lacks
            constants[name] = np.asarray(next(iter(ReferenceEvaluator(node).run(None, operands))))


def attributes_of(node: NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def rearranged(values: Array, node: NodeProto, constants: dict[str, Array]) -> Array:
    """What one of the REARRANGING nodes makes of these values."""
    attributes = attributes_of(node)
    operand = constants.get(node.input[1]) if len(node.input) > 1 else None
    axes = tuple(
        attributes.get("axes") or attributes.get("shape") or (() if operand is None else operand.ravel().tolist())
    )
    match node.op_type:
        case "Transpose":
            return values.transpose(attributes.get("perm"))
        case "Squeeze":
            return values.squeeze(axes or None)
        case "Unsqueeze":
            return np.expand_dims(values, axes)
        case "Flatten":
            return values.reshape(math.prod(values.shape[: attributes.get("axis", 1)]), -1)
    sizes = [values.shape[axis] if size == 0 else size for axis, size in enumerate(axes)]
    # Reshaping keeps the values in order, so a shape that depends on the batch can be taken as one row.
    for shape in (sizes, [1, *sizes[1:]]):
        known = abs(math.prod(shape))
        if known == values.size or (-1 in shape and known and values.size % known == 0):
            return values.reshape(shape)
    return values.reshape(1, -1)


def _changes_nothing(node: NodeProto, attributes: dict[str, Any]) -> bool:
    if node.op_type == "Cast":
        return helper.tensor_dtype_to_np_dtype(attributes["to"]).kind not in "biu"
    return node.op_type in ("Identity", "Dropout", "CastLike")
