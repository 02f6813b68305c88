"""Setting aside the nodes of an ONNX graph that compute constants or pass their input on unchanged."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

Array = NDArray[Any]

REARRANGING = {"Flatten", "Reshape", "Squeeze", "Unsqueeze", "Transpose"}


def simplified(graph: GraphProto) -> tuple[list[NodeProto], dict[str, Array]]:
    """The nodes that do something to the input, and the constants by name.

    What is not worked out here, such as arithmetic on the batch size, is neither a constant nor among the nodes.
    """
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    from_input = {each.name for each in graph.input if each.name not in constants}
    nodes, aliases = [], dict[str, str]()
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
        elif node.op_type in REARRANGING and node.input[0] in constants:
            constants[node.output[0]] = rearranged(constants[node.input[0]], node, constants)
        elif node.op_type == "Sqrt" and node.input[0] in constants:
            constants[node.output[0]] = np.sqrt(constants[node.input[0]])
    return nodes, constants


def attributes_of(node: NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def rearranged(values: Array, node: NodeProto, constants: dict[str, Array]) -> Array:
    """What one of the REARRANGING nodes makes of these values."""
    attributes = attributes_of(node)
    operand = constants.get(node.input[1]) if len(node.input) > 1 else None
    axes = tuple(attributes.get("axes", () if operand is None else operand.ravel().tolist()))
    match node.op_type:
        case "Transpose":
            return values.transpose(attributes.get("perm"))
        case "Squeeze":
            return values.squeeze(axes or None)
        case "Unsqueeze":
            return np.expand_dims(values, axes)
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
